#include "minimove/swap/swap.hpp"

#include <cstdlib>

#include "minimove/swap/tiers.hpp"

namespace minimove::detail {
namespace {

/// The elements that a vector spans; throws for an increment that has no defined result.
int64_t vector_extent(const char* routine, const char* name, int64_t n, int64_t increment) {
  if (n == 1) return 1;
  if (increment == 0) {
    throw InvalidValue(routine, name, " is 0 with n = ", n, ", so every element would land in one place");
  }
  if (increment == INT64_MIN) throw InvalidSize(routine, name, " = ", increment, " overflows 64 bits");
  return checked_extent(routine, n - 1, std::abs(increment), 1);
}

/// Pairs the same elements with increments that are not both negative, so that -1, -1 is contiguous.
void simplify_increments(int64_t n, int64_t& incx, int64_t& incy) {
  if (n == 1) {
    incx = incy = 1;
  } else if (incx < 0 && incy < 0) {
    incx = -incx;
    incy = -incy;
  }
}

int64_t first_offset(int64_t n, int64_t increment) { return increment < 0 ? (1 - n) * increment : 0; }

template <class Vectors>
void run_swap(const Queue& queue, int64_t n, int64_t batches, const Vectors& x, const Vectors& y,
              const Method& method) {
  const int64_t elements = checked_extent("swap", n, batches);
  if constexpr (has_tuned) {
    if (method.tuned() && swap_tuned(queue, n, batches, x, y, method)) return;
  }
  in_ranges(queue.exec(), "minimove::swap::elements", elements,
            [&](const Range& items) { swap_baseline(queue, items, n, batches > 1, x, y); });
}

}  // namespace

template <class T>
void swap_strided(const char* routine, const Queue& queue, int64_t n, const SwapOperand<T>& x,
                  const SwapOperand<T>& y, int64_t batch_count, const Method& method) {
  require_not_left_out(routine, queue);
  if (n <= 0 || batch_count <= 0) return;
  require_storage(routine, "x", x.storage, 1);
  require_storage(routine, "y", y.storage, 1);
  require_method(routine, method);
  if (batch_count > 1 && (x.stride < 0 || y.stride < 0)) {
    throw InvalidSize(routine, "the strides ", x.stride, " and ", y.stride, " reach before the Views' start");
  }
  const auto batch_extent = [&](const char* name, const SwapOperand<T>& vector) {
    return checked_extent(routine, batch_count - 1, vector.stride,
                          vector_extent(routine, name, n, vector.increment));
  };
  require_storage(routine, "x", x.storage, batch_extent("incx", x));
  require_storage(routine, "y", y.storage, batch_extent("incy", y));
  int64_t incx = x.increment;
  int64_t incy = y.increment;
  simplify_increments(n, incx, incy);
  if (share_an_element(sizeof(T), {x.storage.data(), n, std::abs(incx)},
                       {y.storage.data(), n, std::abs(incy)})) {
    throw InvalidValue(routine, "x and y share an element: n = ", n, ", incx = ", x.increment,
                       ", incy = ", y.increment, ", and y starts ", y.storage.data() - x.storage.data(),
                       " elements after x");
  }

  const Region region("minimove::swap");
  run_swap(queue, n, batch_count, StridedVectors<T>{x.storage, first_offset(n, incx), incx, x.stride},
           StridedVectors<T>{y.storage, first_offset(n, incy), incy, y.stride}, method);
}

template <class T>
void swap_listed(const Queue& queue, int64_t n, const Span<const VectorPointer<T>>& x, int64_t incx,
                 const Span<const VectorPointer<T>>& y, int64_t incy, int64_t batch_count,
                 const Method& method) {
  const char* routine = "swap_batched";
  require_not_left_out(routine, queue);
  if (n <= 0 || batch_count <= 0) return;
  require_storage(routine, "x", x, batch_count);
  require_storage(routine, "y", y, batch_count);
  require_method(routine, method);
  vector_extent(routine, "incx", n, incx);
  vector_extent(routine, "incy", n, incy);
  simplify_increments(n, incx, incy);
  const Region region("minimove::swap_batched");
  run_swap(queue, n, batch_count, ListedVectors<T>{x, first_offset(n, incx), incx},
           ListedVectors<T>{y, first_offset(n, incy), incy}, method);
}

#define MINIMOVE_INSTANTIATE_SWAP(T)                                                                \
  template void swap_strided<T>(const char*, const Queue&, int64_t, const SwapOperand<T>&,          \
                                const SwapOperand<T>&, int64_t, const Method&);                     \
  template void swap_listed<T>(const Queue&, int64_t, const Span<const VectorPointer<T>>&, int64_t, \
                               const Span<const VectorPointer<T>>&, int64_t, int64_t, const Method&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE_SWAP)

}  // namespace minimove::detail
