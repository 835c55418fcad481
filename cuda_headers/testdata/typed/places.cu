// Calls in the places, and with the arguments, that trouble macros. It only has to compile cleanly.
#include "records_dbgbuf.cuh"

#ifndef __CUDACC__
#define __global__
#define __device__
#define __shared__ static
#endif

struct Pair {
  float x, y;
};

#define LOG(i, f)                                                                             \
  DBG_SCALARS(i, 0, 0, 0, 0, 0, 0, 0, 0, 0, f, 0, dbgbuf::Half{}, dbgbuf::BFloat16{}, Pair(), \
              Pair(), nullptr, 0)

struct Object {
  int bits : 3;
  float value;
  __device__ void method() const { LOG(this->bits, this->value); }
};

template <class T, class... Rest>
__device__ void generic(T v, Rest... rest) {
  LOG(v, 2 * 0.5);
  DBG_FRAME(v, rest...);
#ifndef __CUDACC_RTC__  // which takes a generic lambda for host code
  [=](auto w) { DBG_FRAME(v, w, 0, 0, 0, 0); }(1);
#endif
}

__global__ void places(int only_logged, const float* __restrict__ p, Object object) {
  const auto [x, y] = Pair{p[0], p[1]};
  __shared__ volatile int shared[1];
  shared[0] = 1;
  if (x > 0)
    LOG(shared[0], y);
  else
    DBG_FRAME([&] { return only_logged; }(), 0, 0, 0, 0, 0);
  object.method();
  generic(1, 2, 3, 4, 5, 6);
}
