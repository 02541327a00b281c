#include "minimove/core/reductions.hpp"
#include "minimove/hyb/tiers.hpp"

namespace minimove::detail {
namespace {

/// Fills row_ptr, and returns the number of entries.
int64_t write_row_pointers(const Exec& exec, const HybPattern& pattern, const Span<int64_t>& row_ptr) {
  const Span<int64_t> used(row_ptr.data(), pattern.rows + 1);
  for_each(
      exec, "minimove::hyb2csr::ell_lengths", pattern.rows + 1,
      KOKKOS_LAMBDA(int64_t row) { used(row) = row < pattern.rows ? pattern.ell_length(row) : 0; });
  const int64_t ell_entries = exclusive_scan(exec, "minimove::hyb2csr::scan", used);
  for_each(
      exec, "minimove::hyb2csr::row_pointers", pattern.rows + 1,
      KOKKOS_LAMBDA(int64_t row) { used(row) += pattern.coo_begin(row) + pattern.base; });
  return ell_entries + pattern.coo_nnz;
}

template <class T>
void write_csr_by_rows(const Exec& exec, const CsrWriter<T>& writer) {
  for_each(
      exec, "minimove::hyb2csr::rows", writer.pattern.rows, KOKKOS_LAMBDA(int64_t row) {
        const int64_t length = writer.pattern.ell_length(row);
        for (int64_t slot = 0; slot < length; ++slot) writer.write_ell(row, slot);
        const int64_t end = writer.pattern.coo_begin(row + 1);
        for (int64_t e = writer.pattern.coo_begin(row); e < end; ++e) writer.write_coo(row, e, end);
      });
}

}  // namespace

template <class T>
void to_csr(const Exec& exec, const HybMatrix<T>& hyb, const CsrOutput<T>& csr, const Method& method) {
  const char* routine = "hyb2csr";
  require_not_left_out(routine, exec);
  check_hyb(routine, hyb);
  require_method(routine, method);
  require_storage(routine, "row_ptr", csr.row_ptr, hyb.rows + 1);
  const Region region("minimove::hyb2csr");
  const CsrWriter<T> writer{pattern_of(hyb), hyb.ell_val, hyb.coo_val, csr};
  const int64_t nnz = write_row_pointers(exec, writer.pattern, csr.row_ptr);
  require_storage(routine, "val", csr.val, nnz);
  require_storage(routine, "col_ind", csr.col_ind, nnz);
  if (!method.tuned()) {
    write_csr_by_rows(exec, writer);
  } else if constexpr (has_tuned) {
    write_csr_tuned(exec, writer);
  }
  fence(exec, "minimove::hyb2csr");
}

#define MINIMOVE_INSTANTIATE_TO_CSR(T) \
  template void to_csr<T>(const Exec&, const HybMatrix<T>&, const CsrOutput<T>&, const Method&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE_TO_CSR)

}  // namespace minimove::detail
