// Run-time selection: which calls log. A call that is not selected is not a loss.

// A pixel is a record's first two key fields, or this where it has none.
#define DBGBUF_GLOBAL_PIXEL (long2)((long)get_global_id(0), (long)get_global_id(1))

DBGBUF_FN bool dbgbuf_within(ulong value, ulong first, ulong last) {
  return value >= first && value <= last;
}

DBGBUF_FN bool dbgbuf_axis_selected(const __global dbgbuf_selection* s, uint axis) {
  return dbgbuf_within(get_group_id(axis), s->block_first[axis], s->block_last[axis]) &&
         dbgbuf_within(get_local_id(axis), s->thread_first[axis], s->thread_last[axis]);
}

DBGBUF_FN bool dbgbuf_selected(const dbgbuf_site* site, long2 pixel, DBGBUF_PARAMS) {
  const __global dbgbuf_selection* s = dbgbuf_selection_of(dbgbuf_buffer);
  const ulong line_hash = dbgbuf_line_hash(site);
  bool named = s->site_count == 0;
#pragma unroll 1
  for (uint i = 0; i < s->site_count; i++) {
    named |= s->sites[i] == site->record_hash || s->sites[i] == line_hash;
  }
  const ulong number = get_global_id(0) + (ulong)get_global_id(1) * DBGBUF_EVERY_WEIGHT_Y +
                       (ulong)get_global_id(2) * DBGBUF_EVERY_WEIGHT_Z;
  return named && (!s->has_pixel || (s->pixel[0] == pixel.x && s->pixel[1] == pixel.y)) &&
         dbgbuf_axis_selected(s, 0) && dbgbuf_axis_selected(s, 1) && dbgbuf_axis_selected(s, 2) &&
         dbgbuf_within(dbgbuf_config_of(dbgbuf_buffer)->mark, s->mark_first, s->mark_last) &&
         dbgbuf_within(dbgbuf_launch.s0, s->grid_first, s->grid_last) && number % s->every == 0;
}

// Says whether the site's quota allows one more record.
DBGBUF_FN bool dbgbuf_admit(__global uchar* buffer, uint cell) {
  const uint quota = dbgbuf_selection_of(buffer)->quota;
  if (quota == 0 || cell == DBGBUF_UNLISTED_CELL) return true;
  // Looking first keeps a flood from wrapping the count.
  const dbgbuf_word admitted = dbgbuf_entry(buffer, dbgbuf_admitted, cell);
  return *admitted < quota && atomic_inc(admitted) < quota;
}
