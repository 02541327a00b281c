#pragma once

#include "minimove/core/tuned/lanes.hpp"

namespace minimove::detail {

/// Threads that work together: a GPU block, or one warp. A kernel is a series of `each` phases. On a GPU
/// every thread runs its own part of a phase; on a host one thread steps through all of them, which is
/// how the GPU algorithms are tested without a GPU.
template <int Threads, int Lanes>
class Group {
  static_assert(Threads % Lanes == 0 && Lanes <= 64);

 public:
  /// One T for each thread, kept from phase to phase: registers on a GPU.
  template <class T>
  struct Private {
    T held[on_gpu ? 1 : Threads];
    KOKKOS_FORCEINLINE_FUNCTION T& operator[](int thread) { return held[on_gpu ? 0 : thread]; }
    KOKKOS_FORCEINLINE_FUNCTION const T& operator[](int thread) const { return held[on_gpu ? 0 : thread]; }
  };

  KOKKOS_FORCEINLINE_FUNCTION explicit Group(int thread = 0, void* shared = nullptr)
      : thread_(thread), shared_(shared) {}

  /// A warp's own shared memory, of the size that its launch asked for.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* shared() const {
    return static_cast<T*>(shared_);
  }

  /// The same group, for one turn of a loop whose unrolled indices would otherwise all be kept in registers.
  KOKKOS_FORCEINLINE_FUNCTION Group afresh() const {
    return Group(static_cast<int>(opaque(thread_) % Threads), shared_);
  }

  /// This thread's warp, for work that every warp of a block does alike.
  KOKKOS_FORCEINLINE_FUNCTION Group<Lanes, Lanes> own_warp() const {
    return Group<Lanes, Lanes>(thread_ % Lanes);
  }

  template <class Phase>
  KOKKOS_FORCEINLINE_FUNCTION void each(const Phase& phase) const {
    if constexpr (on_gpu) {
      phase(thread_);
    } else {
      for (int thread = 0; thread < Threads; ++thread) phase(thread);
    }
  }

  /// Runs `phase` on the first thread alone.
  template <class Phase>
  KOKKOS_FORCEINLINE_FUNCTION void once(const Phase& phase) const {
    if (thread_ == 0) phase();
  }

  /// Each thread's `make(thread)`.
  template <class T, class Make>
  KOKKOS_FORCEINLINE_FUNCTION Private<T> collect(const Make& make) const {
    Private<T> made;
    each([&](int thread) { made[thread] = make(thread); });
    return made;
  }

  /// Each thread gets the value of lane `source(lane)` of its own warp.
  template <class T, class Source>
  KOKKOS_FORCEINLINE_FUNCTION Private<T> exchange(const Private<T>& values, const Source& source) const {
    return collect<T>([&](int thread) {
      const int lane = thread % Lanes;
      return on_gpu ? shuffle(values[thread], source(lane)) : values[thread - lane + source(lane)];
    });
  }

  /// The value of one lane of a warp.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T broadcast(const Private<T>& values, int lane) const {
    static_assert(Threads == Lanes);
    return on_gpu ? read_lane(values[lane], lane) : values[lane];
  }

  /// Combines the values of a warp in a fixed order; every lane gets the result.
  template <class T, class Combine>
  KOKKOS_FORCEINLINE_FUNCTION T reduce(Private<T> values, const Combine& combine) const {
    static_assert(Threads == Lanes);
    if constexpr (on_gpu) {
      return combine_lanes<Lanes>(values[0], thread_, combine);
    } else {
      for (int step = Lanes / 2; step > 0; step /= 2) {
        for (int lane = 0; lane < step; ++lane) values[lane] = combine(values[lane], values[lane + step]);
      }
      return values[0];
    }
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T sum(const Private<T>& values) const {
    return reduce(values, [](T a, T b) { return a + b; });
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T max(const Private<T>& values) const {
    return reduce(values, [](T a, T b) { return a < b ? b : a; });
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T min(const Private<T>& values) const {
    return reduce(values, [](T a, T b) { return b < a ? b : a; });
  }

  /// One bit for each lane of a warp for which `vote(lane)` holds.
  template <class Vote>
  KOKKOS_FORCEINLINE_FUNCTION LaneMask<Lanes> votes(const Vote& vote) const {
    static_assert(Threads == Lanes);
    LaneMask<Lanes> mask = 0;
    each([&](int lane) { mask |= static_cast<LaneMask<Lanes>>(ballot(vote(lane))) << (on_gpu ? 0 : lane); });
    return mask;
  }

  /// Each thread gets the sum of its own value and those of the lower lanes of its warp.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Private<T> running_sum(Private<T> values) const {
    each([&](int thread) {
      if constexpr (on_gpu) {
        values[thread] = sum_up_to_lane<Lanes>(values[thread], thread % Lanes);
      } else if (thread % Lanes > 0) {
        values[thread] += values[thread - 1];
      }
    });
    return values;
  }

 private:
  int thread_;
  void* shared_;
};

template <int Lanes>
using Warp = Group<Lanes, Lanes>;

}  // namespace minimove::detail
