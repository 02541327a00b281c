// The HYB sparse format, and conversion to and from CSR on the device.
#pragma once

#include <algorithm>

#include "minimove/core/arguments.hpp"
#include "minimove/core/method.hpp"
#include "minimove/core/runtime.hpp"
#include "minimove/core/scalar.hpp"

namespace minimove {

enum class MatrixType { general, symmetric, hermitian, triangular };
enum class Storage { sorted, unsorted };

/// As rocSPARSE's matrix descriptor. Only general, sorted matrices are accepted.
struct Descriptor {
  int base = 0;
  MatrixType type = MatrixType::general;
  Storage storage = Storage::sorted;
};

enum class Partition {
  automatic,  ///< The mean row length, rounded up.
  user,       ///< A given width; 0 is pure COO.
  max,        ///< The longest row; no COO part.
};

/// The first ell_width entries of each row are in the ELL part, and the rest in the COO part.
/// Slot k of row i is at k * rows + i. Padding ends a row, with column -1 and value 0.
/// COO entries are ordered by row. Every real index carries the descriptor's base.
template <class T>
struct HybMatrix {
  static_assert(detail::is_scalar<T>, "the value type must be float, double or their Kokkos::complex");
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t nnz = 0;  ///< Entries in both parts, without padding.
  int64_t ell_width = 0;
  int64_t coo_nnz = 0;
  Descriptor descriptor;
  Vector<int32_t> ell_col;
  Vector<T> ell_val;
  Vector<int32_t> coo_row;
  Vector<int32_t> coo_col;
  Vector<T> coo_val;

