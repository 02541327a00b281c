#include "minimove/core/launch.hpp"

#include "minimove/core/gpu_api.hpp"
#include "minimove/core/runtime.hpp"

namespace minimove::detail {

#if defined(KOKKOS_ENABLE_HIP) && MINIMOVE_GPU_RUNTIME
void check_launch(const char* label) {
  // The answer to the last call alone: from ROCm 7, hipGetLastError also holds the caller's older errors.
#if HIP_VERSION_MAJOR >= 6
  check_gpu(hipExtGetLastError(), label);
#else
  check_gpu(hipGetLastError(), label);
#endif
}
#endif

int64_t exclusive_scan(const Exec& exec, const char* label, const Span<int64_t>& sizes) {
  if (sizes.extent(0) == 0) return 0;
  // Not parallel_scan's own total: Kokkos 3.4 reads that on HIP without waiting for the instance.
  const auto last = static_cast<int64_t>(sizes.extent(0)) - 1;
  const int64_t last_size = fetch(exec, sizes, last);
  Kokkos::parallel_scan(
      std::string(label), Kokkos::RangePolicy<Exec, Kokkos::IndexType<int64_t>>(exec, 0, sizes.extent(0)),
      KOKKOS_LAMBDA(int64_t i, int64_t & sum, bool last_pass) {
        const int64_t size = sizes(i);
        if (last_pass) sizes(i) = sum;
        sum += size;
      });
  return fetch(exec, sizes, last) + last_size;
}

}  // namespace minimove::detail
