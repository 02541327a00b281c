// The kernels of the tuned product of several vectors on a CPU. Where x lies row by row, a row's sums for
// neighbouring vectors share a vector register.
#pragma once

#include <bitset>

#include "minimove/hyb/tuned/cpu_sums.hpp"

namespace minimove::detail {

/// One row's sums for `Count` neighbouring vectors, in registers of up to `Bytes`.
template <class T, int Count, int Bytes>
class RowSums {
  static constexpr int width = std::is_floating_point_v<T> ? smaller<int>(Count, Bytes / sizeof(T)) : 1;
  using Vector = typename CpuVector<T, width>::Type;

 public:
  /// How many rows' sums fill 8 registers. They go side by side, so that no addition waits for the last.
  static constexpr int side =
      smaller<int>(tuning::cpu_group_rows,
                   larger<int>(2, 8 * Bytes / (Count * sizeof(T)) / (std::is_floating_point_v<T> ? 1 : 4)));

  __attribute__((always_inline)) void add(T value, const T* x) {
    add(value, x, std::make_integer_sequence<int, Count / width>());
  }

  __attribute__((always_inline)) void operator+=(const RowSums& other) {
    for (int i = 0; i < Count / width; ++i) sums_[i] += other.sums_[i];
  }

  /// A whole line may be `streamed` past the caches, which spares reading it first.
  __attribute__((always_inline)) void store(const Update<T>& update, T* y, bool streamed) const {
    if (!update.overwrites()) {
      T sums[Count];
      copy_to(sums);
      return update_each(update, y, sums);
    }
    Vector scaled[Count / width];
    for (int i = 0; i < Count / width; ++i) scaled[i] = update.alpha() * sums_[i];
    if constexpr (sizeof scaled == 64) {
      if (streamed) return stream_line(y, scaled);
    }
    std::memcpy(static_cast<void*>(y), scaled, sizeof scaled);
  }

  __attribute__((always_inline)) void copy_to(T* sums) const {
    for (int i = 0; i < Count / width; ++i) {
      const Vector own = sums_[i];
      std::memcpy(static_cast<void*>(sums + i * width), &own, sizeof own);
    }
  }

 private:
  __attribute__((noinline)) static void update_each(const Update<T>& update, T* y, const T* sums) {
    update.store_run(y, Count, sums);
  }

  template <int... I>
  __attribute__((always_inline)) void add(T value, const T* x, std::integer_sequence<int, I...>) {
    (add_to(sums_[I], value, x + I * width), ...);
  }
  __attribute__((always_inline)) static void add_to(Vector& sum, T value, const T* x) {
    Vector factors;
    std::memcpy(static_cast<void*>(&factors), x, sizeof factors);
    sum += value * factors;
  }

  Vector sums_[Count / width] = {};
};

#if defined(__x86_64__)
// These products are bound by arithmetic too, so they take the wider registers of a processor that has them.

template <int Count, class Kernel, class T>
__attribute__((target("avx2,fma"))) void sum_by_avx2(const Kernel& kernel, int64_t index, int first,
                                                     T* part_sums) {
  kernel.template sum<Count, 32>(index, first, part_sums);
}

template <int Count, class Kernel, class T>
__attribute__((target("avx512f,fma"))) void sum_by_avx512(const Kernel& kernel, int64_t index, int first,
                                                          T* part_sums) {
  kernel.template sum<Count, 64>(index, first, part_sums);
}
#endif

template <int Count, class Kernel, class T>
void sum_in_registers(const Kernel& kernel, int64_t index, int first, T* part_sums) {
#if defined(__x86_64__)
  if constexpr (std::is_floating_point_v<T> && Count * sizeof(T) == 64) {
    if (__builtin_cpu_supports("avx512f")) return sum_by_avx512<Count>(kernel, index, first, part_sums);
  }
  if constexpr (std::is_floating_point_v<T> && Count * sizeof(T) > 16) {
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
      return sum_by_avx2<Count>(kernel, index, first, part_sums);
  }
#endif
  kernel.template sum<Count, 16>(index, first, part_sums);
}

/// Calls use(0) to use(Count - 1), unrolled, so that an array of sums stays in registers.
template <class Use, int... K>
__attribute__((always_inline)) inline void for_each_of(std::integer_sequence<int, K...>, const Use& use) {
  (use(K), ...);
}

/// Has a kernel sum one slice or task for the vectors [first, end): a cache line's worth at a time, and then
/// the rest by halves.
template <class T, int Count = 64 / sizeof(T), class Kernel>
void sum_vectors(const Kernel& kernel, int64_t index, int first, int end, T* part_sums) {
  for (; first + Count <= end; first += Count) sum_in_registers<Count>(kernel, index, first, part_sums);
  if constexpr (Count > 1) sum_vectors<T, Count / 2>(kernel, index, first, end, part_sums);
}

template <class T>
struct CpuSlicesByRows : SlicePass<T> {
  int vectors;
  int64_t ahead;
  bool streamed;

