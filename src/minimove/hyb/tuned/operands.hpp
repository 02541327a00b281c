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
  int64_t step = 0;  ///< To the next vector.

  KOKKOS_FORCEINLINE_FUNCTION const T* at(int64_t column) const {
    return data + (Strided ? column * stride : column);
  }
  KOKKOS_FORCEINLINE_FUNCTION Factors of_vector(int64_t v) const { return {data + v * step, stride, step}; }
};

/// Where one pass puts its row sums. The first applies beta, and the others add to its result.
template <class T>
struct Output {
  Coefficient<T> alpha, beta;
  T* y;
  int64_t stride;
  bool transposed, adds;
  int64_t step = 0;  ///< To the next vector.

  KOKKOS_FORCEINLINE_FUNCTION Output of_vector(int64_t v) const {
    return {alpha, beta, y + v * step, stride, transposed, adds, step};
  }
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
    store_at<Streaming>(y_ + row * stride_, sum);
  }

  /// Whether an element of y becomes alpha() times its sum.
  KOKKOS_FORCEINLINE_FUNCTION bool overwrites() const { return beta_ == T(0) && !ignores_matrix_; }
  KOKKOS_FORCEINLINE_FUNCTION T alpha() const { return alpha_; }

  template <bool Streaming = false>
  KOKKOS_FORCEINLINE_FUNCTION void store_at(T* y, T sum) const {
    if (overwrites()) {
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

  /// CPU: consecutive rows.
  void store_rows(int64_t first, int count, const T* sums) const {
    if (stride_ == 1) return store_run(y_ + first, count, sums);
    for (int i = 0; i < count; ++i) store(first + i, sums[i]);
  }

  /// CPU: neighbouring elements. The common cases are loops with no branch.
  void store_run(T* __restrict__ y, int count, const T* __restrict__ sums) const {
    const T alpha = alpha_, beta = beta_;
    if (ignores_matrix_) {
      for (int i = 0; i < count; ++i) store_at(y + i, sums[i]);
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

  /// The part that comes last adds them all, in a fixed order, so a long row needs no second launch. `own`
  /// has this part's sum for each vector.
  template <int Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void join(const Warp<Lanes>& warp, Part part, const T* own, int vectors,
                                        int64_t row, const Output<T>& output) const {
    T* of_row = sums + int64_t{part.first} * vectors;
    warp.each([&](int lane) {
      for (int v = lane; v < vectors; v += Lanes) publish(of_row + v * part.count + part.index, own[v]);
    });
    warp_barrier();
    const auto is_last = [&](int lane) {
      return lane == 0 && arrive(arrivals + part.first) + 1 == static_cast<uint32_t>(part.count);
    };
    if (warp.votes(is_last) == 0) return;
    see_arrivals();
    warp_barrier();
    warp.once([&] { publish(arrivals + part.first, 0U); });
    MINIMOVE_NO_UNROLL
    for (int v = 0; v < vectors; ++v) {
      const T total = warp.sum(warp.template collect<T>([&](int lane) {
        T sum = 0;
        for (int i = lane; i < part.count; i += Lanes) sum += load_published(of_row + v * part.count + i);
        return sum;
      }));
      warp.once([&] { Update<T>(output.of_vector(v)).store(row, total); });
    }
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
  const int32_t* row_order;  ///< For clusters, whose sums go straight to y if x lies row by row.

  KOKKOS_FORCEINLINE_FUNCTION int64_t row_of(const Task& task, int k) const {
    return row_order == nullptr ? task.row + k : load_constant(row_order + task.row + k);
  }

  /// For a task that is a part of a row, with its sum for each vector.
  template <int Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void join(const Warp<Lanes>& warp, const Task& task, const T* sums,
                                        int vectors) const {
    parts.join(warp, *reinterpret_cast<const Part*>(indices + task.first_byte()), sums, vectors,
               row_of(task, 0), output);
  }
};

/// What every pass of one call has in common.
template <class T>
struct Passes {
  Passes(const Queue& queue, const PlanData<T>& data, const Scratch& scratch, const Product<T>& p)
      : plan(data),
        memory(scratch ? scratch.take(queue) : nullptr),
        x{p.x.data(), stride_of(p.x), p.x_step},
        y{p.alpha, p.beta, p.y.data(), stride_of(p.y), plan.op != Operation::none, false, p.y_step} {}

  template <class U = T>
  U* scratch_at(int64_t offset) const {
    return reinterpret_cast<U*>(static_cast<char*>(memory.get()) + offset);
  }

  int64_t slice_count() const { return static_cast<int64_t>(plan.diagonals.first_slots.extent(0)) - 1; }
  SlicePass<T> slices() const {
    const Slices<T>& own = plan.diagonals;
    return {own.first_slots.data(), own.diagonals.data(), own.stored.values.data(), plan.rows, x, y};
  }
  EvenPass<T> even_rows() const {
    const EvenRows<T>& own = plan.even;
    return {own.columns.data(), own.stored.values.data(), plan.rows, own.slots, own.sharer_bits, x, y};
  }
  TaskPass<T> tasks(const Panel<T>& panel) const {
    Output<T> output = y;
    output.adds = panel.adds;
    return {
        panel.tasks.data(),
        panel.indices.data(),
        panel.stored.values.data(),
        static_cast<int32_t>((panel.hot ? static_cast<int64_t>(plan.hot_columns.extent(0)) : plan.cols) - 1),
        x,
        output,
        {scratch_at(plan.scratch.part_sums), scratch_at<uint32_t>(plan.scratch.arrivals)},
        plan.row_order.data()};
  }

  const PlanData<T>& plan;
  std::shared_ptr<void> memory;
  Factors<T> x;
  Output<T> y;
};

/// 16-byte values need twice the registers.
template <class T>
constexpr int registers(int for_8_bytes) {
  return smaller(tuning::ample_registers, sizeof(T) == 16 ? 2 * for_8_bytes : for_8_bytes);
}

}  // namespace minimove::detail
