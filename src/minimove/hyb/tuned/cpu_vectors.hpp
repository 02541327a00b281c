// The kernels of the tuned product of several vectors on a CPU.
#pragma once

#include <bitset>

#include "minimove/hyb/tuned/cpu_row_sums.hpp"

namespace minimove::detail {

/// A slice or a task, and some of the vectors.
template <class T>
struct Share {
  int64_t index;
  int first, count;
  T* part_sums;
};

#if defined(__x86_64__)
// These products are bound by arithmetic too, so they take the widest registers that the processor has.

template <int Width, int Parts, class Kernel, class T>
__attribute__((target("avx2,fma"))) void sum_by_avx2(const Kernel& kernel, const Share<T>& share) {
  kernel.template sum<Width, Parts>(share);
}

template <int Width, class Kernel, class T>
__attribute__((target("avx512f,fma"))) void sum_by_avx512(const Kernel& kernel, const Share<T>& share) {
  kernel.template sum<Width, 1>(share);
}
#endif

/// Has room for `Count` vectors, of which at most `Width` share a register.
template <int Count, int Width, class Kernel, class T>
void sum_in_registers(const Kernel& kernel, const Share<T>& share) {
#if defined(__x86_64__)
  if constexpr (2 * Width * sizeof(T) == 64) {
    if (share.count == Count && __builtin_cpu_supports("avx512f")) return sum_by_avx512<Count>(kernel, share);
  }
  sum_by_avx2<Width, Count / Width>(kernel, share);
#else
  constexpr int narrow = smaller<int>(Width, 16 / sizeof(T));
  kernel.template sum<narrow, Count / narrow>(share);
#endif
}

/// Has a kernel sum one slice or task for all of its vectors, each in a register of its own.
template <class T, class Kernel>
void sum_apart(const Kernel& kernel, int64_t index, T* part_sums) {
  constexpr int most = tuning::cpu_vectors_apart;
  static_assert(most <= 4, "each count has its own code");
  for (int first = 0; first < kernel.vectors; first += most) {
    const Share<T> share{index, first, smaller(most, kernel.vectors - first), part_sums + first};
    with_count<1, 2, 3, 4>(share.count,
                           [&](auto count) { sum_in_registers<decltype(count)::value, 1>(kernel, share); });
  }
}

/// The same for vectors that lie row by row. Real ones go a cache line at a time, in the two halves of the
/// least room that holds them.
template <class T, class Kernel>
void sum_neighbours(const Kernel& kernel, int64_t index, T* part_sums) {
  if constexpr (std::is_floating_point_v<T>) {
    constexpr int line = 64 / sizeof(T);
    for (int first = 0; first < kernel.vectors; first += line) {
      const Share<T> share{index, first, smaller(line, kernel.vectors - first), part_sums + first};
      with_count<1, 2, 4, 8, 16>(share.count, [&](auto count) {
        constexpr int room = smaller(line, decltype(count)::value);
        sum_in_registers<room, (room > 2 ? room / 2 : room)>(kernel, share);
      });
    }
  } else {
    sum_apart(kernel, index, part_sums);
  }
}

/// What these kernels take besides the arguments of their pass.
template <class Pass>
struct CpuVectorPass : Pass {
  int vectors;
  int64_t ahead;
  bool streamed;
};

template <class T>
struct CpuSlicesByRows : CpuVectorPass<SlicePass<T>> {
  template <int Width, int Parts>
  __attribute__((always_inline)) void sum(const Share<T>& share) const {
    using Group = VectorGroup<T, Width, Parts>;
    const Group group(this->x.of_vector(share.first), this->output.of_vector(share.first), share.count,
                      this->streamed);
    const int64_t begin = this->first_slots[share.index], end = this->first_slots[share.index + 1];
    const int64_t first = share.index * cpu_lanes;
    const auto rows = static_cast<int>(smaller<int64_t>(cpu_lanes, this->rows - first));
    // Neighbouring diagonals share their rows of x.
    for (int64_t slot = begin, last = INT32_MIN; slot < end; ++slot) {
      const int64_t column = this->diagonals[slot].first_column;
      if (column - std::exchange(last, column) > cpu_lanes / 2)
        group.prefetch_x(column + tuning::cpu_slice_rows_ahead, cpu_lanes);
    }
    group.prefetch_y(first + tuning::cpu_slice_rows_ahead, cpu_lanes);
    for (int lane = 0; lane < rows; lane += Group::side) {
      typename Group::Sums sums[Group::side];
      for (int64_t slot = begin; slot < end; ++slot) {
        const Diagonal diagonal = this->diagonals[slot];
        const T* values = this->values + slot * cpu_lanes + lane;
        prefetch_far(reinterpret_cast<const char*>(values) + this->ahead);
        const auto add = [&](int k) __attribute__((always_inline)) {
          group.add(sums[k], values[k], int64_t{diagonal.first_column} + lane + k);
        };
        if (diagonal.present == (1U << cpu_lanes) - 1) {
          unrolled<Group::side>(add);
        } else {
          unrolled<Group::side>([&](int k) __attribute__((always_inline)) {
            if ((diagonal.present >> (lane + k) & 1) != 0) add(k);
          });
        }
      }
      unrolled<Group::side>([&](int k) __attribute__((always_inline)) {
        if (lane + k < rows) group.store(sums[k], first + lane + k);
      });
    }
  }

