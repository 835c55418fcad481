#include "dbgbuf.cuh"

static __global__ void in_library() { DBG(4000u); }

extern "C" void launch_library() { in_library<<<1, 1>>>(); }
