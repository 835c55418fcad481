// A tiled matrix product with a bug. Nearly every sum is wrong, but few threads cause that.
#include "dbgbuf/cpu.hpp"
#include "records_dbgbuf.cuh"

constexpr unsigned kTile = 16;

// The matrices are formulas, so that the example needs no device memory.
__device__ float matrix_a(unsigned row, unsigned k) { return float(1 + (7 * row + 3 * k) % 11); }
__device__ float matrix_b(unsigned k, unsigned col) { return float(1 + (5 * k + col) % 13); }

// C (rows x cols) = A (rows x depth) times B (depth x cols).
extern "C" __global__ void matmul(unsigned rows, unsigned cols, unsigned depth) {
  __shared__ float tile_a[kTile][kTile], tile_b[kTile][kTile];
  const unsigned x = threadIdx.x, y = threadIdx.y;
  const unsigned row = blockIdx.y * kTile + y, col = blockIdx.x * kTile + x;
  const bool inside = row < rows && col < cols;

  float sum = 0;
  for (unsigned tile = 0; tile * kTile < depth; tile++) {
    const unsigned ka = tile * kTile + x, kb = tile * kTile + y;
    tile_a[y][x] = row < rows && ka < cols ? matrix_a(row, ka) : 0;  // the bug: cols, for depth
    tile_b[y][x] = kb < depth && col < cols ? matrix_b(kb, col) : 0;
    if (inside) DBG_LOAD(row, col, tile, tile_a[y][x], tile_b[y][x]);
    __syncthreads();

    for (unsigned k = 0; k < kTile; k++) sum += tile_a[y][k] * tile_b[k][x];
    if (inside) DBG_PARTIAL(row, col, tile, sum);
    __syncthreads();
  }
}
