// The launch parameters, shared by the host and the programs.
#pragma once

#include <optix_types.h>

#include <dbgbuf.cuh>

struct Params {
  OptixTraversableHandle scene;
  dbgbuf::Handle debug;
};