  void operator()(const Warp<cpu_lanes>& warp, int64_t index) const {
    sum_neighbours(*this, index, warp.shared<T>());
  }
};

/// Along a diagonal one vector already fills a register, so a slice is summed for one after another.
template <class T>
struct CpuSlicesByVectors {
  CpuSlices<T, false> first;
  int vectors;

  void operator()(const Warp<cpu_lanes>& warp, int64_t index) const {
    CpuSlices<T, false> one = first;
    for (int v = 0; v < vectors; ++v, one.x = one.x.of_vector(1), one.output = one.output.of_vector(1))
      one(warp, index);
  }
};

template <class T>
struct CpuTasksOfVectors : CpuVectorPass<TaskPass<T>> {
  bool by_rows;

  template <class Group, class Index>
  __attribute__((always_inline)) void sum_rows(const Task& task, const Share<T>& share) const {
    const CpuTask stored(task, this->indices);
    const CpuHeader header = stored.header;
    const uint16_t* order = stored.order;
    const auto* columns = static_cast<const Index*>(stored.columns);
    const T* values = this->values + task.first_value();
    Factors<T> x = this->x.of_vector(share.first);
    x.data = x.at(header.column_base);
    const Group group(x, this->output.of_vector(share.first), share.count, this->streamed);
    // Where each entry needs a whole line of x, or no stretches are listed, the entries prefetch their own.
    const bool by_stretches = header.stretches > 0 && (share.count * sizeof(T) < 64 || !by_rows);
    for (int i = 0; by_stretches && i < header.stretches; ++i)
      group.prefetch_x(stored.stretch(i) - header.column_base, tuning::cpu_stretch_columns);
    if (by_rows && this->row_order == nullptr) group.prefetch_y(task.row, task.rows);
    constexpr int rows = tuning::cpu_group_rows;
    const int fetch_end = by_stretches ? 0 : task.count - tuning::cpu_rows_ahead - rows;
    const auto fetch = [&](int e) __attribute__((always_inline)) {
      prefetch_far(reinterpret_cast<const char*>(values + e) + this->ahead);
      prefetch_far(columns + e + this->ahead / static_cast<int64_t>(sizeof(T)));
      if (e >= fetch_end) return;
      for (int k = 0; k < rows; ++k) group.prefetch_x(columns[e + tuning::cpu_rows_ahead + k]);
    };
    for (int i = 0, row = 0, e = 0; i < header.classes; ++i) {
      const int length = stored.classes[i].length, end = row + stored.classes[i].rows;
      for (; row + rows <= end; row += rows, e += rows * length) {
        for (int from = 0; from < rows; from += Group::side) {
          typename Group::Sums sums[Group::side];
          for (int64_t slot = e + from; slot < e + rows * length; slot += rows) {
            if (from == 0) fetch(static_cast<int>(slot));
            unrolled<Group::side>([&](int k) __attribute__((always_inline)) {
              group.add(sums[k], values[slot + k], columns[slot + k]);
            });
          }
          unrolled<Group::side>([&](int k) __attribute__((always_inline)) {
            group.store(sums[k], this->row_of(task, order[row + from + k]));
          });
        }
      }
      for (; row < end; ++row) {  // Its entries go side by side.
        constexpr int side = smaller(Group::side, 4);
        typename Group::Sums sums[side];
        const int row_end = e + length;
        for (; e + rows <= row_end; e += rows) {
          fetch(e);
          unrolled<rows>([&](int64_t k) __attribute__((always_inline)) {
            group.add(sums[k % side], values[e + k], columns[e + k]);
          });
        }
        for (; e < row_end; ++e) group.add(sums[0], values[e], columns[e]);
        unrolled<side - 1>([&](int k) __attribute__((always_inline)) { group.add(sums[0], sums[k + 1]); });
        task.is_part != 0 ? group.copy(sums[0], share.part_sums)
                          : group.store(sums[0], this->row_of(task, order[row]));
      }
    }
  }

  template <int Width, int Parts>
  __attribute__((always_inline)) void sum(const Share<T>& share) const {
    using Group = VectorGroup<T, Width, Parts>;
    const Task task = this->tasks[share.index];
    if (task.columns() == Columns::narrow) return sum_rows<Group, uint16_t>(task, share);
    sum_rows<Group, int32_t>(task, share);
  }

  void scale_empty_rows(const Task& task) const {
    const CpuTask stored(task, this->indices);
    std::bitset<tuning::cpu_task_rows> used;
    for (int k = 0; k < stored.header.used_rows; ++k) used.set(stored.order[k]);
    const Update<T> update(this->output);
    for (int row = 0; row < task.rows; ++row) {
      T* y = this->output.y + (task.row + row) * this->output.stride;
      for (int v = 0; !used[row] && v < this->vectors; ++v) update.store_at(y + v * this->output.step, T(0));
    }
  }

  void operator()(const Warp<cpu_lanes>& warp, int64_t index) const {
    const Task task = this->tasks[index];
    if (task.has_empty_rows != 0 && !this->output.adds) scale_empty_rows(task);
    by_rows ? sum_neighbours(*this, index, warp.shared<T>()) : sum_apart(*this, index, warp.shared<T>());
    if (task.is_part != 0) this->join(warp, task, warp.shared<T>(), this->vectors);
  }
};

}  // namespace minimove::detail
