// Six integers from each ray: as a record, with -DPRINT through printf, or with -DARRAYS into plain
// arrays.
#include <cstdio>
#include <dbgbuf/optix.cuh>

#include "../records_dbgbuf.cuh"
#include "optix_params.h"

extern "C" {
__constant__ Params params;
}
DBGBUF_OPTIX_HANDLE(params.debug);

extern "C" __global__ void __raygen__main() {
  const uint3 at = optixGetLaunchIndex(), size = optixGetLaunchDimensions();
  const unsigned id = at.x + size.x * at.y, seed = params.n;
#if defined(PRINT)
  printf("%u %u %u %u %u %u\n", id, seed, id ^ seed, id * 3, id + seed, id >> 3);
#elif defined(ARRAYS)
  const unsigned values[] = {id, seed, id ^ seed, id * 3, id + seed, id >> 3};
  for (unsigned i = 0; i < 6; i++) params.out[id + i * size.x * size.y] = values[i];
#else
  DBG_RAY(id, seed, id ^ seed, id * 3, id + seed, id >> 3);
#endif
}

extern "C" __global__ void __intersection__main() {}
extern "C" __global__ void __anyhit__main() {}
extern "C" __global__ void __closesthit__main() {}
extern "C" __global__ void __miss__main() {}
