// The HYB sparse format, and conversion to and from CSR on the device.
#pragma once

#include <algorithm>

#include "minimove/core/arguments.hpp"
#include "minimove/core/runtime.hpp"
#include "minimove/core/scalar.hpp"
#include "minimove/core/variant.hpp"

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
using CsrInput = CsrArrays<const T, const int32_t, const int64_t>;
template <class T>
using CsrOutput = CsrArrays<T, int32_t, int64_t>;

template <class T>
HybMatrix<T> to_hyb(const Exec& exec, int64_t rows, int64_t cols, const Descriptor& descriptor,
                    const CsrInput<T>& csr, Partition partition, int64_t user_width, Variant variant);

template <class T>
void to_csr(const Exec& exec, const HybMatrix<T>& hyb, const CsrOutput<T>& csr, Variant variant);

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

/// A device View of integers as one of type To: itself if it is one already, and otherwise a copy.
template <class To, class View>
Kokkos::View<const To*, DeviceSpace> as_integers(const Exec& exec, const View& view) {
  using From = typename View::const_value_type;
  static_assert(std::is_integral_v<From>, "indices must be integers");
  const Span<From> from = span_of<From>("csr2hyb", view);
  if constexpr (std::is_same_v<From, const To>) {
    return from;
  } else {
    if (from.data() == nullptr || from.extent(0) == 0) return {};
    const auto to = allocate<To>("minimove::csr2hyb::converted_indices", from.extent(0), exec);
    Kokkos::deep_copy(exec, to, from);
    return to;
  }
}

}  // namespace detail

/// Converts device CSR arrays. col_ind holds int32_t, and row_ptr any integer type. Blocks, and allocates.
/// Refuses a width past ell_width_limit or one that does not fit in memory, and indices out of range.
template <class Values, class RowPointers, class Columns>
HybMatrix<typename Values::non_const_value_type> csr2hyb(const Exec& exec, int64_t rows, int64_t cols,
                                                         const Descriptor& descriptor, const Values& val,
                                                         const RowPointers& row_ptr, const Columns& col_ind,
                                                         Partition partition = Partition::automatic,
                                                         int64_t user_width = 0,
                                                         Variant variant = Variant::tuned) {
  using T = typename Values::non_const_value_type;
  const auto offsets = detail::as_integers<int64_t>(exec, row_ptr);
  const detail::CsrInput<T> csr{detail::span_of<const T>("csr2hyb", val), offsets,
                                detail::span_of<const int32_t>("csr2hyb", col_ind)};
  return detail::to_hyb<T>(exec, rows, cols, descriptor, csr, partition, user_width, variant);
}

/// Undoes csr2hyb exactly, into hyb.nnz values and int32_t columns and hyb.rows + 1 int64_t row pointers.
/// Blocks.
template <class T, class Values, class RowPointers, class Columns>
void hyb2csr(const Exec& exec, const HybMatrix<T>& hyb, const Values& val, const RowPointers& row_ptr,
             const Columns& col_ind, Variant variant = Variant::tuned) {
  const detail::CsrOutput<T> csr{detail::span_of<T>("hyb2csr", val),
                                 detail::span_of<int64_t>("hyb2csr", row_ptr),
                                 detail::span_of<int32_t>("hyb2csr", col_ind)};
  detail::to_csr<T>(exec, hyb, csr, variant);
}

}  // namespace minimove
