#include "minimove/core/launch.hpp"

#include "minimove/core/gpu_api.hpp"
#include "minimove/core/runtime.hpp"

namespace minimove::detail {

#if defined(KOKKOS_ENABLE_HIP) && MINIMOVE_GPU_RUNTIME
void check_launch(const char* label) {
  // The answer to the last call alone: from ROCm 7, hipGetLastError also holds the caller's older errors.
  check_gpu(hipExtGetLastError(), label);
}
#endif

}  // namespace minimove::detail
