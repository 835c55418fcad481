// A program for both nvcc and g++: one_source CASE CAPTURE. It checks its own integer results
// against plain loops, so the CPU's run proves something without a GPU.
#include "dbgbuf/buffer.hpp"
#include "dbgbuf/cpu.hpp"

constexpr unsigned kAll = ~0u;

// Counts a result that is not what the CUDA guide says, and logs it in any case.
#define EXPECT(value, want)                    \
  do {                                         \
    const auto got = value;                    \
    DBG(got);                                  \
    if (got != (want)) atomicAdd(failures, 1); \
  } while (0)

__host__ __device__ unsigned input(unsigned i) { return (i + 1) * 2654435761u >> 8; }

// Blocks of 8 x 4 x 3 threads.
__global__ void warps(int* failures) {
  const unsigned t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  const unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  const unsigned lane = t % warpSize, first = 96 * block + t - lane, v = input(first + lane);
  EXPECT(__shfl_sync(kAll, v, 37), input(first + 5));
  EXPECT(__shfl_sync(kAll, v, 11, 8), input(first + lane / 8 * 8 + 3));
  EXPECT(__shfl_up_sync(kAll, v, 3, 16), input(first + (lane % 16 < 3 ? lane : lane - 3)));
  EXPECT(__shfl_down_sync(kAll, v, 5), input(first + (lane < 27 ? lane + 5 : lane)));
  EXPECT(__shfl_down_sync(kAll, v, 1, 4), input(first + (lane % 4 < 3 ? lane + 1 : lane)));
  EXPECT(__shfl_xor_sync(kAll, v, 8, 8), input(first + (lane & ~8u)));
  EXPECT(__shfl_xor_sync(kAll, -0.5 * v, 1), -0.5 * input(first + (lane ^ 1)));
  EXPECT(__ballot_sync(kAll, lane % 4 == 1), 0x22222222u);
  EXPECT(__match_any_sync(kAll, lane / 8), 0xFFu << lane / 8 * 8);
  EXPECT(__any_sync(kAll, t == 40) != 0, t / 32 == 1);
  EXPECT(__all_sync(kAll, t != 40) != 0, t / 32 != 1);
  EXPECT(__reduce_add_sync(kAll, lane), 496u);
  EXPECT(__reduce_min_sync(kAll, 3 - int(lane)), -28);
  if (lane % 2) {
    EXPECT(__shfl_sync(0xAAAAAAAA, v, 31), input(first + 31));
  } else {
    EXPECT(__ballot_sync(0x55555555, lane < 8), 0x55u);
  }
  EXPECT(__syncthreads_count(t % 3 == 0), 32);
  EXPECT(__syncthreads_and(t != 95) != 0, false);
  EXPECT(__syncthreads_or(t == 95) != 0, true);
}

// Blocks of 200 threads, of which those from n on leave at once.
__global__ void scan(unsigned n, unsigned* out) {
  DBGBUF_DYNAMIC_SHARED(unsigned, sums);
  static __shared__ unsigned last;
  const unsigned t = threadIdx.x;
  if (t >= n) return;
  unsigned own[8];  // must outlast the barriers
  for (unsigned i = 0; i < 8; i++) own[i] = t * i;
  sums[t] = input(blockIdx.x * n + t);
  for (unsigned step = 1; step < n; step *= 2) {
    __syncthreads();
    const unsigned left = t >= step ? sums[t - step] : 0;
    __syncthreads();
    sums[t] += left;
    DBG(step, sums[t]);
  }
  if (t == n - 1) last = sums[t];
  __syncthreads();
  out[blockIdx.x * n + t] = last - sums[t] + own[n % 8];
}

struct Totals {
  int failures, sum, least, locked, lock;
  unsigned most, bits, wrapped, down;
  unsigned long long wide;
  float halves;
};

__global__ void atomics(Totals* totals) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&totals->sum, 3), atomicSub(&totals->sum, 1), atomicAdd(&totals->halves, 0.5f);
  atomicMin(&totals->least, -int(i)), atomicMax(&totals->most, i), atomicOr(&totals->bits, i);
  atomicInc(&totals->wrapped, 99), atomicDec(&totals->down, 99),
      atomicAdd(&totals->wide, 1ull << 32);
  if (threadIdx.x == 0) {
    while (atomicCAS(&totals->lock, 0, 1)) continue;
    __threadfence();
    volatile int* locked = &totals->locked;
    *locked = *locked + 1;
    __threadfence();
    atomicExch(&totals->lock, 0);
  }
}

