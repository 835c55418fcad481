// Run-time selection: which calls log. A call that is not selected is not a loss.
#pragma once

#include "memory.cuh"
#include "target.cuh"

namespace dbgbuf {
inline namespace v1 {
namespace detail {

// The first two key fields of a record, which stand for its pixel. A lone key has y = 0.
struct Keys {
  bool present = false;
  i64 x = 0, y = 0;
};

template <class T>
DBGBUF_FN bool within(T value, const T* first, const T* last) {
  return value >= load_setting(first) && value <= load_setting(last);
}

template <class Target, class Site>
DBGBUF_FN bool selected(const Control& control, const Site& site, const Keys& keys) {
  const Selection* s = control.selection();
  if (u32 count = load_setting(&s->site_count)) {
    DBGBUF_NO_UNROLL
    for (;; count--) {
      if (count == 0) return false;
      const u64 hash = load_setting(&s->sites[count - 1]);
      if (hash == site.record_hash() || hash == site.line_hash()) break;
    }
  }
  const Identity me = Target::identity();
  if (load_setting(&s->has_pixel)) {
    if (load_setting(&s->pixel[0]) != (keys.present ? keys.x : i64(me.global(0)))) return false;
    if (load_setting(&s->pixel[1]) != (keys.present ? keys.y : i64(me.global(1)))) return false;
  }
  DBGBUF_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    if (!within(me.block[axis], &s->block_first[axis], &s->block_last[axis])) return false;
    if (!within(me.thread[axis], &s->thread_first[axis], &s->thread_last[axis])) return false;
  }
  if (!within(load_setting(&control.config()->mark), &s->mark_first, &s->mark_last)) return false;
  if (!within(Target::grid_id(), &s->grid_first, &s->grid_last)) return false;
  const u64 number = me.global(0) + me.global(1) * kEveryWeightY + me.global(2) * kEveryWeightZ;
  return divide(number, load_setting(&s->every), load_setting(&s->every_inverse)).remainder == 0;
}

// Returns how many of `lanes` records the site's quota still allows.
DBGBUF_FN u32 admit(const Control& control, u32 cell, u32 lanes) {
  const u32 quota = load_setting(&control.selection()->quota);
  if (quota == 0 || cell == kUnlistedCell) return lanes;
  // Looking first keeps a flood from wrapping the count.
  if (load_fresh(control.admitted(cell)) >= quota) return 0;
  const u32 before = fetch_add(control.admitted(cell), lanes);
  return before >= quota ? 0 : quota - before < lanes ? quota - before : lanes;
}

}  // namespace detail
}  // namespace v1
}  // namespace dbgbuf
