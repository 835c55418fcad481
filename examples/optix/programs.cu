// A pinhole camera. Each ray logs itself, and then where it ended.
#include <dbgbuf/optix.cuh>

#include "params.h"
#include "records_dbgbuf.cuh"

extern "C" {
__constant__ Params params;
}
DBGBUF_OPTIX_HANDLE(params.debug);

extern "C" __global__ void __raygen__main() {
  const uint3 pixel = optixGetLaunchIndex(), size = optixGetLaunchDimensions();
  const float3 eye = {0, 0, 3};
  const float3 direction = {(pixel.x + 0.5f - 0.5f * size.x) / size.y,
                            (0.5f * size.y - pixel.y - 0.5f) / size.y, -1};
  DBG_RAY(pixel.x, pixel.y, direction);
  optixTrace(params.scene, eye, direction, 0, 100, 0, 0xFF, OPTIX_RAY_FLAG_NONE, 0, 1, 0);
}

extern "C" __global__ void __closesthit__main() {
  const uint3 pixel = optixGetLaunchIndex();
  DBG_HIT(pixel.x, pixel.y, optixGetPrimitiveIndex(), optixGetRayTmax(),
          optixGetTriangleBarycentrics());
}

extern "C" __global__ void __miss__main() {
  const uint3 pixel = optixGetLaunchIndex();
  DBG_MISS(pixel.x, pixel.y);
}
