// The source of the captures that name their kernels. Usage: launches graph|flood|fault|nested
#include <cmath>
#include <cuda/std/complex>
#include <cuda/std/tuple>
#include <string>

#include "dbgbuf.cuh"

template <int n>
__global__ void divide(float by) {
  const float quotient = (threadIdx.x ? -n : n) / by;
  DBG(n, quotient);
}

__global__ void composed() {
  const cuda::std::complex<float> z(INFINITY, -0.0f);
  const auto both = cuda::std::make_tuple(int(blockIdx.y), -double(INFINITY));
  DBG(z, both);
}

__global__ void flood(int launch) {
  for (int step = 0; step < 40; step++) DBG(launch, step, 1.0f / (39 - step));
}

__global__ void quiet(int* nowhere) {
  if (nowhere) *nowhere = 1;
}

__global__ void parent() {
  DBG(-INFINITY);
  divide<3><<<1, 2>>>(0);
}

// Both kernels run once on their own, and then in three replays.
void graph() {
  cudaStream_t stream;
  cudaGraph_t captured;
  cudaGraphExec_t ready;
  divide<64><<<1, 2>>>(2);
  quiet<<<1, 1>>>(nullptr);
  divide<128><<<1, 2>>>(4);
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  divide<64><<<2, 2, 0, stream>>>(0);
  divide<128><<<1, 2, 0, stream>>>(8);
  cudaStreamEndCapture(stream, &captured);
  cudaGraphInstantiate(&ready, captured, 0);
  for (int replay = 0; replay < 3; replay++) cudaGraphLaunch(ready, stream);
  composed<<<dim3(1, 2), 1>>>();
}

int main(int, char** arguments) {
  const std::string how = arguments[1];
  if (how == "graph") graph();
  if (how == "flood") {
    for (int launch = 0; launch < 20; launch++) flood<<<1, 2>>>(launch);
  }
  if (how == "fault") {
    divide<64><<<1, 2>>>(0);
    quiet<<<1, 1>>>(reinterpret_cast<int*>(8));
  }
  if (how == "nested") parent<<<1, 1>>>();
  return cudaDeviceSynchronize() != cudaSuccess;
}
