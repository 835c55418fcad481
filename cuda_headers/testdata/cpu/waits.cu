// Kernels that wait, soundly or not: waits CASE. It is built with -include dbgbuf/cpu.hpp.
#include <atomic>
#include <chrono>
#include <memory>

__global__ void two_barriers() {
  if (blockIdx.y < 2 || threadIdx.x < 5 || threadIdx.x == 9) {
    __syncthreads();  // line 8
  } else {
    __syncthreads();  // line 10
  }
}

__global__ void warp_and_block() {
  if (threadIdx.x != 40) __shfl_down_sync(~0u, 1, 1);  // line 15
  __syncthreads();
}

__global__ void two_masks() { __syncwarp(threadIdx.x ? 3 : 7); }
__global__ void not_in_mask() { __ballot_sync(1, true); }
__global__ void bad_width() { __shfl_sync(~0u, 1, 0, 3); }

__global__ void overrun(int index) {
  __shared__ int first;
  int own[4] = {};
  if (threadIdx.x == 0) first = index;
  __syncthreads();
  int* after = static_cast<int*>(malloc(sizeof own));
  after[first] = own[first % 4];  // line 29
  free(after);
}

// Ends only if three blocks run at once.
__global__ void meet(std::atomic<int>* blocks) {
  for (++*blocks; *blocks < 3;) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

int main(int, char** argv) {
  const std::string name = argv[1];
  std::atomic<int> blocks{0};
  try {
    if (name == "two_barriers") dbgbuf::launch(two_barriers, {3, 4}, 64);
    if (name == "warp_and_block") dbgbuf::launch(warp_and_block, 1, 70);
    if (name == "two_masks") dbgbuf::launch(two_masks, 1, 2);
    if (name == "not_in_mask") dbgbuf::launch(not_in_mask, 1, 2);
    if (name == "bad_width") dbgbuf::launch(bad_width, 1, 32);
    if (name == "no_blocks") dbgbuf::launch(two_masks, {1, 0}, 1);
    if (name == "overrun") dbgbuf::launch(overrun, 2, 1024, 4);
    if (name == "meet") dbgbuf::launch(meet, 3, 1, &blocks);
  } catch (const dbgbuf::LaunchError& error) {
    puts(error.what());
  }
  if (!getenv("DBGBUF_CPU_THREADS") || name == "step") dbgbuf::launch(overrun, 1, 64, 3);
  puts("went on");
}
