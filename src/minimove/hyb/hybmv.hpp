// y = alpha * op(A) * x + beta * y, for a HYB matrix or a plan analysed from one.
#pragma once

#include <memory>

#include "minimove/core/queue.hpp"
#include "minimove/core/scratch.hpp"
#include "minimove/hyb/matrix.hpp"

namespace minimove {

enum class Operation { none, transpose, conjugate_transpose };

/// Whether a plan will be given new values. For those it keeps 4 more bytes an entry.
enum class Values { fixed, changing };

namespace detail {

template <class Given, class T>
inline constexpr bool is_number = Argument<Given>::rank < 0 && std::is_constructible_v<T, Given>;

template <class Given, class T>
inline constexpr bool is_scalar_view =
    Argument<Given>::rank == 0 && Argument<Given>::on_device&& std::is_same_v<ValueOf<Given>, T>;

}  // namespace detail

/// alpha or beta: a value on the host, or a rank-0 device View that is read when the kernel runs.
template <class T>
class Coefficient {
 public:
  template <class Number, std::enable_if_t<detail::is_number<Number, T>, int> = 0>
  Coefficient(const Number& value) : value_(value) {}  // NOLINT(google-explicit-constructor)

  template <class View, std::enable_if_t<detail::is_scalar_view<View, T>, int> = 0>
  Coefficient(const View& view)  // NOLINT(google-explicit-constructor)
      : device_(view.data()), on_device_(true) {}

  KOKKOS_INLINE_FUNCTION T get() const { return on_device_ ? *device_ : value_; }
  bool is_null() const { return on_device_ && device_ == nullptr; }
  bool is_host_value(const T& value) const { return !on_device_ && value_ == value; }

 private:
  T value_{};
  const T* device_ = nullptr;
  bool on_device_ = false;
};

namespace detail {

template <class T>
struct PlanData;

/// Names Coefficient<T> without taking part in deducing T, so that a plain number converts.
template <class T>
using CoefficientOf = typename std::enable_if<true, Coefficient<T>>::type;

template <class T>
struct Product {
  Coefficient<T> alpha, beta;
  StridedSpan<const T> x;  ///< The first vector.
  StridedSpan<T> y;
  int64_t vectors = 1;
  int64_t x_step = 0, y_step = 0;  ///< From one vector to the next.

  Product of_vector(int64_t v) const {
    return {alpha, beta, StridedSpan<const T>(x.data() + v * x_step, x.layout()),
            StridedSpan<T>(y.data() + v * y_step, y.layout())};
  }
};

template <class T, class Alpha, class X, class Beta, class Y>
Product<T> product_of(const Queue& queue, const Alpha& alpha, const X& x, const Beta& beta, const Y& y) {
  constexpr bool alpha_fits = std::is_convertible_v<const Alpha&, Coefficient<T>>;
  constexpr bool scalars_fit = alpha_fits && std::is_convertible_v<const Beta&, Coefficient<T>>;
  static_assert(
      alpha_fits,
      "minimove::hybmv: alpha must be a number, or a rank-0 device View of the matrix's value type");
  static_assert(!alpha_fits || scalars_fit,
                "minimove::hybmv: beta must be a number, or a rank-0 device View of the matrix's value type");
  constexpr bool x_fits = scalars_fit && holds_vectors<X, T>;
  constexpr bool y_fits =
      holds_vectors<Y, T> && Argument<Y>::writable && Argument<Y>::rank == Argument<X>::rank;
  static_assert(!scalars_fit || x_fits,
                "minimove::hybmv: x must be a rank-1 or rank-2 device View of the matrix's value type");
  static_assert(
      !x_fits || y_fits,
      "minimove::hybmv: y must be a writable device View of the matrix's value type, with the rank of x");
  if constexpr (x_fits && y_fits) {
    queue.keep(x, y);
    if constexpr (is_scalar_view<Alpha, T>) queue.keep(alpha);
    if constexpr (is_scalar_view<Beta, T>) queue.keep(beta);
    Product<T> product{alpha, beta, strided_span_of<const T>(x), strided_span_of<T>(y)};
    if constexpr (Argument<X>::rank == 2) {
      product.vectors = same_extent("hybmv", "the second extents of x and y", x.extent(1), y.extent(1));
      product.x_step = static_cast<int64_t>(x.stride(1));
      product.y_step = static_cast<int64_t>(y.stride(1));
    }
    return product;
  } else {
    return {0, 0, {}, {}};
  }
}

template <class T>
void multiply(const Queue& queue, Operation op, const HybMatrix<T>& a, const Product<T>& product);

/// What a plan was made for.
struct PlanFacts {
  int64_t rows = 0, cols = 0;                   ///< Of op(A).
  int64_t ell_width = 0, coo_nnz = 0, nnz = 0;  ///< Of A. CSR arrays count as a COO part.
  bool made = false, transposed = false, from_csr = false;
  Values values = Values::fixed;
  int64_t bytes = 0, update_bytes = 0;
  int panels = 1;
  const char* remedy = "";  ///< For scattered gathers, as docs/kernels.md names them.
};

/// The pattern whose values a plan may take. Holding the arrays keeps others from getting their addresses.
struct KnownPattern {
  Vector<int32_t> ell_col, coo_row, coo_col;
  int64_t checksum = 0;
};

/// Is told that an encoding holds `entries` entries of rows [first_row, first_row + rows) of op(A).
using PartVisitor =
    std::function<void(const char* encoding, int64_t first_row, int64_t rows, int64_t entries)>;

}  // namespace detail

/// op(A), laid out again for speed. It holds its own copy of the values, so A may be freed. Copies share the
/// values, as Views do. Any number of threads and instances may multiply with it at once.
template <class T>
class HybPlan {
 public:
  /// An empty plan, such as a solver's member before its set-up. A product or an update with it throws.
  HybPlan() = default;

