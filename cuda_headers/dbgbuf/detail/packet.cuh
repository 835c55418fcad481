// Writes one record per calling lane. Every macro ends here: in write(), or, if the record's size
// is known only at run time, in open(), put() and close(). The lanes then join, so that none goes
// on, and perhaps faults, before the header is on its way.
#pragma once

#include "header.cuh"
#include "payload.cuh"
#include "request.cuh"

namespace dbgbuf {
inline namespace v1 {
namespace detail {

template <class Target>
class DBGBUF_DETAIL_CHANGED Packet : public Payload {
 public:
  static DBGBUF_DETAIL_FN bool bound() { return Target::config() != nullptr; }

  // Writes a record of a fixed size, whose scalars Fields::put(packer, values...) gives.
  template <u32 words, class Fields, class Site, class... V>
  DBGBUF_DETAIL_FN void write(const Site& site, const Keys& keys, const V&... values) {
    if constexpr (words > kMostSmallWords || Site::varies) {
      if (!open(site, words, keys)) return;
      Fields::put(*this, values...);
      close();
    } else if constexpr (!Target::has_warps) {
      if (!open(site, words, keys)) return;
      pack<words, Fields>(values...).put_alone(*this);
      close();
    } else if (bound()) {
      auto passed = site.template passed<Target>();
      const Words<words> record = pack<words, Fields>(values...);
      if constexpr (!Target::makes_calls) {
        write_small(passed, record, keys);
      } else if (keys.present) {
        call_shared<Target, write_small<decltype(passed), Words<words>, Keys>>(passed, record,
                                                                               keys);
      } else {
        call_shared<Target, write_small<decltype(passed), Words<words>>>(passed, record);
      }
    }
  }

  // Writes Copies of a record's values, whose size may differ between lanes. Where the path is
  // shared, this takes fewer registers and less code than open() does.
  template <class Site, class Record>
  static DBGBUF_DETAIL_FN void write_copy(const Site& site, const Record& record) {
    if (!bound()) return;
    auto passed = site.template passed<Target>();
    if constexpr (Site::varies) {
      // Its caller is shared already, and the site is too large to pass on.
      write_with_tails(passed, record);
    } else {
      call_shared<Target, write_with_tails<decltype(passed), Record>>(passed, record);
    }
  }

  // Reserves a record of `words` words, which may differ between lanes. It returns false if the
  // record is not to be written: no buffer is bound, the call is not selected, or there is no room.
  template <class Site>
  DBGBUF_DETAIL_FN bool open(const Site& site, u32 words, const Keys& keys = {}) {
    if (!bound()) return false;
    auto passed = site.template passed<Target>();
    using Asked = Request<Target, decltype(passed)>;
    Asked request{{{0, words}}, {passed}, keys};
    if (!call_shared<Target, Asked::find_place_of>(&request)) return false;
    begin(request.place);
    return true;
  }

  // Commits the packet. Every lane whose open() succeeded must get here, having put its words.
  DBGBUF_DETAIL_FN void close() {
    end_word();
    // The copy goes to memory in place of the whole packet.
    Place<Target> place = place_;
    call_shared<Target, commit>(&place, sum());
  }

  // The write path is bound by the instructions it issues. So a small record from a whole warp, the
  // usual case, gets a second copy of it, in which the mask and the strides are constants.
  //
  // A buffer must be bound. A record has size(), the same for all calls of a site, and
  // put(payload). `keys` is one Keys or none.
  template <class Site, class Record, class... K>
  static DBGBUF_DETAIL_FN void write_small(Site site, Record record, K... keys) {
    Place<Target> place{0, record.size()};
    const u32 flags = control_of<Target>().flags();
    bool asked = false;
    if (!DBGBUF_DETAIL_UNLIKELY(flags & (kFlagSelecting | kFlagKeepLast))) {
      asked = place.template ask_as_warp<false>(site);
    } else if (!(flags & kFlagSelecting)) {
      asked = place.template ask_as_warp<true>(site);
    }
    if (!DBGBUF_DETAIL_UNLIKELY(!asked)) {
      const u32 lane = Target::lane();
      const Shards shards = control_of<Target>().shards();
      if (!DBGBUF_DETAIL_UNLIKELY(!place.fits_home(shards.bytes))) {
        u32* header = place.room.address(shards);
        Payload payload;
        payload.start(header, lane, 32);
        record.put(payload);
        PacketHeader<Target>::store_together(place.stub(), header, payload.sum());
        Target::join(kAllLanes);
        return;
      }
      if (call_shared<Target, buffer_is_full<Target>>(place.cell, place.room.offset)) {
        if (lane == 0) call_shared<Target, lose_in_tally<Target>>(place.cell, 32u, place.bytes());
        Target::join(kAllLanes);
        return;
      }
      if (lane == 0) call_shared<Target, take_count_back<Target>>(place.cell, place.room.shard);
    }
    call_shared<Target, write_any_way<Site, Record, K...>>(site, record, place, keys...);
  }

 private:
  static constexpr u32 kMostSmallWords = 16;

  // Goes on from where write_small() stopped.
  template <class Site, class Record, class... K>
  static DBGBUF_DETAIL_FN void write_any_way(Site site, Record record, Place<Target> place,
                                             K... keys) {
    Waiting<Site, Record> waiting{{{place}, {site}, Keys(keys...)}, record};
    if (!waiting.find_place()) return;
    const u32 sum = call_shared<Target, put_waiting<Site, Record>>(&waiting);
    commit(&waiting.place, sum);
  }

  // A record waits in memory with its request, where it holds no registers.
  template <class Site, class Record>
  struct Waiting : Request<Target, Site> {
    Record record;
  };

  template <class Site, class Record>
  static DBGBUF_DETAIL_FN u32 put_waiting(Waiting<Site, Record>* waiting) {
    Packet packet;
    packet.begin(waiting->place);
    waiting->record.put(packet);
    return packet.sum();
  }

  template <class Site, class Record>
  static DBGBUF_DETAIL_FN void write_with_tails(Site site, Record record) {
    Waiting<Site, Record> waiting{{{{0, record.size()}}, {site}, Keys()}, record};
    if (!waiting.find_place()) return;
    Payload payload;
    call_shared<Target, put_fixed<Site, Record>>(&waiting, &payload);
    waiting.record.template put_tails<Target>(payload);
    commit(&waiting.place, payload.sum());
  }

  template <class Site, class Record>
  static DBGBUF_DETAIL_FN void put_fixed(Waiting<Site, Record>* waiting, Payload* payload) {
    const Place<Target>& place = waiting->place;
    payload->start(place.address(), place.rank(), place.lanes());
    waiting->record.put_fixed(*payload);
    payload->end_word();
  }

  DBGBUF_DETAIL_FN void begin(const Place<Target>& place) {
    place_ = place;
    start(place.address(), place.rank(), place.lanes());
  }

  static DBGBUF_DETAIL_FN void commit(Place<Target>* place, u32 sum) {
    sum = Target::sum(place->mask, sum);
    if (place->rank() == 0) {
      sum = call_shared<Target, PacketHeader<Target>::template store_quarter<1>>(place, sum);
      sum = call_shared<Target, PacketHeader<Target>::template store_quarter<2>>(place, sum);
      sum = call_shared<Target, PacketHeader<Target>::template store_quarter<3>>(place, sum);
      call_shared<Target, PacketHeader<Target>::template store_quarter<0>>(place, sum);
      const bool ring = call_shared<Target, is_ring>();
      if (DBGBUF_DETAIL_UNLIKELY(ring)) {
        call_shared<Target, count<Target, false>>(place->cell, place->lanes());
      }
    }
    Target::join(place->mask);
  }

  static DBGBUF_DETAIL_FN bool is_ring() { return control_of<Target>().is_ring(); }

  Place<Target> place_;
};

}  // namespace detail
}  // namespace v1
}  // namespace dbgbuf
