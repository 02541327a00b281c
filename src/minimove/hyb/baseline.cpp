#include "minimove/core/tuned/by_variant.hpp"
#include "minimove/hyb/pattern.hpp"
#include "minimove/hyb/product.hpp"

namespace minimove::detail {
namespace {

template <class T>
struct ScaleY {
  Coefficient<T> beta;
  Span<T> y;
  KOKKOS_INLINE_FUNCTION void operator()(int64_t i) const {
    const T factor = beta.get();
    if (factor != T(1)) y(i) = factor == T(0) ? T(0) : factor * y(i);
  }
};

template <class T>
struct EllRows {
  HybPattern a;
  Span<const T> val;
  Product<T> product;
  Operation op;

  KOKKOS_INLINE_FUNCTION void operator()(int64_t row) const {
    const Update<T> update(product, op != Operation::none);
    if (op == Operation::none) {
      T sum = 0;
      for (int64_t slot = 0; slot < a.width && !a.is_padding(row, slot); ++slot) {
        sum += val(slot * a.rows + row) * product.x(a.ell_col(slot * a.rows + row) - a.base);
      }
      update.apply(product.y(row), sum);
    } else if (!update.ignores_matrix()) {
      for (int64_t slot = 0; slot < a.width && !a.is_padding(row, slot); ++slot) {
        const T value = conjugate_if(op == Operation::conjugate_transpose, val(slot * a.rows + row));
        atomic_accumulate(product.y(a.ell_col(slot * a.rows + row) - a.base),
                          update.alpha * (value * product.x(row)));
      }
    }
  }
};

template <class T>
struct CooEntries {
  HybPattern a;
  Span<const T> val;
  Product<T> product;
  Operation op;

  KOKKOS_INLINE_FUNCTION void operator()(int64_t e) const {
    const bool transposed = op != Operation::none;
    const Update<T> update(product, transposed);
    if (update.ignores_matrix()) return;
    const int32_t row = a.coo_row(e) - a.base;
    const int32_t column = a.coo_col(e) - a.base;
    const T value = conjugate_if(op == Operation::conjugate_transpose, val(e));
    atomic_accumulate(product.y(transposed ? column : row),
                      update.alpha * (value * product.x(transposed ? row : column)));
  }
};

}  // namespace

template <class T>
bool begin_product(const Queue& queue, int64_t rows, int64_t cols, bool empty, const Product<T>& product) {
  const char* routine = "hybmv";
  if (rows == 0) return false;
  if (!empty && product.alpha.is_null()) throw InvalidPointer(routine, "alpha is a null View");
  if (product.beta.is_null()) throw InvalidPointer(routine, "beta is a null View");
  if (!empty) {
    if (product.alpha.is_host_value(T(0)) && product.beta.is_host_value(T(1))) return false;
    require_storage(routine, "x", product.x, cols);
  }
  require_storage(routine, "y", product.y, rows);
  if (empty) {
    for_each(queue, "minimove::hybmv::scale", rows, ScaleY<T>{product.beta, product.y});
    return false;
  }
  require_disjoint(routine, "x and y", product.x.data(), cols * sizeof(T), product.y.data(),
                   rows * sizeof(T));
  return true;
}

template <class T>
void multiply(const Queue& queue, Operation op, const HybMatrix<T>& a, const Product<T>& product) {
  check_operation("hybmv", op);
  check_hyb("hybmv", a);
  const bool transposed = op != Operation::none;
  const bool empty = a.cols == 0 || a.nnz == 0;
  const Region region("minimove::hybmv");
  if (!begin_product(queue, transposed ? a.cols : a.rows, transposed ? a.rows : a.cols, empty, product))
    return;
  if (transposed) for_each(queue, "minimove::hybmv::scale", a.cols, ScaleY<T>{product.beta, product.y});
  for_each(queue, "minimove::hybmv::ell", a.rows, EllRows<T>{pattern_of(a), a.ell_val, product, op});
  for_each(queue, "minimove::hybmv::coo", a.coo_nnz, CooEntries<T>{pattern_of(a), a.coo_val, product, op});
}

#define MINIMOVE_INSTANTIATE_BASELINE(T)                                                   \
  template bool begin_product<T>(const Queue&, int64_t, int64_t, bool, const Product<T>&); \
  template void multiply<T>(const Queue&, Operation, const HybMatrix<T>&, const Product<T>&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE_BASELINE)

}  // namespace minimove::detail
