// Stands in for the one function of OptiX that optix.cuh calls.
#pragma once

#ifdef __CUDACC__
static __device__ uint3 optixGetLaunchIndex() {
  uint3 index;
  asm("// launch index into %0 %1 %2" : "=r"(index.x), "=r"(index.y), "=r"(index.z));
  return index;
}
#endif
