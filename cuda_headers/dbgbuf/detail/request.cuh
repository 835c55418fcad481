// Finds the place of any packet: applies the selection, registers the site and searches the shards.
#pragma once

#include "search.cuh"
#include "select.cuh"

namespace dbgbuf {
inline namespace v1 {
namespace detail {

template <class Target, class Site>
struct Request : Search<Target>, Registration<Target, Site> {
  using Search<Target>::place;
  Keys keys;

  // Says whether this lane is to write. If the place has its lanes, they have asked their home.
  DBGBUF_DETAIL_FN bool find_place() {
    if (!place.mask) {
      const bool selection = call_shared<Target, selecting>();
      if (DBGBUF_DETAIL_UNLIKELY(selection)) {
        if (!call_shared<Target, has_selected_site>(this)) return false;
        if (!call_shared<Target, has_selected_pixel>(this)) return false;
        if (!call_shared<Target, thread_is_selected<Target>>()) return false;
        if (!call_shared<Target, thread_has_its_turn<Target>>()) return false;
      }
      call_shared<Target, gather>(this);
      const bool usual = call_shared<Target, start>(this);
      const bool fits = call_shared<Target, try_home>(this, usual);
      if (!DBGBUF_DETAIL_UNLIKELY(!fits)) return true;
    }
    if (place.rank() == 0) {
      place.cell = this->find_cell();
      call_shared<Target, apply_quota>(this);
      if (this->kept) this->find_room();
    }
    return call_shared<Target, Search<Target>::tell_lanes>(static_cast<Search<Target>*>(this));
  }

  static DBGBUF_DETAIL_FN bool find_place_of(Request* r) { return r->find_place(); }

 private:
  static DBGBUF_DETAIL_FN bool selecting() {
    return !Site::continues && control_of<Target>().flags() & kFlagSelecting;
  }

  static DBGBUF_DETAIL_FN bool has_selected_site(Request* r) {
    return site_is_selected(control_of<Target>(), r->site);
  }

  static DBGBUF_DETAIL_FN bool has_selected_pixel(Request* r) {
    return pixel_is_selected<Target>(r->keys);
  }

  // Finds the lanes that are here with the same site and size.
  static DBGBUF_DETAIL_FN void gather(Request* r) {
    u32 mask = Target::template gather<Site::kTag>();
    if constexpr (Site::varies) mask = Target::alike(mask, r->site.id());
    r->place.mask = Target::alike(mask, r->place.words);
  }

  static DBGBUF_DETAIL_FN bool start(Request* r) {
    return r->place.start(r->site, control_of<Target>().flags(), scattered<Target>());
  }

  static DBGBUF_DETAIL_FN bool try_home(Request* r, bool usual) {
    if (usual && r->place.rank() == 0) r->place.ask_home(control_of<Target>().flags());
    return r->place.fits_home(control_of<Target>().shard_bytes());
  }

  static DBGBUF_DETAIL_FN void apply_quota(Request* r) {
    const u32 lanes = r->place.lanes();
    r->kept = selecting() ? admit(control_of<Target>(), r->place.cell, lanes) : lanes;
  }
};

}  // namespace detail
}  // namespace v1
}  // namespace dbgbuf
