// The first step of each pass of a radix sort: a work-group counts the 4-bit digits of its keys.

// A function that logs takes DBGBUF_PARAMS, and its callers pass DBGBUF_ARGS.
uint digit_of(uint key, uint pass, DBGBUF_PARAMS) {
  const uint digit = key >> 4 * pass & 15;
  DBG_KEY(pass, key, digit);
  return digit;
}

__kernel void histogram(__global const uint* keys, uint pass, DBGBUF_PARAMS) {
  __local uint bins[16];
  if (get_local_id(0) < 16) bins[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&bins[digit_of(keys[get_global_id(0)], pass, DBGBUF_ARGS)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) DBG_BINS(get_group_id(0), pass, bins);
}
