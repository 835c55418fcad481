#pragma once

#include <optix_types.h>

#include <dbgbuf.cuh>

struct Params {
  OptixTraversableHandle scene;
  dbgbuf::Handle debug;
  unsigned n;
  unsigned* out;
};
