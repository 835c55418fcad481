// A library through which Go launches OptiX programs, in the calling thread's context.
#include "../../examples/optix/tracer.hpp"
#include "optix_params.h"

template <class Work>
static const char* error_of(Work work) try {
  work();
  return nullptr;
} catch (const std::exception& error) {
  static thread_local std::string text;
  return (text = error.what()).c_str();
}

extern "C" const char* open_tracer(Tracer** tracer, const char* path, bool debug) {
  OptixModuleCompileOptions options{};
  if (debug) {
    options.optLevel = OPTIX_COMPILE_OPTIMIZATION_LEVEL_0;
    options.debugLevel = OPTIX_COMPILE_DEBUG_LEVEL_FULL;
  }
  return error_of(
      [&] { *tracer = new Tracer(path, std::vector<OptixAabb>{{-1, -1, -1, 1, 1, 1}}, options); });
}

extern "C" const char* launch(Tracer* tracer, const dbgbuf::Handle* handle, const unsigned size[3],
                              unsigned n, unsigned* out) {
  return error_of(
      [&] { tracer->launch(Params{tracer->scene(), *handle, n, out}, size[0], size[1], size[2]); });
}

extern "C" const char* close_tracer(Tracer* tracer) {
  return error_of([&] { delete tracer; });
}
