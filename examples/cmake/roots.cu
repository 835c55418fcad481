// Logs each step of Newton's method for a few square roots, and saves the records.
#include <cstdio>

#include "dbgbuf/buffer.hpp"

__global__ void roots() {
  const float n = threadIdx.x + 1;
  float x = n;
  for (int step = 0; step < 4; step++) {
    x = (x + n / x) / 2;
    DBG(n, step, x);
  }
}

int main(int argc, char** argv) {
  dbgbuf::Buffer buffer(16 << 20);
  roots<<<1, 4>>>();
  if (auto error = buffer.save(argc > 1 ? argv[1] : "roots.dbg")) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
