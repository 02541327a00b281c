#include "minimove/swap/swap.hpp"

#include <cstdlib>
#include <utility>

#include "minimove/core/overlap.hpp"
#include "minimove/swap/tuned/kernels.hpp"

namespace minimove::detail {
namespace {

// Below this many elements the launch is all that counts, and the flat kernel has the cheapest one.
constexpr int64_t launch_bound_elements = 1 << 15;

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

template <class T, class Vectors>
void launch_swap(const Queue& queue, int64_t n, const Vectors& x, const Vectors& y, int64_t batches,
                 Variant variant) {
  const int64_t elements = checked_extent("swap", n, batches);
  const bool short_vectors = n < (takes_cpu_path(variant) ? 16 : 256);
  if (variant == Variant::baseline || short_vectors || (on_gpu && elements < launch_bound_elements)) {
    for_each(queue, "minimove::swap::elements", elements, SwapElements<Vectors>{x, y, n, batches > 1});
  } else if (takes_cpu_path(variant)) {
    if constexpr (!on_gpu) {
      using Kernel = SwapRuns<T, Vectors>;
      for_each(queue, "minimove::swap::runs", batches * ceil_div(n, Kernel::run), Kernel{x, y, n});
    }
  } else {
    with_lanes(variant, [&](auto lanes) {
      constexpr int width = decltype(lanes)::value;
      using Kernel = SwapTiles<width, T, Vectors>;
      const int64_t tiles = ceil_div(n, Kernel::tile);
      for_each_block<Kernel::threads, width, tuning<width>.swap_strided.resident>(
          queue, "minimove::swap::tiles", batches * tiles, Kernel{x, y, n, static_cast<uint32_t>(tiles)});
    });
  }
}

/// Swaps contiguous bytes in 16-byte words. Returns false if x and y cannot both be aligned.
bool launch_word_swap(const Queue& queue, void* x, void* y, int64_t bytes, Variant variant) {
  const auto head = static_cast<int64_t>(-reinterpret_cast<std::uintptr_t>(x) % 16);
  if ((reinterpret_cast<std::uintptr_t>(y) + head) % 16 != 0 || bytes < head + 16) return false;
  const int64_t words = (bytes - head) / 16;
  const auto aligned = [&](void* start) {
    return Span<Word<16>>(reinterpret_cast<Word<16>*>(static_cast<char*>(start) + head), words);
  };
  with_lanes(variant, [&](auto lanes) {
    constexpr int width = decltype(lanes)::value;
    using Kernel = SwapWords<width>;
    const Kernel kernel{aligned(x), aligned(y), static_cast<int>(head / 4),
                        static_cast<int>((bytes - head) % 16 / 4)};
    for_each_block<Kernel::threads, width, tuning<width>.swap_words.resident>(
        queue, "minimove::swap::words", ceil_div(words, Kernel::tile), kernel);
  });
  return true;
}

}  // namespace

template <class T>
void swap_strided(const char* routine, const Queue& queue, int64_t n, const SwapOperand<T>& x,
                  const SwapOperand<T>& y, int64_t batch_count, Variant variant) {
  if (n <= 0 || batch_count <= 0) return;
  require_storage(routine, "x", x.storage, 1);
  require_storage(routine, "y", y.storage, 1);
  require_variant(routine, variant);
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
  if (share_an_element(n, sizeof(T), x.storage.data(), std::abs(incx), y.storage.data(), std::abs(incy))) {
    throw InvalidValue(routine, "x and y share an element: n = ", n, ", incx = ", x.increment,
                       ", incy = ", y.increment, ", and y starts ", y.storage.data() - x.storage.data(),
                       " elements after x");
  }

  const Region region("minimove::swap");
  if (variant != Variant::baseline && incx == 1 && incy == 1) {
    if (x.stride == n && y.stride == n) n *= std::exchange(batch_count, 1);
    if (batch_count == 1 && !takes_cpu_path(variant) && (!on_gpu || n >= launch_bound_elements) &&
        launch_word_swap(queue, x.storage.data(), y.storage.data(), n * sizeof(T), variant)) {
      return;
    }
  }
  launch_swap<T>(queue, n, StridedVectors<T>{x.storage, first_offset(n, incx), incx, x.stride},
                 StridedVectors<T>{y.storage, first_offset(n, incy), incy, y.stride}, batch_count, variant);
}

template <class T>
void swap_listed(const Queue& queue, int64_t n, const Span<const VectorPointer<T>>& x, int64_t incx,
                 const Span<const VectorPointer<T>>& y, int64_t incy, int64_t batch_count, Variant variant) {
  const char* routine = "swap_batched";
  if (n <= 0 || batch_count <= 0) return;
  require_storage(routine, "x", x, batch_count);
  require_storage(routine, "y", y, batch_count);
  require_variant(routine, variant);
  vector_extent(routine, "incx", n, incx);
  vector_extent(routine, "incy", n, incy);
  simplify_increments(n, incx, incy);
  const Region region("minimove::swap_batched");
  launch_swap<T>(queue, n, ListedVectors<T>{x, first_offset(n, incx), incx},
                 ListedVectors<T>{y, first_offset(n, incy), incy}, batch_count, variant);
}

#define MINIMOVE_INSTANTIATE_SWAP(T)                                                                \
  template void swap_strided<T>(const char*, const Queue&, int64_t, const SwapOperand<T>&,          \
                                const SwapOperand<T>&, int64_t, Variant);                           \
  template void swap_listed<T>(const Queue&, int64_t, const Span<const VectorPointer<T>>&, int64_t, \
                               const Span<const VectorPointer<T>>&, int64_t, int64_t, Variant);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE_SWAP)

}  // namespace minimove::detail
