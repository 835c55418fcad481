// Every thread logs its index. The last one then logs once more, and fails.
#include <cassert>

#include "../records_dbgbuf.cuh"

enum Ending : unsigned { kAssert, kTrap, kBadAddress, kHang };

extern "C" __global__ void fail(Ending ending, volatile int* nowhere) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  DBG_WORD(i);
  if (i != gridDim.x * blockDim.x - 1) return;
  DBG_WORD(0xDEAD);
  assert(ending != kAssert);
  if (ending == kTrap) __trap();
  if (ending == kBadAddress) *nowhere = 1;
  // A bounded stand-in for a hang: a few seconds.
  for (const long long start = clock64(); clock64() - start < 4000000000ll;) {
  }
}
