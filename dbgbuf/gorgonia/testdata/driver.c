// Stands in for libcuda.so.1, with just what a batch of launches calls. A launch takes as many
// milliseconds as its grid has blocks, and is then counted; a grid of none is refused.
#include <unistd.h>

static int launches;

int cuInit(unsigned flags) { return 0; }
int cuCtxSetCurrent(void* context) { return 0; }

int cuLaunchKernel(void* function, unsigned blocks) {
  if (blocks == 0) return 1;
  usleep(1000 * blocks);
  __atomic_add_fetch(&launches, 1, __ATOMIC_SEQ_CST);
  return 0;
}

// Reports the count.
int cuDriverGetVersion(int* version) {
  *version = __atomic_load_n(&launches, __ATOMIC_SEQ_CST);
  return 0;
}
