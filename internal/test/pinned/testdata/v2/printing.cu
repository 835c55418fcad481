// The source of linked-printf.dbg. It knows nothing of dbgbuf.
#include <cstdio>

__global__ void printing(float zero, const char* format) {
  const int i = int(threadIdx.x);
  printf("%d: %f %g %s %lld %c\n", i, (i - 0.5f) / zero, i / 4.0, i ? "odd" : "even", -1ll << 40,
         'a' + i);
  if (i == 1) printf(format, -1 / zero);
}

int main() {
  char* format;
  cudaMalloc(&format, 16);
  cudaMemcpy(format, "chosen %e\n", 11, cudaMemcpyHostToDevice);
  printing<<<2, 2>>>(0, format);
  return cudaDeviceSynchronize();
}
