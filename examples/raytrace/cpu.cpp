// The kernel, built for the CPU.
#include "raytrace.cu"

extern "C" const char* render_on_cpu(unsigned width, unsigned height, const unsigned* grid,
                                     const unsigned* block) {
  static std::string failure;
  try {
    dbgbuf::launch(render, dim3(grid[0], grid[1]), dim3(block[0], block[1]), width, height);
    return nullptr;
  } catch (const std::exception& error) {
    return (failure = error.what()).c_str();
  }
}
