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
  /// Whether this call partitions, as decided on the device. Null where the size alone rules that out.
  int* partitioned;

  KOKKOS_FORCEINLINE_FUNCTION bool partitions() const { return partitioned != nullptr && *partitioned != 0; }

  using Place = std::make_unsigned_t<I>;
  /// Where an entry of p points in q. For one out of range, on either side, that is n or more.
  KOKKOS_FORCEINLINE_FUNCTION Place place_of(I entry) const { return static_cast<Place>(entry) - base; }
};

/// The start of a workspace, where the choice is kept, and a GPU's count of its steps. It begins as zeros.
inline constexpr int64_t choice_bytes = 256;

/// Looks at a few stretches of p, and says to partition if enough of them would miss the cache when
/// scattered.
template <class I>
class Choice {
  static constexpr int samples = tuning::choice_samples;
  static constexpr int stretch = tuning::choice_stretch;

 public:
  /// Writes that stay this near each other stay in cache.
  static int64_t window_for(const Exec& exec, int64_t n, const Method& method) {
    const int64_t bytes = cache_share(method, exec, method.thresholds.locality_share);
    return smaller(bytes / static_cast<int64_t>(sizeof(I)), n / tuning::choice_windows);
  }

  KOKKOS_FORCEINLINE_FUNCTION Choice(const Inversion<I>& call, int64_t window)
      : p_(call.p.data()), n_(call.n), window_(window) {}

  struct Shared {
    uint32_t
        far[samples];  ///< 1 if the next write is far; then 2 more for each thread that finds a near one.
  };

  /// A block's answer, which is the same for every block. A write is local if the next one is near, or else
  /// if one soon after it lands on the same cache line. Most local permutations need only the first test.
  template <int Threads, int Lanes>
  KOKKOS_FORCEINLINE_FUNCTION bool partitions(const Group<Threads, Lanes>& block, Shared& shared) const {
    block.each([&](int thread) {
      if (thread < samples)
        shared.far[thread] = distance(sample(thread)[0], sample(thread)[1]) >= window_ ? 1 : 0;
    });
    if (!enough_are_far(block, shared)) return false;
    block_barrier();
    constexpr int sharers = Threads / samples;
    block.each([&](int thread) {
      const I* at = sample(thread / sharers);
      int near = 0;
      MINIMOVE_UNROLL
      for (int k = 0; k < stretch; k += sharers)
        near |= distance(at[1 + k + thread % sharers], at[0]) < tuning::choice_line_entries ? 1 : 0;
      if (near != 0) shared_fetch_add(&shared.far[thread / sharers], 2);
    });
    return enough_are_far(block, shared);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int64_t distance(uint64_t a, uint64_t b) {
    return static_cast<int64_t>(a < b ? b - a : a - b);
  }

  /// The golden ratio spreads the samples without falling in step with a periodic p.
  KOKKOS_FORCEINLINE_FUNCTION const I* sample(int index) const {
    const auto fraction = static_cast<uint32_t>(index + 1) * 2654435769U;
    return p_ + (static_cast<uint64_t>(n_ - stretch - 1) * fraction >> 32);
  }

  template <int Threads, int Lanes>
  KOKKOS_FORCEINLINE_FUNCTION static bool enough_are_far(const Group<Threads, Lanes>& block,
                                                         const Shared& shared) {
    block_barrier();
    const Warp<Lanes> warp = block.own_warp();
    int far = 0;
    for (int first = 0; first < samples; first += Lanes)
      far += count_ones(warp.votes([&](int lane) { return shared.far[first + lane] == 1; }));
    return far >= tuning::choice_misses;
  }

  const I* p_;
  int64_t n_;
  int64_t window_;
};

int64_t gpu_inversion_bytes(int64_t n);
int64_t cpu_inversion_bytes(int64_t n);

/// `scratch` follows the choice in the workspace, and is used only if call.partitioned is set.
template <class I>
void invert_gpu(const Queue& queue, const Inversion<I>& call, char* scratch, const Method& method);
template <class I>
void invert_cpu(const Queue& queue, const Inversion<I>& call, char* scratch, const Method& method);

}  // namespace minimove::detail
