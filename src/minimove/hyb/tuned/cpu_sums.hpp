// The kernels of the tuned product on a CPU, which sum several rows side by side in vector registers.
#pragma once

#include <utility>

#include "minimove/hyb/tuned/cpu_tasks.hpp"
#include "minimove/hyb/tuned/operands.hpp"

namespace minimove::detail {

#if defined(__AVX__)
inline constexpr int cpu_vector_bytes = 32;
#else
inline constexpr int cpu_vector_bytes = 16;
#endif

/// `Size` real values in a vector register; or one value. By default, as many as the register holds.
template <class T, int Size = std::is_floating_point_v<T> ? cpu_vector_bytes / sizeof(T) : 1>
struct CpuVector {
  using Type __attribute__((vector_size(Size * sizeof(T)))) = T;
  static constexpr int size = Size;
};

template <class T>
struct CpuVector<T, 1> {
  using Type = T;
  static constexpr int size = 1;
};

template <class T, int Lanes>
class LaneSums {
  using Vector = typename CpuVector<T>::Type;
  static constexpr int width = CpuVector<T>::size;
  static constexpr int vectors = Lanes / width;

 public:
  /// Values are prefetched this many bytes ahead.
  explicit LaneSums(int64_t ahead) : ahead_(ahead) {}

  /// Adds values[lane] * x[lane] to each lane.
  __attribute__((always_inline)) void add_run(const T* values, const T* x) {
    add(
        values, [&](int lane) { return load(x + lane); }, std::make_integer_sequence<int, vectors>());
  }

  /// Adds values[lane] * *address(lane) to each lane.
  template <class Address>
  __attribute__((always_inline)) void add_gathered(const T* values, const Address& address) {
    add(
        values, [&](int lane) { return gather(address, lane, std::make_integer_sequence<int, width>()); },
        std::make_integer_sequence<int, vectors>());
  }

  void store(T* sums) const { std::memcpy(static_cast<void*>(sums), sums_, sizeof sums_); }

 private:
  static Vector load(const T* from) {
    Vector loaded;
    std::memcpy(static_cast<void*>(&loaded), from, sizeof loaded);
    return loaded;
  }

  template <class Address, int... K>
  __attribute__((always_inline)) static Vector gather(const Address& address, int lane,
                                                      std::integer_sequence<int, K...>) {
    return Vector{*address(lane + K)...};
  }

  // Unrolled by the pack, so that the sums stay in registers.
  template <class Factors, int... V>
  __attribute__((always_inline)) void add(const T* values, const Factors& factors,
                                          std::integer_sequence<int, V...>) {
    for (size_t line = 0; line < Lanes * sizeof(T); line += 64)
      prefetch_far(reinterpret_cast<const char*>(values) + ahead_ + line);
    ((sums_[V] += load(values + V * width) * factors(V * width)), ...);
  }

  Vector sums_[vectors] = {};
  int64_t ahead_;
};

/// Padding reads this in place of x, which may hold NaN. Choosing an address needs no branch.
template <class T>
inline const T padding_factor{};

template <class T, bool Strided>
struct CpuSlices : SlicePass<T> {
  int64_t ahead;

  /// Later slices will mostly go on along the same diagonals.
  __attribute__((always_inline)) static void prefetch_ahead(const T* run) {
    for (size_t k = 0; k < cpu_lanes; k += 64 / sizeof(T))
      prefetch_far(run + tuning::cpu_slice_rows_ahead + k);
  }

  void operator()(const Warp<cpu_lanes>&, int64_t index) const {
    const Factors<T, Strided> x{this->x.data, this->x.stride};
    LaneSums<T, cpu_lanes> lanes(ahead);
    for (int64_t slot = this->first_slots[index], end = this->first_slots[index + 1]; slot < end; ++slot) {
      const Diagonal diagonal = this->diagonals[slot];
      const T* values = this->values + slot * cpu_lanes;
      if (!Strided && diagonal.present == (1U << cpu_lanes) - 1) {
        prefetch_ahead(x.at(diagonal.first_column));
        lanes.add_run(values, x.at(diagonal.first_column));
      } else {
        lanes.add_gathered(values, [&](int lane) {
          return (diagonal.present >> lane & 1) != 0 ? x.at(diagonal.first_column + lane)
                                                     : &padding_factor<T>;
        });
      }
    }
    T sums[cpu_lanes];
    lanes.store(sums);
    const Update<T> update(this->output);
    const int64_t first = index * cpu_lanes;
    if (this->output.stride == 1) prefetch_ahead(this->output.y + first);
    if (first + cpu_lanes <= this->rows) return update.store_rows(first, cpu_lanes, sums);
    for (int lane = 0; first + lane < this->rows; ++lane) update.store(first + lane, sums[lane]);
  }
};

/// Walks through a task's values and columns. If these are `Scattered`, it prefetches each element of x,
/// so that more misses overlap than the processor would manage alone.
template <class T, class Index, class X, bool Scattered>
struct RowReader {
  const T* values;
  const Index *columns, *end;
  X x;
  int64_t ahead;

