// Takes room for a packet from a shard's cursor. Only a packet's leader runs this.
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

// Two offsets that lie in no shard. kFarPast stands for a cursor of 2 GiB or more, and kNotAsked
// for one that has not been advanced yet. Adding a packet's size to either does not overflow.
constexpr u32 kFarPast = 1u << 31, kNotAsked = kFarPast + 1;

DBGBUF_DETAIL_FN u32 packet_bytes(u32 words, u32 lanes) {
  return (kHeaderBytes + 4 * words * lanes + kAlign - 1) & ~(kAlign - 1);
}

DBGBUF_DETAIL_FN bool fits_ring(Control control, u32 bytes) {
  return bytes <= control.shard_bytes() / 2;
}

DBGBUF_DETAIL_FN u64 advance(Control control, u32 cursor, u32 bytes) {
  return fetch_add(&control.cursor(cursor)->next, u64(bytes));
}

struct Room {
  u32 shard, offset, lap;

  DBGBUF_DETAIL_FN u32* address(const Shards& shards) const {
    return reinterpret_cast<u32*>(shards.first + multiply(shard, shards.bytes) + offset);
  }

  // Stands in for a header's first word while the checksum is computed.
  DBGBUF_DETAIL_FN u32 seed(u32 salt) const { return salt + shard * kKeyStep + offset; }

  // Advances a cursor, and takes the place that it gives, which may lie past the shard's end.
  DBGBUF_DETAIL_FN void ask(Control control, u32 cursor, u32 bytes, bool ring) {
    take(control, advance(control, cursor, bytes), ring);
  }

  DBGBUF_DETAIL_FN void take(Control control, u64 at, bool ring) {
    offset = at < kFarPast ? u32(at) : kFarPast;
    if (DBGBUF_DETAIL_UNLIKELY(ring)) {
      const Division d =
          divide(at, control.shard_bytes(), load_setting(&control.config->ring_inverse));
      lap = d.quotient;
      offset = d.remainder;
    }
  }
};

// Marks a reservation that crosses its shard's end, so that a reader can tell it from a torn
// packet.
DBGBUF_DETAIL_FN void write_filler(Control control, Room room, u32 bytes) {
  Quad q{room.seed(load_setting(&control.config->salt)), kKindFiller << kKindShift, bytes,
         room.lap};
  q.x = Checksum::of(0, q);
  store(room.address(control.shards()), q);
}

// Keep-first: counts a shard that has just filled up. After the last, it tells all the cursors,
// even those without a shard, so that no call need try every shard.
DBGBUF_DETAIL_FN void note_full_shard(Control control) {
  const u32 mask = control.shard_mask();
  if (fetch_add(&control.cursor(kSpareCursor)->hop, 1) != mask) return;
  DBGBUF_DETAIL_NO_UNROLL
  for (u32 i = 0; i < kMaxShards; i++) store_shared(&control.cursor(i)->hop, mask + 1);
}

// Keep-first: moves on to the next shard that may have room, and last to the spare one, which takes
// one packet of each site.
DBGBUF_DETAIL_FN bool move_on(Control control, u32 cell, Room& room) {
  const u32 mask = control.shard_mask(), home = (room.shard - room.lap) & mask;
  if (room.lap++ > mask) return false;
  const u32 known = fetch_max(&control.cursor(home)->hop, room.lap);
  if (known > room.lap) room.lap = known;
  room.shard = room.lap > mask ? room.lap : (home + room.lap) & mask;
  if (room.lap <= mask) return true;
  u32* spared = control.spared(cell);
  return !load_cached(spared) && !fetch_max(spared, 1);
}

}  // namespace detail
}  // namespace v1
}  // namespace dbgbuf
