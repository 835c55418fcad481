// Counts a site's records that were lost, or were written to a ring, whose reader then knows how
// many were overwritten.
//
// Warps that all add to one count wait for each other. So a busy site claims a tally, which has
// a count beside each cursor. It counts what is written in a ring, and otherwise what is lost.
#pragma once

#include "target.cuh"

namespace dbgbuf {
inline namespace v1 {
namespace detail {

// A number that differs between neighbouring warps, and so spreads them over the shards. Threads
// with no warp go by tiles of 8 by 4, which is how OptiX fills one: its stores then lie together.
template <class Target>
DBGBUF_DETAIL_FN u32 scattered() {
  const Identity me = Target::identity();
  if (me.kind == kKindIndex) {
    return me.thread[0] / 8 * 33 + me.thread[1] / 4 * 101 + me.thread[2] * 59;
  }
  return me.block[0] * 33 + me.block[1] * 101 + me.block[2] * 59 + me.number() / 32;
}

// The cursor beside which this warp counts. It need not have a shard.
template <class Target>
DBGBUF_DETAIL_FN u32 own_row() {
  if constexpr (Target::has_warps) {
    return Target::processor() % kMaxShards;
  } else {
    return scattered<Target>() % kMaxShards;
  }
}

DBGBUF_DETAIL_FN bool has_tally(Control control, u32 cell) {
  return u32(load_cached(control.tally_owner(cell))) == cell + 1;
}

template <class Target>
DBGBUF_DETAIL_FN void count_in_tally(u32 cell, u32 lanes) {
  add(control_of<Target>().tally_count(cell, own_row<Target>()), lanes);
}

template <class Target>
DBGBUF_DETAIL_FN void lose_in_tally(u32 cell, u32 lanes, u32 bytes) {
  add(&control_of<Target>().cursor(own_row<Target>())->lost_bytes, bytes);
  count_in_tally<Target>(cell, lanes);
}

// Adds to the site's own count, and claims a tally once that is large.
DBGBUF_DETAIL_FN void count_in_table(Control control, u32 cell, u32 lanes, bool lost) {
  constexpr u32 kBusy = 1024, kMirrorEvery = 1024;
  const u64 total =
      fetch_add(lost ? control.lost(cell) : control.written(cell), u64(lanes)) + lanes;
  const u32 flags = control.flags();
  if (flags & kFlagMirror) {
    // The mirror is in host memory, which outlives a fault. Every loss is copied there, so that
    // none goes unreported. A ring's count is copied less often once it is large, to spare the bus.
    if (lost || total < 16 * kMirrorEvery || u32(total) % kMirrorEvery < lanes) {
      Cell* mirror = control.cell(cell);
      store_shared(lost ? &mirror->lost : &mirror->written, total);
    }
  } else if (flags & kFlagTallies && total >= kBusy && cell != kUnlistedCell) {
    u64* owner = control.tally_owner(cell);
    if (!load_cached(owner)) claim(owner, cell + 1);
  }
}

template <class Target, bool lost>
DBGBUF_DETAIL_FN void count(u32 cell, u32 lanes) {
  const Control control = control_of<Target>();
  if (has_tally(control, cell) && lost != control.is_ring()) {
    count_in_tally<Target>(cell, lanes);
  } else {
    count_in_table(control, cell, lanes, lost);
  }
}

template <class Target>
DBGBUF_DETAIL_FN void count_lost_bytes(u32 bytes) {
  const Control control = control_of<Target>();
  // An owner that knows no tallies reads only the cursors that have a shard.
  const u32 rows = control.flags() & kFlagTallies ? kMaxShards - 1 : control.shard_mask();
  add(&control.cursor(own_row<Target>() & rows)->lost_bytes, bytes);
}

}  // namespace detail
}  // namespace v1
}  // namespace dbgbuf
