// Every macro, in every kind of program. Each ray crosses one box n times, and hits what is in it
// where x + turn is even. optix_test.go says the same in Go.
#include "../records_dbgbuf.cuh"
#include "optix_params.h"

// After the others, which must make no difference.
#include <dbgbuf/optix.cuh>

extern "C" {
__constant__ Params params;
}
DBGBUF_OPTIX_HANDLE(params.debug);

static __device__ unsigned number() {
  const uint3 at = optixGetLaunchIndex(), size = optixGetLaunchDimensions();
  return at.x + size.x * (at.y + size.y * at.z);
}

extern "C" __global__ void __raygen__main() {
  const unsigned x = optixGetLaunchIndex().x;
  for (unsigned turn = 0; turn < params.n; turn++) {
    DBG_WORD(number());
    optixTrace(params.scene, {0, 0, 5}, {0, 0, -1}, 0, (x + turn) % 2 ? 20 : 10, 0, 0xFF, 0, 0, 1,
               0);
  }
  DBG_CHECK(x % 3 != 0, number());
  if (params.out) *params.out = 0;
}

extern "C" __global__ void __intersection__main() {
  DBG(number(), "box");
  if (optixGetRayTmax() == 10) optixReportIntersection(4.5f, 0);
}

extern "C" __global__ void __anyhit__main() {
  DBG_PRINTF("%u at %f\n", number(), optixGetRayTmax());
}

extern "C" __global__ void __closesthit__main() {
  const unsigned values[3] = {number(), 1, 2};
  DBG_ARRAY(values, 1 + number() % 3);
}

extern "C" __global__ void __miss__main() { DBG(number(), optixGetRayTmax()); }
