// Finds room for a packet, or counts its records as lost. Only a packet's leader runs this.
//
// Calls keep no state, so a packet's position must give its place in its thread's order. A thread
// always starts at the same home shard, and a cursor only grows: a shard that was once too full
// stays so. The order is therefore (lap, offset), where lap counts the shards passed or, in a ring,
// the times it has wrapped.
#pragma once

#include "checksum.cuh"

namespace dbgbuf {
inline namespace v1 {
namespace detail {

struct Room {
  u32 shard, offset, lap;

  // The distance from the first shard, in units of kAlign.
  DBGBUF_FN u32 position(const Control& control) const {
    return shard * (control.shard_bytes / kAlign) + offset / kAlign;
  }

  // The checksum of a header's first four words, the checksum itself aside.
  DBGBUF_FN Checksum begin_checksum(const Control& control, u32 tag, u32 words) const {
    Checksum sum;
    sum.add(control.salt + shard), sum.add(offset), sum.add(tag), sum.add(words), sum.add(lap);
    return sum;
  }
};

DBGBUF_FN u32* address(const Control& control, u32 position) {
  return reinterpret_cast<u32*>(control.shards + u64(position) * kAlign);
}

// Says whether a reservation fits its shard. One that crosses the end is marked as filler, so that
// a reader can tell it from a torn packet.
DBGBUF_FN bool fits(const Control& control, Room room, u32 bytes, u32 shard_bytes) {
  if (bytes <= shard_bytes - room.offset) return true;
  constexpr u32 tag = kKindFiller << kKindShift;
  const u32 checksum = room.begin_checksum(control, tag, bytes).finish();
  store(address(control, room.position(control)), Quad{checksum, tag, bytes, room.lap});
  return false;
}

// Keep-first, once the home shard has answered `at` and that did not fit: moves on through the
// other shards, and last to the spare one, which takes one packet of each site.
DBGBUF_FN bool reserve_elsewhere(const Control& control, u32 cell, u32 bytes, u64 at, Room& room) {
  const u32 home = room.shard, shards = control.shard_mask + 1;
  u32 limit = control.shard_bytes;
  DBGBUF_NO_UNROLL
  for (;;) {
    room.offset = u32(at);
    if (at < limit && fits(control, room, bytes, limit)) return true;
    if (room.lap++ == shards) return false;
    // Any value stored here is true, so callers may race.
    u32* hop = &control.cursor(home)->hop;
    const u32 known = load_fresh(hop);
    if (known < room.lap) store(hop, room.lap);
    if (known > room.lap) room.lap = known;
    u32 cursor = room.shard = (home + room.lap) & control.shard_mask;
    if (room.lap == shards) {
      if (load_fresh(control.spared(cell)) || fetch_add(control.spared(cell), 1)) return false;
      cursor = kSpareCursor, room.shard = shards;
      limit = load_setting(&control.config()->spare_bytes);
    }
    at = fetch_add(&control.cursor(cursor)->next, u64(bytes));
  }
}

// Keep-last: wraps inside the home shard. A reservation that crosses the end is tried again.
DBGBUF_FN bool reserve_in_ring(const Control& control, u32 cell, u32 bytes, u32 lanes, Room& room) {
  constexpr u32 kTries = 32, kMirrorEvery = 1024;
  if (bytes > control.shard_bytes / 2) return false;
  DBGBUF_NO_UNROLL
  for (u32 tries = 1;; tries++) {
    const Division at = divide(fetch_add(&control.cursor(room.shard)->next, u64(bytes)),
                               control.shard_bytes, load_setting(&control.config()->ring_inverse));
    room.lap = u32(at.quotient), room.offset = at.remainder;
    if (fits(control, room, bytes, control.shard_bytes)) break;
    if (tries == kTries) return false;
  }
  const u64 written = fetch_add(control.written(cell), u64(lanes)) + lanes;
  if (control.flags & kFlagMirror && written % kMirrorEvery < lanes) {
    store(&control.cell(cell)->written, written);
  }
  return true;
}

DBGBUF_FN bool reserve(const Control& control, u32 home, u32 cell, u32 bytes, u32 lanes,
                       Room& room) {
  room = {home, 0, 0};
  if (!DBGBUF_UNLIKELY(cell == kUnlistedCell)) {
    if (DBGBUF_UNLIKELY(control.flags & kFlagKeepLast)) {
      if (reserve_in_ring(control, cell, bytes, lanes, room)) return true;
    } else {
      const u64 at = fetch_add(&control.cursor(home)->next, u64(bytes));
      room.offset = u32(at);
      if (!DBGBUF_UNLIKELY(at + bytes > control.shard_bytes)) return true;
      if (reserve_elsewhere(control, cell, bytes, at, room)) return true;
    }
  }
  fetch_add(&control.cursor(home)->lost_bytes, u64(bytes));
  const u64 lost = fetch_add(control.lost(cell), u64(lanes)) + lanes;
  // Every loser stores this, so that no completed call's loss dies unseen with the device.
  if (control.flags & kFlagMirror) store(&control.cell(cell)->lost, lost);
  return false;
}

}  // namespace detail
}  // namespace v1
}  // namespace dbgbuf