  int64_t ell_nnz() const { return rows * ell_width; }
  int64_t bytes() const { return ell_nnz() * (4 + sizeof(T)) + coo_nnz * (8 + sizeof(T)); }
};

/// The widest ELL part that csr2hyb makes: about twice the mean row length.
inline int64_t ell_width_limit(int64_t rows, int64_t nnz) {
  return rows > 0 && nnz > 0 ? 2 * (nnz - 1) / rows + 1 : 1;
}

namespace detail {

template <class T, class Index, class Offset>
struct CsrArrays {
  Span<T> val;
  Span<Offset> row_ptr;
  Span<Index> col_ind;
};

template <class T>
using CsrOutput = CsrArrays<T, int32_t, int64_t>;

/// A caller's device array of any integer type.
struct Integers {
  const void* data;
  uint64_t extent;
  int bytes;
  bool is_signed;
};

/// A caller's matrix, not yet checked.
template <class T>
struct GivenCsr {
  int64_t rows, cols;
  Descriptor descriptor;
  Span<const T> val;
  Integers row_ptr, col_ind;
};

template <class View>
Integers integers_of(const char* routine, const View& view) {
  require_contiguous(routine, stride_of(view));
  return {view.data(), view.extent(0), sizeof(ValueOf<View>), std::is_signed_v<ValueOf<View>>};
}

/// Whether these are CSR arrays with values of type T. If not, a static_assert names the first that is wrong.
template <class T, class Val, class RowPointers, class Columns>
constexpr bool is_csr() {
  constexpr bool val = is_input<Val, T>;
  constexpr bool row_ptr = is_integer_input<RowPointers>;
  static_assert(val,
                "minimove: val must be a rank-1 device View of float, double or their Kokkos::complex, as "
                "the matrix is");
  static_assert(!val || row_ptr, "minimove: row_ptr must be a rank-1 device View of integers");
  static_assert(!val || !row_ptr || is_integer_input<Columns>,
                "minimove: col_ind must be a rank-1 device View of integers");
  return val && row_ptr && is_integer_input<Columns>;
}

template <class T, class Val, class RowPointers, class Columns>
GivenCsr<T> given_csr(const char* routine, int64_t rows, int64_t cols, const Descriptor& descriptor,
                      const Val& val, const RowPointers& row_ptr, const Columns& col_ind) {
  if constexpr (is_csr<T, Val, RowPointers, Columns>()) {
    return {rows,
            cols,
            descriptor,
            span_of<const T>(routine, val),
            integers_of(routine, row_ptr),
            integers_of(routine, col_ind)};
  } else {
    return {};
  }
}

/// The value type of a View. For one that the library does not take, any that it does.
template <class View>
using ScalarOf = std::conditional_t<is_scalar<ValueOf<View>>, ValueOf<View>, double>;

template <class T>
HybMatrix<T> to_hyb(const Exec& exec, const GivenCsr<T>& csr, Partition partition, int64_t user_width,
                    const Method& method);

template <class T>
void to_csr(const Exec& exec, const HybMatrix<T>& hyb, const CsrOutput<T>& csr, const Method& method);

void check_descriptor(const char* routine, const Descriptor& descriptor);

/// Refuses a matrix whose sizes and arrays do not agree.
template <class T>
void check_hyb(const char* routine, const HybMatrix<T>& hyb) {
  check_descriptor(routine, hyb.descriptor);
  if (std::min({hyb.rows, hyb.cols, hyb.nnz, hyb.ell_width, hyb.coo_nnz}) < 0 ||
      std::max(hyb.rows, hyb.cols) > INT32_MAX) {
    throw InvalidSize(routine, "the matrix is corrupt: ", hyb.rows, " x ", hyb.cols, ", nnz ", hyb.nnz,
                      ", ELL width ", hyb.ell_width, ", COO entries ", hyb.coo_nnz);
  }
  const int64_t ell_nnz = checked_extent(routine, hyb.rows, hyb.ell_width);
  require_storage(routine, "ell_col", hyb.ell_col, ell_nnz);
  require_storage(routine, "ell_val", hyb.ell_val, ell_nnz);
  require_storage(routine, "coo_row", hyb.coo_row, hyb.coo_nnz);
  require_storage(routine, "coo_col", hyb.coo_col, hyb.coo_nnz);
  require_storage(routine, "coo_val", hyb.coo_val, hyb.coo_nnz);
}

}  // namespace detail

/// Converts device CSR arrays, whose indices may be of any integer type. Blocks, and allocates.
/// Refuses a width past ell_width_limit or one that does not fit in memory, and indices out of range.
template <class Val, class RowPointers, class Columns>
HybMatrix<detail::ScalarOf<Val>> csr2hyb(const Exec& exec, int64_t rows, int64_t cols,
                                         const Descriptor& descriptor, const Val& val,
                                         const RowPointers& row_ptr, const Columns& col_ind,
                                         Partition partition = Partition::automatic, int64_t user_width = 0,
                                         const Method& method = {}) {
  using T = detail::ScalarOf<Val>;
  return detail::to_hyb<T>(exec,
                           detail::given_csr<T>("csr2hyb", rows, cols, descriptor, val, row_ptr, col_ind),
                           partition, user_width, method);
}

/// Undoes csr2hyb exactly, into hyb.nnz values and int32_t columns and hyb.rows + 1 int64_t row pointers.
/// Blocks.
template <class T, class Val, class RowPointers, class Columns>
void hyb2csr(const Exec& exec, const HybMatrix<T>& hyb, const Val& val, const RowPointers& row_ptr,
             const Columns& col_ind, const Method& method = {}) {
  constexpr bool val_fits = detail::is_output<Val, T>;
  constexpr bool row_ptr_fits = detail::is_output<RowPointers, int64_t>;
  constexpr bool col_ind_fits = detail::is_output<Columns, int32_t>;
  static_assert(val_fits,
                "minimove::hyb2csr: val must be a writable rank-1 device View of the matrix's value type");
  static_assert(!val_fits || row_ptr_fits,
                "minimove::hyb2csr: row_ptr must be a writable rank-1 device View of int64_t");
  static_assert(!val_fits || !row_ptr_fits || col_ind_fits,
                "minimove::hyb2csr: col_ind must be a writable rank-1 device View of int32_t");
  if constexpr (val_fits && row_ptr_fits && col_ind_fits) {
    const char* routine = "hyb2csr";
    detail::to_csr<T>(exec, hyb,
                      {detail::span_of<T>(routine, val), detail::span_of<int64_t>(routine, row_ptr),
                       detail::span_of<int32_t>(routine, col_ind)},
                      method);
  }
}

}  // namespace minimove
