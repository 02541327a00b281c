#include "minimove/core/launch.hpp"

#include "minimove/core/runtime.hpp"

namespace minimove::detail {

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
