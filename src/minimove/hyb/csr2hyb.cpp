#include "minimove/core/reductions.hpp"
#include "minimove/hyb/csr.hpp"
#include "minimove/hyb/tiers.hpp"

namespace minimove::detail {
namespace {

constexpr const char* conversion = "csr2hyb";

int64_t choose_width(int64_t rows, int64_t nnz, int64_t longest, Partition partition, int64_t user_width) {
  if (partition == Partition::automatic) return ceil_div(nnz, rows);
  const int64_t width = partition == Partition::user ? user_width : longest;
  const int64_t limit = ell_width_limit(rows, nnz);
  if (width < 0 || width > limit) {
    throw InvalidValue(conversion, "ELL width ", width, " (",
                       static_cast<double>(width) * static_cast<double>(rows), " slots for ", nnz,
                       " entries in ", rows, " rows) is outside 0 to ", limit);
  }
  return width;
}

/// For each row, where its COO entries start; the last element is their number.
Vector<int64_t> overflow_offsets(const Exec& exec, int64_t rows, int64_t width,
                                 const Span<const int64_t>& row_ptr) {
  auto offsets = allocate<int64_t>("minimove::csr2hyb::overflow", rows + 1, exec);
  for_each(
      exec, "minimove::csr2hyb::count_overflow", rows + 1, KOKKOS_LAMBDA(int64_t row) {
        offsets(row) = row < rows ? larger<int64_t>(0, row_ptr(row + 1) - row_ptr(row) - width) : 0;
      });
  exclusive_scan(exec, "minimove::csr2hyb::scan_overflow", offsets);
  return offsets;
}

template <class T>
void write_by_rows(const Exec& exec, const HybWriter<T>& writer) {
  for_each(
      exec, "minimove::csr2hyb::rows", writer.rows, KOKKOS_LAMBDA(int64_t row) {
        for (int64_t slot = 0; slot < writer.width; ++slot) writer.write_ell(row, slot);
        for (int64_t e = writer.overflow(row); e < writer.overflow(row + 1); ++e) writer.write_coo(row, e);
      });
}

}  // namespace

template <class T>
HybMatrix<T> to_hyb(const Exec& exec, const GivenCsr<T>& csr, Partition partition, int64_t user_width,
                    const Method& method) {
  const int64_t rows = csr.rows;
  check_shape(conversion, rows, csr.cols, csr.descriptor, csr.row_ptr);
  if (partition != Partition::automatic && partition != Partition::user && partition != Partition::max) {
    throw InvalidValue(conversion, "unknown partition ", static_cast<int>(partition));
  }
  require_method(conversion, method);
  HybMatrix<T> hyb;
  hyb.rows = rows;
  hyb.cols = csr.cols;
  hyb.descriptor = csr.descriptor;
  if (rows == 0 || csr.cols == 0) return hyb;

  const Region region("minimove::csr2hyb");
  const int base = csr.descriptor.base;
  const RowStarts row_ptr = read_row_pointers(conversion, exec, rows, base, csr.row_ptr);
  hyb.nnz = row_ptr.nnz;
  require_storage(conversion, "val", csr.val, hyb.nnz);
  require_no_more(conversion, "val", csr.val.extent(0), hyb.nnz);
  const Vector<int32_t> columns = read_columns(conversion, exec, hyb.nnz, csr.cols, base, csr.col_ind);
  hyb.ell_width = choose_width(rows, hyb.nnz, row_ptr.longest, partition, user_width);

  const Vector<int64_t> overflow = overflow_offsets(exec, rows, hyb.ell_width, row_ptr.starts);
  hyb.coo_nnz = fetch(exec, overflow, rows);
  try {
    hyb.ell_col = allocate<int32_t>("minimove::hyb::ell_col", hyb.ell_nnz(), exec);
    hyb.ell_val = allocate<T>("minimove::hyb::ell_val", hyb.ell_nnz(), exec);
    hyb.coo_row = allocate<int32_t>("minimove::hyb::coo_row", hyb.coo_nnz, exec);
    hyb.coo_col = allocate<int32_t>("minimove::hyb::coo_col", hyb.coo_nnz, exec);
    hyb.coo_val = allocate<T>("minimove::hyb::coo_val", hyb.coo_nnz, exec);
  } catch (const MemoryError&) {
    throw MemoryError(conversion, "ELL width ", hyb.ell_width, " makes a matrix of ", hyb.bytes(),
                      " bytes, which does not fit in memory");
  }
  const HybWriter<T> writer{{csr.val, row_ptr.starts, columns},
                            overflow,
                            hyb.ell_col,
                            hyb.coo_row,
                            hyb.coo_col,
                            hyb.ell_val,
                            hyb.coo_val,
                            rows,
                            hyb.ell_width,
                            base};
  if (!method.tuned()) {
    write_by_rows(exec, writer);
  } else if constexpr (has_tuned) {
    write_hyb_tuned(exec, writer, hyb.coo_nnz);
  }
  fence(exec, "minimove::csr2hyb");
  return hyb;
}

#define MINIMOVE_INSTANTIATE_TO_HYB(T) \
  template HybMatrix<T> to_hyb<T>(const Exec&, const GivenCsr<T>&, Partition, int64_t, const Method&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE_TO_HYB)

}  // namespace minimove::detail
