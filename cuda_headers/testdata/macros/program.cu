// A program that knows nothing of dbgbuf, with the uses of the name printf that a macro could
// break.
#include <stdio.h>

#include <cstdio>
#include <string>

#ifndef NO_LIBRARIES
#include <thrust/device_vector.h>

#include <cub/block/block_reduce.cuh>
#include <cub/util_debug.cuh>
#endif

using std::printf;

void elsewhere(const char* format, ...) __attribute__((format(printf, 1, 2)));

struct Logger {
  void printf(const char* text) { puts(text); }
};

struct Converts {
  operator const char*() const { return ""; }
};

__host__ __device__ int both(int n) { return printf("both %d\n", n); }

constexpr __host__ __device__ int checked(int n) { return n > 0 ? n : printf("bad %d\n", n); }
static_assert(checked(1) == 1);

template <int a, int b>
__device__ int sum() {
  return a + b;
}

__global__ void kernel(const char* format, int n) {
  both(n);
  std::printf(format, sum<1, 2>(), format);
  switch (n) {
    case 1:
      ::printf("one\n");
    default:
      n > 2 && printf(n > 3 ? "%d" : "%x", checked(n));
  }
#ifndef NO_LIBRARIES
  _CubLog("%d\n", cub::BlockReduce<int, 32>().Sum(n));
#endif
}

int main(int count, char**) {
  both(1);
  std::printf("%s %d\n", std::string("std").c_str(), 2);
  printf("%Lg %ls\n", 1.5L, L"wide");
  int (*pointer)(const char*, ...) = printf;
  pointer("pointer\n");
  Logger().printf("member");
  if (count > 1) printf(Converts(), &Converts::operator const char*);
}
