#include "minimove/core/tuned/by_variant.hpp"
#include "minimove/hyb/pattern.hpp"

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
struct CsrWriter {
  HybPattern pattern;
  Span<const T> ell_val, coo_val;
  CsrOutput<T> csr;

  KOKKOS_INLINE_FUNCTION void write_ell(int64_t row, int64_t slot) const {
    const int64_t place = csr.row_ptr(row) - pattern.base + slot;
    csr.col_ind(place) = pattern.ell_col(slot * pattern.rows + row);
    csr.val(place) = ell_val(slot * pattern.rows + row);
  }

  /// `end` is where the row's COO entries end; they are the last of the CSR row.
  KOKKOS_INLINE_FUNCTION void write_coo(int64_t row, int64_t entry, int64_t end) const {
    const int64_t place = csr.row_ptr(row + 1) - pattern.base - (end - entry);
    csr.col_ind(place) = pattern.coo_col(entry);
    csr.val(place) = coo_val(entry);
  }
};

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

/// Neighbouring GPU threads write neighbouring CSR entries, and a long row is shared out.
template <class T>
void write_csr_by_entries(const Exec& exec, const CsrWriter<T>& writer) {
  constexpr int64_t sharers = on_gpu ? 8 : 1;
  constexpr int64_t run = on_gpu ? 1 : 1024;
  for_each(
      exec, "minimove::hyb2csr::ell", writer.pattern.width > 0 ? writer.pattern.rows * sharers : 0,
      KOKKOS_LAMBDA(int64_t item) {
        const int64_t row = item / sharers;
        for (int64_t slot = item % sharers; slot < writer.pattern.width; slot += sharers) {
          if (writer.pattern.is_padding(row, slot)) break;
          writer.write_ell(row, slot);
        }
      });
  for_each(
      exec, "minimove::hyb2csr::coo", ceil_div(writer.pattern.coo_nnz, run), KOKKOS_LAMBDA(int64_t item) {
        int64_t end = 0;
        for (int64_t e = item * run; e < smaller(writer.pattern.coo_nnz, (item + 1) * run); ++e) {
          const int64_t row = writer.pattern.coo_row(e) - writer.pattern.base;
          if (e >= end) end = writer.pattern.coo_begin(row + 1);
          writer.write_coo(row, e, end);
        }
      });
}

}  // namespace

template <class T>
void to_csr(const Exec& exec, const HybMatrix<T>& hyb, const CsrOutput<T>& csr, Variant variant) {
  const char* routine = "hyb2csr";
  check_hyb(routine, hyb);
  require_variant(routine, variant);
  require_storage(routine, "row_ptr", csr.row_ptr, hyb.rows + 1);
  const Region region("minimove::hyb2csr");
  const CsrWriter<T> writer{pattern_of(hyb), hyb.ell_val, hyb.coo_val, csr};
  const int64_t nnz = write_row_pointers(exec, writer.pattern, csr.row_ptr);
  require_storage(routine, "val", csr.val, nnz);
  require_storage(routine, "col_ind", csr.col_ind, nnz);
  if (variant == Variant::baseline) {
    write_csr_by_rows(exec, writer);
  } else {
    write_csr_by_entries(exec, writer);
  }
  fence(exec, "minimove::hyb2csr");
}

#define MINIMOVE_INSTANTIATE_TO_CSR(T) \
  template void to_csr<T>(const Exec&, const HybMatrix<T>&, const CsrOutput<T>&, Variant);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE_TO_CSR)

}  // namespace minimove::detail
