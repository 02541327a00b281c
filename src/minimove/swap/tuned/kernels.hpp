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
template <int Threads, int PerThread, class T, class X, class Y>
KOKKOS_FORCEINLINE_FUNCTION void swap_interleaved(int64_t first, int64_t n, const X& x, const Y& y) {
  T from_x[PerThread] = {};
  T from_y[PerThread] = {};
  MINIMOVE_UNROLL
  for (int k = 0; k < PerThread; ++k) {
    const int64_t i = first + int64_t{k} * Threads;
    if (i >= n) break;
    from_x[k] = x(i);
    from_y[k] = y(i);
  }
  MINIMOVE_UNROLL
  for (int k = 0; k < PerThread; ++k) {
    const int64_t i = first + int64_t{k} * Threads;
    if (i >= n) break;
    x(i) = from_y[k];
    y(i) = from_x[k];
  }
}

/// GPU, any increments: a block swaps one tile of one pair.
template <int Lanes, int Threads, int PerThread, class T, class Vectors>
struct SwapTiles {
  static constexpr int tile = Threads * PerThread;
  Vectors x, y;
  int64_t n;
  uint32_t tiles_per_pair;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group<Threads, Lanes>& block, int64_t index) const {
    const int64_t batch = index < tiles_per_pair ? 0 : static_cast<uint32_t>(index) / tiles_per_pair;
    const int64_t first = (index - batch * tiles_per_pair) * tile;
    block.each([&](int thread) {
      if constexpr (PerThread == 1) {
        if (first + thread < n) exchange_past_l1(x(batch, first + thread), y(batch, first + thread));
      } else {
        swap_interleaved<Threads, PerThread, T>(
            first + thread, n, [&](int64_t i) -> T& { return x(batch, i); },
            [&](int64_t i) -> T& { return y(batch, i); });
      }
    });
  }
};

/// GPU, contiguous and equally aligned: 16 bytes an access, whatever the type.
/// The first block also swaps the few 4-byte words before and after the aligned part.
template <int Lanes, int Threads, int PerThread>
struct SwapWords {
  static constexpr int tile = Threads * PerThread;
  Span<Word<16>> x, y;
  int head, tail;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group<Threads, Lanes>& block, int64_t index) const {
    const auto words = static_cast<int64_t>(x.extent(0));
    block.each([&](int thread) {
      swap_interleaved<Threads, PerThread, Word<16>>(index * tile + thread, words, x, y);
      if (index == 0 && thread < head + tail) {
        const int64_t edge = thread < head ? -1 - thread : 4 * words + thread - head;
        exchange(reinterpret_cast<Word<4>*>(x.data())[edge], reinterpret_cast<Word<4>*>(y.data())[edge]);
      }
    });
  }
};

/// CPU: a thread swaps a run of one pair, in a loop that the compiler can vectorise.
template <class T, class Vectors>
struct SwapRuns {
  static constexpr int64_t run = tuning::cpu_swap_run;
  Vectors x, y;
  int64_t n;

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

  static void swap_bytes(unsigned char* __restrict__ a, unsigned char* __restrict__ b, int64_t bytes) {
    for (int64_t i = 0; i < bytes; ++i) exchange(a[i], b[i]);
  }
};

}  // namespace minimove::detail
