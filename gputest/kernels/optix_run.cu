// An OptiX program with no buffer of its own, for dbgbuf run. With a second argument, it ends in a
// fault.
#include <dbgbuf/buffer.hpp>

#include "../../examples/optix/tracer.hpp"
#include "optix_params.h"

int main(int argc, char** argv) {
  Tracer tracer(argv[1], std::vector<OptixAabb>{{-1, -1, -1, 1, 1, 1}});
  for (unsigned n = 1; n <= 2; n++) {
    tracer.launch(Params{tracer.scene(), dbgbuf::run_handle(), n, nullptr}, 20, 10);
  }
  if (argc > 2) {
    tracer.launch(Params{tracer.scene(), dbgbuf::run_handle(), 1, reinterpret_cast<unsigned*>(8)},
                  1, 1);
  }
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 3;
}
