// The kernel, built for the CPU.
#include "matmul.cu"

extern "C" const char* matmul_on_cpu(const unsigned* grid, const unsigned* block,
                                     const unsigned* args) {
  static std::string failure;
  try {
    dbgbuf::launch(matmul, {grid[0], grid[1]}, {block[0], block[1]}, args[0], args[1], args[2]);
    return nullptr;
  } catch (const std::exception& error) {
    return (failure = error.what()).c_str();
  }
}
