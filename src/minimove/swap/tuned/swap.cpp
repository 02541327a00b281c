#include <utility>

#include "minimove/swap/tuned/kernels.hpp"

namespace minimove::detail {
namespace {

/// Swaps contiguous bytes in 16-byte words. Returns false if x and y cannot both be aligned.
bool swap_words(const Queue& queue, void* x, void* y, int64_t bytes, const Method& method) {
  const auto head = static_cast<int64_t>(-reinterpret_cast<std::uintptr_t>(x) % 16);
  if ((reinterpret_cast<std::uintptr_t>(y) + head) % 16 != 0 || bytes < head + 16) return false;
  const int64_t words = (bytes - head) / 16;
  const auto aligned = [&](void* start) {
    return Span<Word<16>>(reinterpret_cast<Word<16>*>(static_cast<char*>(start) + head), words);
  };
  const LaunchShape& shape = method.shapes.swap_words;
  with_lanes(method, [&](auto lanes) {
    with_count<1, 2, 4>(shape.items, [&](auto items) {
      constexpr int width = decltype(lanes)::value, count = decltype(items)::value;
      using Kernel = SwapWords<width, count>;
      const Kernel kernel{
          aligned(x), aligned(y), static_cast<int>(head / 4), static_cast<int>((bytes - head) % 16 / 4),
          on_hip && 2 * bytes > cache_share(method, queue.exec(), method.thresholds.swap_streaming_share)};
      for_each_warp<width, (count > 2 ? tuning::some_registers : tuning::few_registers)>(
          queue, "minimove::swap::words", ceil_div(words, Kernel::tile), kernel, {shape.threads});
    });
  });
  return true;
}

template <class T, class Vectors>
void swap_tiles(const Queue& queue, int64_t n, int64_t batches, const Vectors& x, const Vectors& y,
                const Method& method) {
  const LaunchShape& shape = method.shapes.swap_strided;
  with_lanes(method, [&](auto lanes) {
    with_count<1, 4>(shape.items, [&](auto items) {
      constexpr int width = decltype(lanes)::value;
      constexpr int count = larger<int>(tuning::least_swap_bytes / sizeof(T), decltype(items)::value);
      using Kernel = SwapTiles<width, count, T, Vectors>;
      const int64_t tiles = ceil_div(n, Kernel::tile);
      for_each_warp<width, (count > 2 ? tuning::some_registers : tuning::few_registers)>(
          queue, "minimove::swap::tiles", batches * tiles, Kernel{x, y, n, tiles}, {shape.threads});
    });
  });
}

}  // namespace

template <class T, template <class> class Vectors>
bool swap_tuned(const Queue& queue, int64_t n, int64_t batches, const Vectors<T>& x, const Vectors<T>& y,
                const Method& method) {
  if (n * batches < method.thresholds.swap_elements) return false;
  if constexpr (std::is_same_v<Vectors<T>, StridedVectors<T>>) {
    if (x.increment == 1 && y.increment == 1) {
      if (x.stride == n && y.stride == n) n *= std::exchange(batches, 1);
      if (batches == 1 && method.processor == Processor::gpu &&
          swap_words(queue, x.values.data(), y.values.data(), n * sizeof(T), method)) {
        return true;
      }
    }
  }
  if (n < method.thresholds.swap_length) return false;
  if (method.processor == Processor::gpu) {
    swap_tiles<T>(queue, n, batches, x, y, method);
  } else if constexpr (!on_gpu) {
    using Kernel = SwapRuns<T, Vectors<T>>;
    for_each(queue, "minimove::swap::runs", batches * ceil_div(n, Kernel::run),
             Kernel{x, y, n, method.thresholds.prefetch_bytes});
  }
  return true;
}

#define MINIMOVE_INSTANTIATE(T)                                                                              \
  template bool swap_tuned(const Queue&, int64_t, int64_t, const StridedVectors<T>&,                         \
                           const StridedVectors<T>&, const Method&);                                         \
  template bool swap_tuned(const Queue&, int64_t, int64_t, const ListedVectors<T>&, const ListedVectors<T>&, \
                           const Method&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