  /// Loads bound the loop over real values, so narrow columns are read two at a time.
  __attribute__((always_inline)) int64_t column(int lane) const {
    if constexpr (std::is_floating_point_v<T> && sizeof(Index) == 2 &&
                  __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
      uint32_t pair;
      std::memcpy(&pair, columns + (lane - lane % 2), sizeof pair);
      return lane % 2 == 0 ? pair & UINT16_MAX : pair >> 16;
    } else {
      return columns[lane];
    }
  }

  /// Sums the next `slots` entries of each of `Lanes` lanes.
  template <int Lanes>
  __attribute__((always_inline)) void sum_lanes(int slots, T* sums) {
    LaneSums<T, Lanes> lanes(ahead);
    for (int slot = 0; slot < slots; ++slot, values += Lanes, columns += Lanes) {
      prefetch_far(columns + ahead / static_cast<int64_t>(sizeof(T)));
      if (Scattered && end - columns >= tuning::cpu_gathers_ahead + Lanes) {
        for (int lane = 0; lane < Lanes; ++lane)
          prefetch_far(x.at(columns[tuning::cpu_gathers_ahead + lane]));
      }
      lanes.add_gathered(values, [&](int lane) { return x.at(column(lane)); });
    }
    lanes.store(sums);
  }

  __attribute__((always_inline)) T sum_row(int length) {
    constexpr int lanes = std::is_floating_point_v<T> ? 8 : 4;
    T parts[lanes];
    sum_lanes<lanes>(length / lanes, parts);
    for (int lane = 4; lane < lanes; ++lane) parts[lane - 4] += parts[lane];
    T sum = (parts[0] + parts[2]) + (parts[1] + parts[3]);
    for (int left = length % lanes; left > 0; --left) sum += *values++ * *x.at(*columns++);
    return sum;
  }
};

template <class T, bool Strided>
struct CpuTasks : TaskPass<T> {
  int64_t ahead;

  template <class Index, bool Scattered>
  void sum_rows(const Task& task, const CpuTask& stored, T* __restrict__ sums) const {
    const CpuHeader header = stored.header;
    const uint16_t* order = stored.order;
    for (int i = 0; !Strided && i < header.stretches; ++i) {
      const T* x = this->x.at(stored.stretch(i));
      for (size_t k = 0; k < tuning::cpu_stretch_columns; k += 64 / sizeof(T)) prefetch_far(x + k);
    }
    const auto* columns = static_cast<const Index*>(stored.columns);
    RowReader<T, Index, Factors<T, Strided>, Scattered> reader{
        this->values + task.first_value(),
        columns,
        columns + task.count,
        {this->x.at(header.column_base), this->x.stride},
        Scattered ? tuning::cpu_short_prefetch_bytes : ahead};
    constexpr int group = tuning::cpu_group_rows;
    for (int i = 0; i < header.classes; ++i) {
      const int length = stored.classes[i].length;
      int left = stored.classes[i].rows;
      for (; left >= group; left -= group) {
        T own[group];
        reader.template sum_lanes<group>(length, own);
        for (const T& sum : own) sums[*order++] = sum;
      }
      for (; left > 0; --left) sums[*order++] = reader.sum_row(length);
    }
  }

  /// Leaves the sum of a part in the warp's shared memory, and stores any others.
  void sum_task(const Warp<cpu_lanes>& warp, const Task& task) const {
    const CpuTask stored(task, this->indices);
    T* sums = warp.shared<T>();
    // The task's part of y is written in one burst at its end, with nothing to hide the wait behind.
    if (this->output.stride == 1 && task.count >= tuning::cpu_entries_to_prefetch_y * task.rows) {
      for (int row = 0; row < task.rows; row += 64 / sizeof(T)) prefetch_far(this->output.y + task.row + row);
    }
    if (task.has_empty_rows != 0) std::fill_n(sums, task.rows, T(0));
    if (task.columns() == Columns::narrow) {
      sum_rows<uint16_t, false>(task, stored, sums);
    } else if (Strided || stored.header.stretches > 0) {
      sum_rows<int32_t, false>(task, stored, sums);
    } else if constexpr (!Strided) {
      sum_rows<int32_t, true>(task, stored, sums);
    }
    if (task.is_part != 0) return;
    const Update<T> update(this->output);
    update.store_rows(task.row, task.rows, sums);
  }

  void operator()(const Warp<cpu_lanes>& warp, int64_t index) const {
    const Task task = this->tasks[index];
    sum_task(warp, task);
    if (task.is_part != 0) this->join(warp, task, warp.shared<T>(), 1);
  }
};

}  // namespace minimove::detail
