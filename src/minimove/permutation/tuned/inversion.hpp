// What the inversion's paths share: their arguments, and the choice between scattering and partitioning.
#pragma once

#include "minimove/core/tuned/blocks.hpp"
#include "minimove/permutation/tiers.hpp"

namespace minimove::detail {

template <class I>
struct Inversion {
  Span<const I> p;
  Span<I> q;
  int64_t n;
  int base;
  /// Whether this call partitions. It is decided on the device, so every path is launched and all but
  /// one return at once. Null where the size alone rules partitioning out.
  int* partitioned;

  KOKKOS_FORCEINLINE_FUNCTION bool partitions() const { return partitioned != nullptr && *partitioned != 0; }
};

/// The start of a workspace, where the choice is kept.
inline constexpr int64_t choice_bytes = 256;

/// Looks at a few stretches of p, and partitions if enough of them would miss the cache when scattered.
/// It also clears the partition passes' cursors.
template <int Lanes, class I>
struct ChoosePath {
  static constexpr int threads = tuning::choice_threads;
  static constexpr int samples = tuning::choice_samples;
  static constexpr int stretch = tuning::choice_stretch;
  static constexpr int threads_per_sample = threads / samples;
  struct Shared {
    uint32_t local[samples];
    uint32_t misses;
  };

  Inversion<I> call;
  int64_t window;  ///< Writes that stay this near each other stay in cache.
  Span<uint32_t> cursors;

  KOKKOS_INLINE_FUNCTION static int64_t distance(int64_t a, int64_t b) { return a < b ? b - a : a - b; }

  /// A write is local if the next one is near, or if one soon after it lands on the same cache line.
  KOKKOS_INLINE_FUNCTION bool sees_locality(int thread) const {
    // The golden ratio spreads the samples without falling in step with a periodic p.
    const auto fraction = static_cast<uint32_t>(thread / threads_per_sample + 1) * 2654435769U;
    const auto at = static_cast<int64_t>(static_cast<uint64_t>(call.n - stretch - 1) * fraction >> 32);
    const int64_t target = call.p(at);
    int near = distance(call.p(at + 1), target) < window ? 1 : 0;
    MINIMOVE_UNROLL
    for (int k = 0; k < stretch; k += threads_per_sample) {
      near |= distance(call.p(at + 1 + k + thread % threads_per_sample), target) < tuning::choice_line_entries
                  ? 1
                  : 0;
    }
    return near != 0;
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Group<threads, Lanes>& block, int64_t index) const {
    if (index > 0) {
      block.each([&](int thread) {
        const auto cursor = static_cast<size_t>((index - 1) * threads + thread);
        if (cursor < cursors.extent(0)) cursors(cursor) = 0;
      });
      return;
    }
    with_shared<Shared>([&](Shared& shared) {
      block.each([&](int thread) {
        if (thread < samples) shared.local[thread] = 0;
      });
      block.once([&] { shared.misses = 0; });
      block_barrier();
      block.each([&](int thread) {
        if (sees_locality(thread)) shared_fetch_add(&shared.local[thread / threads_per_sample], 1);
      });
      block_barrier();
      block.each([&](int thread) {
        if (thread < samples && shared.local[thread] == 0) shared_fetch_add(&shared.misses, 1);
      });
      block_barrier();
      block.once([&] { *call.partitioned = shared.misses >= tuning::choice_misses ? 1 : 0; });
    });
  }
};

template <int Lanes, class I>
void choose_path(const Queue& queue, const Inversion<I>& call, const Method& method,
                 const Span<uint32_t>& cursors) {
  const int64_t window_bytes = cache_share(method, queue.exec(), method.thresholds.locality_share);
  using Kernel = ChoosePath<Lanes, I>;
  const int64_t window =
      smaller(window_bytes / static_cast<int64_t>(sizeof(I)), call.n / tuning::choice_windows);
  for_each_block<Kernel::threads, Lanes>(queue, "minimove::inverse_permutation::choose",
                                         1 + ceil_div(cursors.extent(0), Kernel::threads),
                                         Kernel{call, window, cursors});
}

int64_t gpu_inversion_bytes(int64_t n);
int64_t cpu_inversion_bytes(int64_t n);

/// `scratch` follows the choice in the workspace, and is used only if call.partitioned is set.
template <class I>
void invert_gpu(const Queue& queue, const Inversion<I>& call, char* scratch, const Method& method);
template <class I>
void invert_cpu(const Queue& queue, const Inversion<I>& call, char* scratch, const Method& method);

}  // namespace minimove::detail
