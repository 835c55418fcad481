// An operator that scales half floats in place, and logs those that overflow.
#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

#include "dbgbuf.cuh"

// PyTorch has its own half type. This lets DBG log it, bit for bit.
template <>
struct dbgbuf::LogAs<c10::Half> {
  static __host__ __device__ dbgbuf::Half convert(c10::Half h) { return {h.x}; }
};

__global__ void scale_kernel(c10::Half* values, int64_t count, float factor) {
  const int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const c10::Half before = values[i], after = float(before) * factor;
  DBG_CHECK(isfinite(float(after)), i, before, after);
  values[i] = after;
}

void scale(const at::Tensor& values, double factor) {
  TORCH_CHECK(values.is_cuda() && values.is_contiguous() && values.numel() > 0);
  scale_kernel<<<(values.numel() + 255) / 256, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(
      values.data_ptr<c10::Half>(), values.numel(), float(factor));
}

TORCH_LIBRARY(example, library) {
  library.def("scale(Tensor(a!) values, float factor) -> ()", scale);
}
