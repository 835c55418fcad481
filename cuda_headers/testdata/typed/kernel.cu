// A kernel with its calls, or with -DWITHOUT_CALLS as it would be written without them.
#ifndef WITHOUT_CALLS
#include "records_dbgbuf.cuh"
#endif

extern "C" __global__ void kernel(float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int k = 0; k < i % 7; k++) {
    const float product = out[k] * out[i];
#ifndef WITHOUT_CALLS
    const float only_logged[] = {product, sum};
    DBG_SCALARS(n++, true, i, k, 0, 0, 0, 0, 0, 0, product, out[n], dbgbuf::Half{},
                dbgbuf::BFloat16{}, only_logged, only_logged, out, records_dbgbuf::Metal);
#endif
    sum += product;
  }
  out[i] = sum + n;
}
