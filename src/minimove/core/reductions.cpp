#include "minimove/core/reductions.hpp"

namespace minimove::detail {

int64_t scan_in_pieces(const Exec& exec, const char* label, const Span<int64_t>& sizes) {
  constexpr int64_t piece = 32;
  const auto count = static_cast<int64_t>(sizes.extent(0));
  if (count == 0) return 0;
  const int64_t pieces = ceil_div(count, piece);
  const auto starts = allocate<int64_t>(label, pieces, exec);
  for_each(
      exec, label, pieces, KOKKOS_LAMBDA(int64_t p) {
        int64_t sum = 0;
        for (int64_t i = p * piece; i < smaller(count, (p + 1) * piece); ++i) {
          const int64_t size = sizes(i);
          sizes(i) = sum;
          sum += size;
        }
        starts(p) = sum;
      });
  if (pieces == 1) return fetch(exec, starts, 0);
  const int64_t total = scan_in_pieces(exec, label, starts);
  for_each(
      exec, label, count, KOKKOS_LAMBDA(int64_t i) { sizes(i) += starts(i / piece); });
  fence(exec, label);
  return total;
}

int64_t exclusive_scan(const Exec& exec, const char* label, const Span<int64_t>& sizes) {
  if (sizes.extent(0) == 0) return 0;
  if (on_hip) return scan_in_pieces(exec, label, sizes);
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
