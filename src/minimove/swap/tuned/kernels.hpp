#pragma once

#include "minimove/core/tuned/blocks.hpp"
#include "minimove/swap/tiers.hpp"

namespace minimove::detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void exchange(T& a, T& b) {
  const T held = a;
  a = b;
  b = held;
}

/// Each thread loads all of its elements before it stores any, to keep several accesses in flight.
template <int Lanes, int PerThread, class T, bool Streaming = false, class X, class Y>
KOKKOS_FORCEINLINE_FUNCTION void swap_interleaved(int64_t first, int64_t n, const X& x, const Y& y) {
  T from_x[PerThread] = {};
  T from_y[PerThread] = {};
  MINIMOVE_UNROLL
  for (int k = 0; k < PerThread; ++k) {
    const int64_t i = first + int64_t{k} * Lanes;
    if (i >= n) break;
    from_x[k] = Streaming ? load_streaming(&x(i)) : x(i);
    from_y[k] = Streaming ? load_streaming(&y(i)) : y(i);
  }
  MINIMOVE_UNROLL
  for (int k = 0; k < PerThread; ++k) {
    const int64_t i = first + int64_t{k} * Lanes;
    if (i >= n) break;
    if constexpr (Streaming) {
      store_streaming(&x(i), from_y[k]);
      store_streaming(&y(i), from_x[k]);
    } else {
      x(i) = from_y[k];
      y(i) = from_x[k];
    }
  }
}

/// GPU, any increments: a warp swaps one tile of one pair.
template <int Lanes, int PerThread, class T, class Vectors>
struct SwapTiles {
  static constexpr int tile = Lanes * PerThread;
  Vectors x, y;
  int64_t n;
  int64_t tiles_per_pair;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    const int64_t batch = index < tiles_per_pair ? 0 : index / tiles_per_pair;
    const int64_t first = (index - batch * tiles_per_pair) * tile;
    warp.each([&](int lane) {
      if constexpr (PerThread == 1) {
        if (first + lane < n) exchange_past_l1(x(batch, first + lane), y(batch, first + lane));
      } else {
        swap_interleaved<Lanes, PerThread, T>(
            first + lane, n, [&](int64_t i) -> T& { return x(batch, i); },
            [&](int64_t i) -> T& { return y(batch, i); });
      }
    });
  }
};

/// GPU, contiguous and equally aligned: 16 bytes an access, whatever the type.
/// The first warp also swaps the few 4-byte words before and after the aligned part.
template <int Lanes, int PerThread>
struct SwapWords {
  static constexpr int tile = Lanes * PerThread;
  Span<Word<16>> x, y;
  int head, tail;
  bool streams;  ///< Past an AMD GPU's caches.

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    const auto words = static_cast<int64_t>(x.extent(0));
    warp.each([&](int lane) {
      if (on_hip && streams) {
        swap_interleaved<Lanes, PerThread, Word<16>, true>(index * tile + lane, words, x, y);
      } else {
        swap_interleaved<Lanes, PerThread, Word<16>>(index * tile + lane, words, x, y);
      }
      if (index == 0 && lane < head + tail) {
        const int64_t edge = lane < head ? -1 - lane : 4 * words + lane - head;
        exchange(reinterpret_cast<Word<4>*>(x.data())[edge], reinterpret_cast<Word<4>*>(y.data())[edge]);
      }
    });
  }
};

/// CPU: a thread swaps a run of one pair, a cache line at a time where it is contiguous.
template <class T, class Vectors>
struct SwapRuns {
  static constexpr int64_t run = tuning::cpu_swap_run;
  Vectors x, y;
  int64_t n, ahead;

  void operator()(int64_t index) const {
    const int64_t batch = index / ceil_div(n, run);
    const int64_t first = index % ceil_div(n, run) * run;
    const int64_t count = smaller(run, n - first);
    T* a = &x(batch, first);
    T* b = &y(batch, first);
    const int64_t step_a = x.increment;
    const int64_t step_b = y.increment;
    if (step_a == 1 && step_b == 1) {
      swap_bytes(reinterpret_cast<unsigned char*>(a), reinterpret_cast<unsigned char*>(b), count * sizeof(T));
    } else {
      for (int64_t i = 0; i < count; ++i) exchange(a[i * step_a], b[i * step_b]);
    }
  }

  void swap_bytes(unsigned char* __restrict__ a, unsigned char* __restrict__ b, int64_t bytes) const {
    constexpr int line = 64;
    const int64_t distance = ahead;
    int64_t i = 0;
    for (; i + line <= bytes; i += line) {
      prefetch(a + i + distance);
      prefetch(b + i + distance);
      unsigned char from_a[line], from_b[line];
      std::memcpy(from_a, a + i, line);
      std::memcpy(from_b, b + i, line);
      std::memcpy(a + i, from_b, line);
      std::memcpy(b + i, from_a, line);
    }
    for (; i < bytes; ++i) exchange(a[i], b[i]);
  }
};

}  // namespace minimove::detail