  template <int Count, int Bytes>
  __attribute__((always_inline)) void sum(int64_t index, int first, T*) const {
    const Factors<T> x = this->x.of_vector(first);
    const Update<T> update(this->output);
    const int64_t begin = this->first_slots[index], end = this->first_slots[index + 1];
    const auto rows = static_cast<int>(smaller<int64_t>(cpu_lanes, this->rows - index * cpu_lanes));
    T* y = this->output.y + index * cpu_lanes * this->output.stride + first;
    using Sums = RowSums<T, Count, Bytes>;
    constexpr auto side = std::make_integer_sequence<int, Sums::side>();
    for (int lane = 0; lane < rows; lane += Sums::side) {
      Sums sums[Sums::side];
      for (int64_t slot = begin, last = INT32_MIN; slot < end; ++slot) {
        const Diagonal diagonal = this->diagonals[slot];
        const T* values = this->values + slot * cpu_lanes + lane;
        const int64_t column = int64_t{diagonal.first_column} + lane;
        prefetch_far(reinterpret_cast<const char*>(values) + ahead);
        // Later slices will mostly go on along the same diagonals, of which neighbours share their rows of x.
        if (column - std::exchange(last, column) > Sums::side)
          for_each_of(
              side, [&](int k) __attribute__((always_inline)) {
                prefetch_far(x.at(column + tuning::cpu_slice_rows_ahead + k));
              });
        for_each_of(
            side, [&](int k) __attribute__((always_inline)) {
              if ((diagonal.present >> (lane + k) & 1) != 0) sums[k].add(values[k], x.at(column + k));
            });
      }
      for_each_of(
          side, [&](int k) __attribute__((always_inline)) {
            if (lane + k < rows) sums[k].store(update, y + (lane + k) * this->output.stride, streamed);
          });
    }
  }

  void operator()(const Warp<cpu_lanes>&, int64_t index) const {
    sum_vectors<T>(*this, index, 0, vectors, nullptr);
  }
};

template <class T>
struct CpuTasksByRows : TaskPass<T> {
  int vectors;
  int64_t ahead;
  bool streamed;

  template <int Count, int Bytes, class Index>
  __attribute__((always_inline)) void sum_rows(const Task& task, int first, T* part_sums) const {
    using Sums = RowSums<T, Count, Bytes>;
    const unsigned char* indices = this->indices + task.first_byte();
    const auto header = *reinterpret_cast<const CpuHeader*>(indices + CpuIndices::header_at(task));
    const CpuIndices at(task, header);
    const auto* classes = reinterpret_cast<const RowClass*>(indices + at.classes);
    const auto* order = reinterpret_cast<const uint16_t*>(indices + at.order);
    const auto* columns = reinterpret_cast<const Index*>(indices + at.columns);
    const T* values = this->values + task.first_value();
    const Update<T> update(this->output);
    const int64_t stride = this->x.stride;
    const T* x = this->x.data + first + header.column_base * stride;
    const auto x_at = [&](int e) { return x + columns[e] * stride; };
    const auto y_at = [&](int k) {
      return this->output.y + this->row_of(task, order[k]) * this->output.stride + first;
    };
    constexpr int group = tuning::cpu_group_rows;
    constexpr auto side = std::make_integer_sequence<int, Sums::side>();
    const auto fetch = [&](int e) __attribute__((always_inline)) {
      prefetch_far(reinterpret_cast<const char*>(values + e) + ahead);
      prefetch_far(columns + e + ahead / static_cast<int64_t>(sizeof(T)));
      if (e + tuning::cpu_rows_ahead + group > task.count) return;
      for (int k = 0; k < group; ++k) prefetch_far(x_at(e + tuning::cpu_rows_ahead + k));
    };
    const bool streams = streamed && Count * sizeof(T) == 64 && update.overwrites();
    const auto store = [&](const Sums& sums, int k) __attribute__((always_inline)) {
      if (!streams) prefetch_far(y_at(smaller(k + 2 * group, header.used_rows - 1)));
      sums.store(update, y_at(k), streams);
    };
    for (int i = 0, row = 0, e = 0; i < header.classes; ++i) {
      const int length = classes[i].length, end = row + classes[i].rows;
      for (; row + group <= end; row += group, e += group * length) {
        for (int from = 0; from < group; from += Sums::side) {
          Sums sums[Sums::side];
          for (int slot = e + from; slot < e + group * length; slot += group) {
            if (from == 0) fetch(slot);
            for_each_of(
                side, [&](int k)
                          __attribute__((always_inline)) { sums[k].add(values[slot + k], x_at(slot + k)); });
          }
          for_each_of(
              side, [&](int k) __attribute__((always_inline)) { store(sums[k], row + from + k); });
        }
      }
      for (; row < end; ++row) {  // Its odd and even entries go side by side.
        Sums even, odd;
        const int row_end = e + length;
        for (int k = 0; e + 1 < row_end; e += 2, k += 2) {
          if (k % group == 0) fetch(e);
          even.add(values[e], x_at(e));
          odd.add(values[e + 1], x_at(e + 1));
        }
        for (; e < row_end; ++e) even.add(values[e], x_at(e));
        even += odd;
        task.is_part != 0 ? even.copy_to(part_sums + first) : store(even, row);
      }
    }
  }

