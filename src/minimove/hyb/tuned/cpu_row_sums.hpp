// One row's sums for several vectors, in a CPU's registers.
#pragma once

#include "minimove/hyb/tuned/cpu_sums.hpp"

namespace minimove::detail {

template <class Use, int... K>
__attribute__((always_inline)) inline void for_each_of(std::integer_sequence<int, K...>, const Use& use) {
  (use(K), ...);
}

/// Calls use(0) to use(Count - 1), unrolled, so that an array of sums stays in registers.
template <int Count, class Use>
__attribute__((always_inline)) inline void unrolled(const Use& use) {
  for_each_of(std::make_integer_sequence<int, Count>(), use);
}

/// Some vectors of x and y, as `Parts` registers that each hold `Width` neighbours. If they have more room
/// than there are vectors, the last ones overlap.
template <class T, int Width, int Parts>
class VectorGroup {
  using Vector = typename CpuVector<T, Width>::Type;

 public:
  struct Sums {
    Vector at[Parts] = {};
  };
  /// How many rows' sums fill 8 registers. They go side by side, so that no addition waits for the last.
  static constexpr int side = larger(1, (std::is_floating_point_v<T> ? 8 : 4) / Parts);

  /// A whole line of y may be `streamed` past the caches, which spares reading it first.
  VectorGroup(const Factors<T>& x, const Output<T>& y, int count, bool streamed)
      : x_(x),
        y_(y),
        update_(y),
        count_(count),
        streams_(streamed && count * sizeof(T) == 64 && update_.overwrites()) {
    unrolled<Parts>([&](int p) {
      x_parts_[p] = x.data + first_of(p) * x.step;
      y_parts_[p] = first_of(p) * y.step;
    });
  }

  __attribute__((always_inline)) void add(Sums& sums, T value, int64_t column) const {
    unrolled<Parts>([&](int p) __attribute__((always_inline)) {
      Vector factors;
      std::memcpy(static_cast<void*>(&factors), x_parts_[p] + column * x_.stride, sizeof factors);
      sums.at[p] += value * factors;
    });
  }

  __attribute__((always_inline)) static void add(Sums& sums, const Sums& more) {
    unrolled<Parts>([&](int p) __attribute__((always_inline)) { sums.at[p] += more.at[p]; });
  }

  __attribute__((always_inline)) void store(const Sums& sums, int64_t row) const {
    T* y = y_.y + row * y_.stride;
    if (!update_.overwrites()) {
      T each[Width * Parts];
      copy(sums, each);
      return update_each(update_, y, y_.step, count_, each);
    }
    Vector scaled[Parts];
    unrolled<Parts>([&](int p) __attribute__((always_inline)) { scaled[p] = update_.alpha() * sums.at[p]; });
    if constexpr (sizeof scaled == 64) {
      if (streams_) return stream_line(y, scaled);
    }
    unrolled<Parts>([&](int p) __attribute__((always_inline)) {
      const Vector own = scaled[p];
      std::memcpy(static_cast<void*>(y + y_parts_[p]), &own, sizeof own);
    });
  }

  /// To one element for each vector.
  __attribute__((always_inline)) void copy(const Sums& sums, T* each) const {
    unrolled<Parts>([&](int p) __attribute__((always_inline)) {
      const Vector own = sums.at[p];
      std::memcpy(static_cast<void*>(each + first_of(p)), &own, sizeof own);
    });
  }

  /// A row of x may straddle two lines.
  __attribute__((always_inline)) void prefetch_x(int64_t column) const {
    const auto last_of = [&](int p) { return x_parts_[p] + column * x_.stride + (Width - 1); };
    prefetch_far(x_parts_[0] + column * x_.stride);
    unrolled<Parts - 1>([&](int p) __attribute__((always_inline)) { prefetch_far(last_of(p + 1)); });
    if (Parts == 1 && x_.stride % Width != 0) prefetch_far(last_of(0));
  }

  __attribute__((always_inline)) void prefetch_x(int64_t column, int64_t columns) const {
    prefetch(x_.at(column), x_.stride, x_.step, columns);
  }
  __attribute__((always_inline)) void prefetch_y(int64_t row, int64_t rows) const {
    if (!streams_) prefetch(y_.y + row * y_.stride, y_.stride, y_.step, rows);
  }

 private:
  int first_of(int part) const { return smaller(part * Width, count_ - Width); }

  __attribute__((always_inline)) void prefetch(const T* first, int64_t stride, int64_t step,
                                               int64_t rows) const {
    constexpr int64_t line = 64 / sizeof(T);
    for (int v = 0; v < count_; v += step == 1 ? line : 1) {
      for (int64_t i = 0; i < rows * stride; i += larger(line, stride)) prefetch_far(first + v * step + i);
    }
  }

  __attribute__((noinline)) static void update_each(Update<T> update, T* y, int64_t step, int count,
                                                    const T* sums) {
    if (step == 1) return update.store_run(y, count, sums);
    for (int v = 0; v < count; ++v) update.store_at(y + v * step, sums[v]);
  }

  Factors<T> x_;
  Output<T> y_;
  Update<T> update_;
  int count_;
  bool streams_;
  const T* x_parts_[Parts];
  int64_t y_parts_[Parts];
};

}  // namespace minimove::detail
