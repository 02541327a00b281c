// What the kernels of the tuned product read x and write y through.
#pragma once

#include "minimove/hyb/tuned/format.hpp"

namespace minimove::detail {

/// x, for the inner loops. Some are compiled apart for a contiguous one.
template <class T, bool Strided = true>
struct Factors {
  static constexpr bool strided = Strided;
  const T* data;
  int64_t stride;
  KOKKOS_FORCEINLINE_FUNCTION const T* at(int64_t column) const {
    return data + (Strided ? column * stride : column);
  }
};

/// Where one pass puts its row sums. The first applies beta, and the others add to its result.
template <class T>
struct Output {
  Coefficient<T> alpha, beta;
  T* y;
  int64_t stride;
  bool transposed, adds;
};

/// An Output whose coefficients have been read.
template <class T>
class Update {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit Update(const Output<T>& output)
      : alpha_(output.alpha.get()),
        beta_(output.adds ? T(1) : output.beta.get()),
        y_(output.y),
        stride_(output.stride),
        // As in rocSPARSE, alpha = 0 hides a NaN in A or x from a transposed product, but not from a plain
        // one.
        ignores_matrix_(alpha_ == T(0) && (output.transposed || output.beta.get() == T(1))) {}

  template <bool Streaming = false>
  KOKKOS_FORCEINLINE_FUNCTION void store(int64_t row, T sum) const {
    T* y = y_ + row * stride_;
    if (beta_ == T(0) && !ignores_matrix_) {
      if constexpr (Streaming) {
        store_streaming(y, alpha_ * sum);
      } else {
        *y = alpha_ * sum;
      }
    } else if (beta_ == T(1)) {
      if (!ignores_matrix_) *y += alpha_ * sum;
    } else {
      const T scaled = beta_ == T(0) ? T(0) : beta_ * *y;
      *y = ignores_matrix_ ? scaled : alpha_ * sum + scaled;
    }
  }

  /// CPU: consecutive rows. The common cases are loops with no branch.
  void store_rows(int64_t first, int count, const T* __restrict__ sums) const {
    const T alpha = alpha_, beta = beta_;
    T* __restrict__ y = y_ + first * stride_;
    if (stride_ != 1 || ignores_matrix_) {
      for (int i = 0; i < count; ++i) store(first + i, sums[i]);
    } else if (beta == T(0)) {
      for (int i = 0; i < count; ++i) y[i] = alpha * sums[i];
    } else if (beta == T(1)) {
      for (int i = 0; i < count; ++i) y[i] += alpha * sums[i];
    } else {
      for (int i = 0; i < count; ++i) y[i] = alpha * sums[i] + beta * y[i];
    }
  }

 private:
  T alpha_, beta_;
  T* y_;
  int64_t stride_;
  bool ignores_matrix_;
};

/// The sums of the parts of long rows, and how many of each row's have come.
template <class T>
struct PartSums {
  T* sums;
  uint32_t* arrivals;

  /// The part that comes last adds them all, in a fixed order, so a long row needs no second launch.
  template <int Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void join(const Warp<Lanes>& warp, int64_t task, Part part, T sum, int64_t row,
                                        const Output<T>& output) const {
    const int64_t first = task - part.index;
    const bool is_last = warp.votes([&](int lane) {
      if (lane != 0) return false;
      publish(sums + task, sum);
      return arrive(arrivals + first) + 1 == static_cast<uint32_t>(part.count);
    }) != 0;
    if (!is_last) return;
    see_arrivals();
    warp_barrier();
    const T total = warp.sum(warp.template collect<T>([&](int lane) {
      T own = 0;
      for (int i = lane; i < part.count; i += Lanes) own += load_published(sums + first + i);
      return own;
    }));
    warp.once([&] {
      publish(arrivals + first, 0U);
      Update<T>(output).store(row, total);
    });
  }
};

/// The arguments of a pass over slices.
template <class T>
struct SlicePass {
  const int64_t* first_slots;
  const Diagonal* diagonals;
  const T* values;
  int64_t rows;
  Factors<T> x;
  Output<T> output;
};

/// The same for even rows.
template <class T>
struct EvenPass {
  const int32_t* columns;
  const T* values;
  int64_t rows;
  int slots, sharer_bits;
  Factors<T> x;
  Output<T> output;
};

/// The same for a panel's tasks.
template <class T>
struct TaskPass {
  const Task* tasks;
  const unsigned char* indices;
  const T* values;
  int32_t last_column;
  Factors<T> x;
  Output<T> output;
  PartSums<T> parts;
};

}  // namespace minimove::detail