  template <int Count, int Bytes>
  __attribute__((always_inline)) void sum(int64_t index, int first, T* part_sums) const {
    const Task task = this->tasks[index];
    if (task.columns() == Columns::narrow) return sum_rows<Count, Bytes, uint16_t>(task, first, part_sums);
    sum_rows<Count, Bytes, int32_t>(task, first, part_sums);
  }

  void scale_empty_rows(const Task& task) const {
    const unsigned char* indices = this->indices + task.first_byte();
    const auto header = *reinterpret_cast<const CpuHeader*>(indices + CpuIndices::header_at(task));
    const auto* order = reinterpret_cast<const uint16_t*>(indices + CpuIndices(task, header).order);
    std::bitset<tuning::cpu_task_rows> used;
    for (int k = 0; k < header.used_rows; ++k) used.set(order[k]);
    const T zeros[tuning::pass_bytes / sizeof(T)] = {};
    const Update<T> update(this->output);
    for (int row = 0; row < task.rows; ++row) {
      if (!used[row])
        update.store_run(this->output.y + (task.row + row) * this->output.stride, vectors, zeros);
    }
  }

  void operator()(const Warp<cpu_lanes>& warp, int64_t index) const {
    const Task task = this->tasks[index];
    if (task.has_empty_rows != 0 && !this->output.adds) scale_empty_rows(task);
    sum_vectors<T>(*this, index, 0, vectors, warp.shared<T>());
    if (task.is_part != 0) this->join(warp, task, warp.shared<T>(), vectors);
  }
};

// Where x lies vector by vector, a task or a run of slices is summed for one after another, while it is in
// the cache.

template <class T>
struct CpuSlicesByVectors : SlicePass<T> {
  int vectors;
  int64_t ahead;

  void operator()(const Warp<cpu_lanes>& warp, int64_t index) const {
    if (index % tuning::cpu_slice_run != 0) return;
    const int64_t end = smaller(index + tuning::cpu_slice_run, ceil_div(this->rows, cpu_lanes));
    CpuSlices<T, false> one{*this, ahead};
    for (int v = 0; v < vectors; ++v, one.x = one.x.of_vector(1), one.output = one.output.of_vector(1)) {
      for (int64_t slice = index; slice < end; ++slice) one(warp, slice);
    }
  }
};

template <class T>
struct CpuTasksByVectors : TaskPass<T> {
  int vectors;
  int64_t ahead;

  void operator()(const Warp<cpu_lanes>& warp, int64_t index) const {
    const Task task = this->tasks[index];
    T part_sums[tuning::pass_bytes / sizeof(T)];
    CpuTasks<T, false> one{*this, ahead};
    for (int v = 0; v < vectors; ++v, one.x = one.x.of_vector(1), one.output = one.output.of_vector(1)) {
      one.sum_task(warp, task);
      if (task.is_part != 0) part_sums[v] = *warp.shared<T>();
    }
    if (task.is_part != 0) this->join(warp, task, part_sums, vectors);
  }
};

}  // namespace minimove::detail
