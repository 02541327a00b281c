// One spelling for the CUDA and HIP runtimes: MINIMOVE_GPU(Malloc) is cudaMalloc or hipMalloc.
#pragma once

#include "minimove/core/error.hpp"
#include "minimove/core/kokkos.hpp"

#if MINIMOVE_GPU_RUNTIME

#if defined(KOKKOS_ENABLE_CUDA)
#include <cuda_runtime.h>
#define MINIMOVE_GPU(name) cuda##name
#else
#include <hip/hip_runtime.h>
#define MINIMOVE_GPU(name) hip##name
static_assert(HIP_VERSION_MAJOR >= 6, "miniMove needs ROCm 6 or later");
#endif

/// Calls the runtime, and throws DeviceError if that fails.
#define MINIMOVE_GPU_CALL(name, ...) ::minimove::detail::check_gpu(MINIMOVE_GPU(name)(__VA_ARGS__), #name)

namespace minimove::detail {

inline void check_gpu(MINIMOVE_GPU(Error_t) code, const char* call) {
  if (code == MINIMOVE_GPU(Success)) return;
  static_cast<void>(MINIMOVE_GPU(GetLastError)());  // Or Kokkos's next check would report it again.
  throw DeviceError("runtime", call, " failed: ", MINIMOVE_GPU(GetErrorString)(code));
}

#if defined(KOKKOS_ENABLE_CUDA)
using GpuProperties = cudaDeviceProp;
inline cudaStream_t stream_of(const Exec& exec) { return exec.cuda_stream(); }
#else
using GpuProperties = hipDeviceProp_t;
inline hipStream_t stream_of(const Exec& exec) { return exec.hip_stream(); }
#endif

GpuProperties gpu_properties(int device);

}  // namespace minimove::detail

#endif
