// y = alpha * op(A) * x + beta * y, for a HYB matrix or a plan analysed from one.
#pragma once

#include <memory>

#include "minimove/core/queue.hpp"
#include "minimove/hyb/matrix.hpp"

namespace minimove {

enum class Operation { none, transpose, conjugate_transpose };

/// alpha or beta: a value on the host, or a rank-0 device View that is read when the kernel runs.
template <class T>
class Coefficient {
 public:
  template <class Number,
            std::enable_if_t<std::is_constructible_v<T, Number> && !Kokkos::is_view<Number>::value, int> = 0>
  Coefficient(const Number& value) : value_(value) {}  // NOLINT(google-explicit-constructor)

  template <class View, std::enable_if_t<Kokkos::is_view<View>::value, int> = 0>
  Coefficient(const View& view)  // NOLINT(google-explicit-constructor)
      : device_(view.data()), on_device_(true) {
    static_assert(int(View::rank) == 0 && detail::reachable_from<View, Exec>,
                  "a rank-0 device View is expected");
  }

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
  Span<const T> x;
  Span<T> y;
};

template <class T>
void multiply(const Queue& queue, Operation op, const HybMatrix<T>& a, const Product<T>& product);

template <class T>
void multiply(const Queue& queue, const PlanData<T>& plan, const Product<T>& product);

}  // namespace detail

/// op(A), laid out again for speed. It holds its own copy of the values, so A may be freed, and a later
/// change to A needs a new plan. A plan serves one product at a time.
template <class T>
class HybPlan {
 public:
  /// Analyses on the device. Blocks, and allocates. The variant is tuned, gpu32 or gpu64.
  HybPlan(const Exec& exec, Operation op, const HybMatrix<T>& a, Variant variant = Variant::tuned);

  /// The device memory that the plan holds, which a product reads once.
  int64_t bytes() const;

  /// The passes over y that a product makes: more than one where x is taken in cache-sized panels.
  int panels() const;

  const detail::PlanData<T>& data() const { return *data_; }

 private:
  std::shared_ptr<const detail::PlanData<T>> data_;
};

// Both products are asynchronous. beta = 0 overwrites y without reading it. x and y must not overlap.

/// The tuned product. Its result is the same, bit for bit, on every call with the same plan, and for
/// Operation::none with every plan of the same matrix on the same device.
template <class T, class X, class Y>
void hybmv(const Queue& queue, const detail::CoefficientOf<T>& alpha, const HybPlan<T>& plan, const X& x,
           const detail::CoefficientOf<T>& beta, const Y& y) {
  detail::multiply<T>(queue, plan.data(),
                      {alpha, beta, detail::span_of<const T>("hybmv", x), detail::span_of<T>("hybmv", y)});
}

/// The baseline product, straight from the HYB arrays, with atomic adds.
template <class T, class X, class Y>
void hybmv(const Queue& queue, Operation op, const detail::CoefficientOf<T>& alpha, const HybMatrix<T>& a,
           const X& x, const detail::CoefficientOf<T>& beta, const Y& y) {
  detail::multiply<T>(queue, op, a,
                      {alpha, beta, detail::span_of<const T>("hybmv", x), detail::span_of<T>("hybmv", y)});
}

}  // namespace minimove
