// An OptiX program with no buffer of its own, for dbgbuf run.
#include <dbgbuf/buffer.hpp>

#include "../../examples/optix/tracer.hpp"
#include "optix_params.h"

int main(int, char** argv) {
  Tracer tracer(argv[1], std::vector<OptixAabb>{{-1, -1, -1, 1, 1, 1}});
  for (unsigned n = 1; n <= 2; n++) {
    tracer.launch(Params{tracer.scene(), dbgbuf::run_handle(), n, nullptr}, 20, 10);
  }
  check(cudaDeviceSynchronize());
}
