#include "minimove/core/launch.hpp"

namespace minimove::detail {

int64_t exclusive_scan(const Exec& exec, const char* label, const Span<int64_t>& sizes) {
  int64_t total = 0;
  if (sizes.extent(0) == 0) return total;
  Kokkos::parallel_scan(
      std::string(label), Kokkos::RangePolicy<Exec, Kokkos::IndexType<int64_t>>(exec, 0, sizes.extent(0)),
      KOKKOS_LAMBDA(int64_t i, int64_t & sum, bool last_pass) {
        const int64_t size = sizes(i);
        if (last_pass) sizes(i) = sum;
        sum += size;
      },
      total);
  fence(exec, label);
  return total;
}

}  // namespace minimove::detail