  // A move copies, so that the plan still works afterwards.
  HybPlan(const HybPlan&) = default;
  HybPlan& operator=(const HybPlan&) = default;

  // The other constructors analyse on the device. They block, and allocate. The baseline tier has no plan.

  HybPlan(const Exec& exec, Operation op, const HybMatrix<T>& a, const Method& method = Variant::tuned)
      : HybPlan(exec, op, a, Values::fixed, method) {}
  HybPlan(const Exec& exec, Operation op, const HybMatrix<T>& a, Values values,
          const Method& method = Variant::tuned);

  /// From device CSR arrays, as csr2hyb takes them.
  template <class Val, class RowPointers, class Columns>
  HybPlan(const Exec& exec, Operation op, int64_t rows, int64_t cols, const Descriptor& descriptor,
          const Val& val, const RowPointers& row_ptr, const Columns& col_ind, Values values = Values::fixed,
          const Method& method = Variant::tuned)
      : HybPlan(exec, op, detail::given_csr<T>("HybPlan", rows, cols, descriptor, val, row_ptr, col_ind),
                values, method) {}

  // New values for the same pattern, for a plan that was made with Values::changing. Both are asynchronous
  // and allocate nothing. Every copy of the plan, and every graph that holds it, then sees them.

  /// For a plan made from CSR arrays: the values in that order.
  template <class Val>
  void update_values(const Queue& queue, const Val& val) {
    static_assert(
        detail::is_input<Val, T>,
        "minimove::HybPlan::update_values: val must be a rank-1 device View of the matrix's value type");
    if constexpr (detail::is_input<Val, T>) {
      queue.keep(val);
      update_from_csr(queue, detail::span_of<const T>("update_values", val));
    }
  }

  /// For a plan made from a HybMatrix: that one, or another with the same pattern and width. It blocks to
  /// compare the patterns, unless the index arrays are those of the last call, which must not have changed.
  void update_values(const Queue& queue, const HybMatrix<T>& a);

  bool empty() const { return !facts_.made; }
  /// Of op(A), so y has rows() elements and x has cols(). All are 0 for an empty plan.
  int64_t rows() const { return facts_.rows; }
  int64_t cols() const { return facts_.cols; }
  int64_t nnz() const { return facts_.nnz; }

  /// The device memory for products. The plan holds that, and update_bytes().
  int64_t bytes() const { return facts_.bytes; }
  int64_t update_bytes() const { return facts_.update_bytes; }

  /// The passes over y that a product makes: more than one where x is taken in cache-sized panels.
  int panels() const { return facts_.panels; }

  const char* remedy() const { return facts_.remedy; }
  /// Blocks.
  void visit_parts(const detail::PartVisitor& visit) const;

  const detail::PlanData<T>& data() const { return *data_; }

  /// What hybmv calls.
  void multiply(const Queue& queue, const detail::Product<T>& product) const;

 private:
  HybPlan(const Exec& exec, Operation op, const detail::GivenCsr<T>& csr, Values values,
          const Method& method);
  void analyse(const Exec& exec, Operation op, const HybMatrix<T>& a, Values values, const Method& method);
  void update_from_csr(const Queue& queue, const Span<const T>& val);
  void update(const Queue& queue, const Span<const T>& ell_val, const Span<const T>& coo_val);

  detail::PlanFacts facts_;
  detail::KnownPattern pattern_;
  std::shared_ptr<const detail::PlanData<T>> data_;
  detail::Scratch scratch_;
};

// Both products are asynchronous, and take anything that makes a Coefficient as alpha and beta. beta = 0
// overwrites y without reading it. x and y are vectors, or rank-2 Views with a vector in each column. They
// are exactly as long as op(A) needs, may have any strides, and must share no element.

/// The tuned product. Its result is the same, bit for bit, on every call with the same plan, and for
/// Operation::none with every plan made from the same arrays, with the same Method, on the same device or
/// number of threads.
template <class T, class X, class Y, class Alpha = detail::CoefficientOf<T>,
          class Beta = detail::CoefficientOf<T>>
void hybmv(const Queue& queue, const Alpha& alpha, const HybPlan<T>& plan, const X& x, const Beta& beta,
           const Y& y) {
  plan.multiply(queue, detail::product_of<T>(queue, alpha, x, beta, y));
}

/// The baseline product, straight from the HYB arrays, with atomic adds.
template <class T, class X, class Y, class Alpha = detail::CoefficientOf<T>,
          class Beta = detail::CoefficientOf<T>>
void hybmv(const Queue& queue, Operation op, const Alpha& alpha, const HybMatrix<T>& a, const X& x,
           const Beta& beta, const Y& y) {
  detail::multiply<T>(queue, op, a, detail::product_of<T>(queue, alpha, x, beta, y));
}

}  // namespace minimove
