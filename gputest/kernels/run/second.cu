#include "dbgbuf.cuh"

__global__ void second() { DBG(3000u); }

void launch_second() { second<<<1, 1>>>(); }