// It is given its zero, so that the compiler cannot work the results out itself.
__global__ void functions(int* failures, int zero) {
  const float half = 0.5f + zero;
  EXPECT(__popc(0xF0F0 + zero) + __ffs(8 + zero) + __clz(zero) + __clzll(1 + zero),
         8 + 4 + 32 + 63);
  EXPECT(__brev(6 + zero), 0x60000000u);
  EXPECT(__umulhi(0x80000000u + zero, 6), 3u);
  EXPECT(min(zero - 1, 1u) + max(zero - 1, -5), 0u);
  EXPECT(__float2int_rn(5 * half) + __float2int_rd(-half) + __float2int_ru(half), 2);
  EXPECT(__float2int_rz(1e10f * half), INT_MAX);
  EXPECT(__float2uint_rn(-4 * half) + __float2int_rn(__int_as_float(0x7FC00000 + zero)), 0u);
  EXPECT(__float_as_uint(__saturatef(3 * half)), 0x3F800000u);
  EXPECT(__fadd_rn(__fmul_rn(8194 * half, 8194 * half), -16785408.0f), 0.0f);
  EXPECT(__fmaf_rn(8194 * half, 8194 * half, -16785408.0f), 1.0f);
  EXPECT(fabsf(rsqrtf(half / 2) - __expf(__logf(4 * half))) < 1e-5f, true);
  DBG(make_int1(zero), make_uchar3(1, 2, 3), make_float4(half, 1, 2, 3), blockDim);
  static_assert(alignof(float4) == 16 && alignof(short2) == 4 && sizeof(double3) == 24);
}

bool integers() {
  constexpr unsigned kBlocks = 24, kLength = 147;
  dbgbuf::Vector<Totals> totals(1);
  dbgbuf::Vector<unsigned> out(kBlocks * kLength);
  dbgbuf::launch(warps, dim3(2, 3, 2), dim3(8, 4, 3), &totals[0].failures);
  dbgbuf::launch(functions, 1, 1, &totals[0].failures, 0);
  dbgbuf::launch(scan, kBlocks, 200, dbgbuf::SharedBytes(4 * kLength), kLength, out.data());
  dbgbuf::launch(atomics, 41, 50, totals.data());
  for (unsigned i = kBlocks * kLength, later = 0; i-- > 0; later += input(i)) {
    if (i % kLength == kLength - 1) later = 0;
    totals[0].failures += out[i] != later + i % kLength * (kLength % 8);
  }
  const Totals& t = totals[0];
  return t.failures == 0 && t.sum == 4100 && t.halves == 1025 && t.least == -2049 &&
         t.most == 2049 && t.bits == 4095 && t.wrapped == 50 && t.down == 50 &&
         t.wide == 2050ull << 32 && t.locked == 41;
}

// Low threads log fewer loads than high ones, and many more sums.
__global__ void reduce(const unsigned* in, unsigned bad) {
  __shared__ unsigned sums[256];
  const unsigned t = threadIdx.x;
  unsigned own = 0;
  for (unsigned pass = 0; pass <= t / 32; pass++) {
    const unsigned i = blockIdx.x * 2048 + pass * 256 + t, loaded = in[i == bad ? i + 1 : i];
    DBG(i, loaded);
    own += loaded;
  }
  sums[t] = own;
  for (unsigned half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) {
      sums[t] += sums[t + half];
      DBG(half, sums[t]);
    }
  }
}

__global__ void multiply_add(const float* in) {
  const unsigned i = 3 * (blockIdx.x * blockDim.x + threadIdx.x);
  const float a = in[i], b = in[i + 1], c = in[i + 2];
  DBG(a, b, c);
  const float result = a * b + c;
  DBG(result);
  DBG(-result);
}

__global__ void trap() {
  if (blockIdx.x == 1) __trap();
}

int main(int, char** argv) {
  const std::string name = argv[1];
  dbgbuf::Buffer buffer(32 << 20);
  try {
    if (name == "integers" && !integers()) return puts("an integer result is wrong"), 1;
    if (name == "reduce" || name == "bad-load") {
      dbgbuf::Vector<unsigned> in(4 * 2048);
      for (unsigned i = 0; i < in.size(); i++) in[i] = input(i);
      dbgbuf::launch(reduce, 4, 256, in.data(), name == "reduce" ? ~0u : 2 * 2048 + 6 * 256 + 201);
    }
    if (name == "multiply-add") {
      dbgbuf::Vector<float> in(3 * 512);
      for (unsigned i = 0; i < in.size(); i++) in[i] = float(input(i)) / (1 << 24);
      dbgbuf::launch(multiply_add, 2, 256, in.data());
    }
    if (name == "trap") dbgbuf::launch(trap, 2, 1);
    if (name == "large-block") dbgbuf::launch(trap, 1, 1025);
  } catch (const dbgbuf::LaunchError& error) {
    return puts("caught"), puts(error.what()), 0;
  }
  if (auto error = buffer.save(argv[2])) return puts(error.what()), 1;
}
