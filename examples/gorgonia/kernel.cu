#include "records_dbgbuf.cuh"

extern "C" __global__ void roots() {
  const unsigned n = blockIdx.x * blockDim.x + threadIdx.x;
  DBG_ROOT(n, sqrtf(n));
}
