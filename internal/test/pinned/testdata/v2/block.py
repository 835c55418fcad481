"""The source of python-block.dbg."""

import dbgbuf  # before cupy

# isort: split
import cupy

SOURCE = r"""
#include "dbgbuf.cuh"
#line 1 "block.cu"
extern "C" __global__ void invert(int step) {
  const float inverse = (threadIdx.x - 0.5f) / step;
  DBG(step, inverse);
}
"""

invert = cupy.RawKernel(SOURCE, "invert", options=("-std=c++17", f"-I{dbgbuf.include_dir()}"))
invert((1,), (2,), (cupy.int32(9),))
with dbgbuf.capture(size="1M") as c:
    for step in range(3):
        dbgbuf.mark(10 + step)
        invert((1,), (2,), (cupy.int32(step),))
c.save("python-block.dbg")
