// Decides which lanes share a packet, and where in the buffer it goes.
#pragma once

#include "count.cuh"
#include "reserve.cuh"
#include "table.cuh"

namespace dbgbuf {
inline namespace v1 {
namespace detail {

template <class Target>
struct Place {
  u32 mask = 0;   // the packet's lanes, once they are known
  u32 words = 0;  // of each lane's record
  u32 cell = 0;   // only the leader's is right, as with room.lap
  Room room{};

  DBGBUF_DETAIL_FN u32 lanes() const { return Target::count(mask); }
  DBGBUF_DETAIL_FN u32 rank() const { return Target::rank(mask); }
  DBGBUF_DETAIL_FN u32 bytes() const { return packet_bytes(words, lanes()); }
  DBGBUF_DETAIL_FN u32* address() const { return room.address(control_of<Target>().shards()); }

  // The header's first quarter, without the salt and the kind.
  DBGBUF_DETAIL_FN Quad stub() const { return {room.seed(0), cell, words, room.lap}; }

  // Starts from the home shard, and says whether that may be asked at once: the site is published,
  // no selection is in use, and a ring has a tally for the site and takes packets of this size.
  template <class Site>
  DBGBUF_DETAIL_FN bool start(const Site& site, u32 flags, u32 scatter) {
    bool usual = published(control_of<Target>(), site, cell) & !(flags & kFlagSelecting);
    if (DBGBUF_DETAIL_UNLIKELY(flags & kFlagKeepLast)) {
      usual &= has_tally(control_of<Target>(), cell);
      usual &= fits_ring(control_of<Target>(), packet_bytes(words, 32));
    }
    room = {scatter & control_of<Target>().shard_mask(), kNotAsked, 0};
    return usual;
  }

  // It is for the leader, once start() has allowed it.
  DBGBUF_DETAIL_FN void ask_home(u32 flags) {
    room.ask(control_of<Target>(), room.shard, bytes(), flags & kFlagKeepLast);
  }

  // Does both for a whole warp that is not under a selection, and says whether it has asked. A ring
  // counts the records at once.
  template <bool ring, class Site>
  DBGBUF_DETAIL_FN bool ask_as_warp(const Site& site) {
    // Without this call, ptxas would hold the thread's indices in registers until the header.
    const u32 scatter = call_shared<Target, scattered<Target>>();
    const bool usual = start(site, ring ? kFlagKeepLast : 0, scatter);
    if (DBGBUF_DETAIL_UNLIKELY(!Target::template whole<Site>(usual, cell))) return false;
    mask = kAllLanes;
    const Control control = control_of<Target>();
    u64 at = 0;
    if (Target::lane() == 0) {
      at = advance(control, room.shard, bytes());
      if constexpr (ring) add(control.tally_count(cell, room.shard), 32);
    }
    room.take(control, at, ring);
    return true;
  }

  // Gives all lanes the home shard's answer, and says whether the packet fits there.
  DBGBUF_DETAIL_FN bool fits_home(u32 shard_bytes) {
    room.offset = Target::from_leader(mask, room.offset);
    return room.offset + bytes() <= shard_bytes;
  }
};

// For the leader of a warp whose home shard has refused. It takes back what a ring has counted,
// since the search counts the records again.
template <class Target>
DBGBUF_DETAIL_FN void take_count_back(u32 cell, u32 shard) {
  const Control control = control_of<Target>();
  if (control.is_ring()) add(control.tally_count(cell, shard), 0 - u64(32));
}

// For all lanes of a warp whose home shard has refused. It says whether a search is known to be in
// vain, and the site has a tally for its loss. The first packet that a shard refuses must still
// mark the shard's end. A ring is never full.
template <class Target>
DBGBUF_DETAIL_FN bool buffer_is_full(u32 cell, u32 offset) {
  const Control control = control_of<Target>();
  bool full = load_fresh(&control.cursor(own_row<Target>())->hop) > control.shard_mask();
  full &= offset > control.shard_bytes();
  full &= load_cached(control.spared(cell)) != 0;
  full &= has_tally(control, cell);
  return Target::those(kAllLanes, full);
}

}  // namespace detail
}  // namespace v1
}  // namespace dbgbuf
