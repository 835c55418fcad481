"""The source of triton.dbg. It knows nothing of dbgbuf."""

import torch
import triton
import triton.language as tl


@triton.jit
def scaled(x):
    matrix = tl.load(x + 8 * tl.arange(0, 4)[:, None] + tl.arange(0, 8)[None, :])
    for step in range(2):
        tl.device_print("scaled", matrix * (step + 1))


values = torch.arange(32.0)
values[10], values[31] = torch.inf, -torch.inf
scaled[(1,)](values.cuda(), num_warps=1)
torch.cuda.synchronize()
