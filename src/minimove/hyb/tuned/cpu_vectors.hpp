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
  __attribute__((always_inline)) void add(T value, const T* x) {
    add(value, x, std::make_integer_sequence<int, Count / width>());
  }

  __attribute__((always_inline)) void operator+=(const RowSums& other) {
    for (int i = 0; i < Count / width; ++i) sums_[i] += other.sums_[i];
  }

  __attribute__((always_inline)) void store(const Update<T>& update, T* y) const {
    if (!update.overwrites()) {
      T sums[Count];
      copy_to(sums);
      return update_each(update, y, sums);
    }
    for (int i = 0; i < Count / width; ++i) {
      const Vector scaled = update.alpha() * sums_[i];
      std::memcpy(static_cast<void*>(y + i * width), &scaled, sizeof scaled);
    }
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

/// These products are bound by arithmetic too, so they take the wider registers of a processor that has them.
template <int Count, class Kernel, class T>
#if defined(__x86_64__)
__attribute__((target("avx2,fma")))
#endif
void sum_in_wide_registers(const Kernel& kernel, int64_t index, int first, T* part_sums) {
  kernel.template sum<Count, 32>(index, first, part_sums);
}

inline bool has_wide_registers() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

/// Has a kernel sum one slice or task for the vectors [first, end): a cache line's worth at a time, and then
/// the rest by halves.
template <class T, int Count = 64 / sizeof(T), class Kernel>
void sum_vectors(const Kernel& kernel, int64_t index, int first, int end, T* part_sums) {
  for (; first + Count <= end; first += Count) {
    if constexpr (std::is_floating_point_v<T> && Count * sizeof(T) > 16) {
      if (has_wide_registers()) {
        sum_in_wide_registers<Count>(kernel, index, first, part_sums);
        continue;
      }
    }
    kernel.template sum<Count, 16>(index, first, part_sums);
  }
  if constexpr (Count > 1) sum_vectors<T, Count / 2>(kernel, index, first, end, part_sums);
}

template <class T>
struct CpuSlicesByRows : SlicePass<T> {
  int vectors;
  int64_t ahead;

  template <int Count, int Bytes>
  __attribute__((always_inline)) void sum(int64_t index, int first, T*) const {
    const Factors<T> x = this->x.of_vector(first);
    const Update<T> update(this->output);
    const int64_t begin = this->first_slots[index], end = this->first_slots[index + 1];
    const auto rows = static_cast<int>(smaller<int64_t>(cpu_lanes, this->rows - index * cpu_lanes));
    T* y = this->output.y + index * cpu_lanes * this->output.stride + first;
    for (int lane = 0; lane < rows; lane += 2) {
      RowSums<T, Count, Bytes> upper, lower;
      for (int64_t slot = begin; slot < end; ++slot) {
        const Diagonal diagonal = this->diagonals[slot];
        const T* values = this->values + slot * cpu_lanes + lane;
        const int64_t column = int64_t{diagonal.first_column} + lane;
        prefetch_far(reinterpret_cast<const char*>(values) + ahead);
        if ((diagonal.present >> lane & 1) != 0) upper.add(values[0], x.at(column));
        if ((diagonal.present >> lane & 2) != 0) lower.add(values[1], x.at(column + 1));
      }
      upper.store(update, y + lane * this->output.stride);
      if (lane + 1 < rows) lower.store(update, y + (lane + 1) * this->output.stride);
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

  /// Two rows at a time, or the odd and even entries of one, so that each addition need not wait for the
  /// last.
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
    const int last = task.count - 1;
    int fetched = 0;
    const auto add_two = [&](Sums & a, Sums & b, int e) __attribute__((always_inline)) {
      prefetch_far(reinterpret_cast<const char*>(values + fetched) + ahead);
      prefetch_far(columns + fetched + ahead / static_cast<int64_t>(sizeof(T)));
      const int soon = smaller(fetched + tuning::cpu_rows_ahead, larger(last - 1, 0));
      prefetch_far(x_at(soon));
      prefetch_far(x_at(smaller(soon + 1, last)));
      fetched += 2;
      a.add(values[e], x_at(e));
      b.add(values[e + 1], x_at(e + 1));
    };
    const auto store = [&](const Sums& sums, int k) __attribute__((always_inline)) {
      prefetch_far(y_at(smaller(k + tuning::cpu_group_rows * 2, header.used_rows - 1)));
      task.is_part != 0 ? sums.copy_to(part_sums + first) : sums.store(update, y_at(k));
    };
    constexpr int group = tuning::cpu_group_rows;
    for (int i = 0, row = 0, e = 0; i < header.classes; ++i) {
      const int length = classes[i].length, end = row + classes[i].rows;
      for (; row + group <= end; row += group, e += group * length) {
        for (int pair = 0; pair < group; pair += 2) {
          Sums a, b;
          for (int k = 0; k < length; ++k) add_two(a, b, e + k * group + pair);
          store(a, row + pair);
          store(b, row + pair + 1);
        }
      }
      for (; row < end; ++row, fetched = e += length) {
        Sums a, b;
        for (int k = 0; k + 1 < length; k += 2) add_two(a, b, e + k);
        if (length % 2 != 0) a.add(values[e + length - 1], x_at(e + length - 1));
        a += b;
        store(a, row);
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

// Where x lies vector by vector, a slice or a task is summed for one after another, while it is in the cache.

template <class T>
struct CpuSlicesByVectors : SlicePass<T> {
  int vectors;
  int64_t ahead;

  void operator()(const Warp<cpu_lanes>& warp, int64_t index) const {
    CpuSlices<T, false> one{*this, ahead};
    for (int v = 0; v < vectors; ++v, one.x = one.x.of_vector(1), one.output = one.output.of_vector(1))
      one(warp, index);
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
