// NVRTC builds no host code, so a CuPy kernel cannot attach by itself. This library does, as it is
// loaded, and tells Python where its buffer is.
#include "dbgbuf.cuh"

// Returns the current GPU's buffer, or 0, which logs nothing, outside `dbgbuf run`.
extern "C" unsigned long long dbgbuf_address() {
  unsigned long long address = 0;
  cudaMemcpyFromSymbol(&address, dbgbuf_v1_handle, sizeof address);
  return address;
}
