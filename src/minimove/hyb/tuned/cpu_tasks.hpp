// A task on a CPU. Its rows are sorted by length, so that loops run the same count many times over and the
// processor predicts them. Rows of one length are stored 8 side by side, and those left over one by one.
// That order hides from the processor which part of x comes next, so a task lists the stretches that it
// reads.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "minimove/hyb/tuned/tasks.hpp"

namespace minimove::detail {

struct CpuHeader {
  int32_t column_base;    ///< What a narrow column is added to.
  int32_t first_stretch;  ///< What a listed stretch is added to.
  uint16_t classes, used_rows, stretches;
};

/// Rows of one length.
struct RowClass {
  uint16_t length, rows;
};

/// Where a task's indices hold what, in bytes, after its header.
struct CpuIndices {
  int stretches, classes;
  int order;  ///< The rows that have entries, as they are stored.
  int columns, end;

  static int header_at(const Task& task) { return task.is_part * sector; }

  CpuIndices(const Task& task, const CpuHeader& header)
      : stretches(header_at(task) + static_cast<int>(sizeof(CpuHeader))),
        classes(stretches + static_cast<int>(round_up(header.stretches, 2)) * 2),
        order(classes + header.classes * static_cast<int>(sizeof(RowClass))),
        columns(order + static_cast<int>(round_up(header.used_rows, 2)) * 2),
        end(columns + task.count * (task.columns() == Columns::narrow ? 2 : 4)) {}
};

/// A task's indices, for the kernels.
struct CpuTask {
  CpuHeader header;
  const uint16_t* stretches;
  const RowClass* classes;
  const uint16_t* order;
  const void* columns;

  CpuTask(const Task& task, const unsigned char* of_panel) {
    const unsigned char* indices = of_panel + task.first_byte();
    header = *reinterpret_cast<const CpuHeader*>(indices + CpuIndices::header_at(task));
    const CpuIndices at(task, header);
    stretches = reinterpret_cast<const uint16_t*>(indices + at.stretches);
    classes = reinterpret_cast<const RowClass*>(indices + at.classes);
    order = reinterpret_cast<const uint16_t*>(indices + at.order);
    columns = indices + at.columns;
  }

  /// The first column of a listed stretch.
  int64_t stretch(int i) const {
    return (int64_t{header.first_stretch} + stretches[i]) * tuning::cpu_stretch_columns;
  }
};

class CpuEncoder {
 public:
  static constexpr int shared_bytes = 0;

  /// Completes `task`, and returns the bytes of its indices.
  static int measure(const Warp<cpu_lanes>&, const TaskDraft& draft, int64_t index, Task& task) {
    const CpuEncoder sorted(draft, index);
    task.has_empty_rows = sorted.header_.used_rows < task.rows ? 1 : 0;
    task.column_code = static_cast<uint16_t>(sorted.narrow_ ? Columns::narrow : Columns::wide);
    return CpuIndices(task, sorted.header_).end;
  }

  template <class T>
  static void fill(const Warp<cpu_lanes>&, const TaskDraft& draft, int64_t index, unsigned char* indices,
                   const ValueWriter<T>& writer) {
    const Task task = draft.tasks(index);
    const CpuEncoder sorted(draft, index);
    const CpuHeader& header = sorted.header_;
    const CpuIndices at(task, header);
    *reinterpret_cast<CpuHeader*>(indices + CpuIndices::header_at(task)) = header;
    std::copy_n(sorted.stretches_.begin(), header.stretches,
                reinterpret_cast<uint16_t*>(indices + at.stretches));
    auto* classes = reinterpret_cast<RowClass*>(indices + at.classes);
    auto* order = reinterpret_cast<uint16_t*>(indices + at.order);
    for (int i = 0; i < header.used_rows; ++i) order[i] = static_cast<uint16_t>(sorted.keys_[i]);

    int stored = 0;
    const auto store_side_by_side = [&](const uint16_t* rows, int count, int length) {
      for (int row = 0; row < count; ++row) {
        const int64_t first = draft.first_entries(index) + draft.end_of_row(index, rows[row] - 1);
        for (int k = 0, place = stored + row; k < length; ++k, place += count) {
          writer.store(task.first_value() + place, draft.entries.places(first + k));
          const int32_t column = draft.entries.columns(first + k) - header.column_base;
          if (sorted.narrow_) {
            reinterpret_cast<uint16_t*>(indices + at.columns)[place] = static_cast<uint16_t>(column);
          } else {
            reinterpret_cast<int32_t*>(indices + at.columns)[place] = column;
          }
        }
      }
      stored += count * length;
    };
    for (int i = 0, end = 0; i < header.used_rows;) {
      const int length = sorted.length(i);
      while (end < header.used_rows && sorted.length(end) == length) ++end;
      *classes++ = {static_cast<uint16_t>(length), static_cast<uint16_t>(end - i)};
      for (; i + tuning::cpu_group_rows <= end; i += tuning::cpu_group_rows)
        store_side_by_side(order + i, tuning::cpu_group_rows, length);
      for (; i < end; ++i) store_side_by_side(order + i, 1, length);
    }
    for (; stored % lane_entries != 0; ++stored) writer.pad(task.first_value() + stored);
  }

 private:
  CpuEncoder(const TaskDraft& draft, int64_t index) {
    const Task& task = draft.tasks(index);
    for (int row = 0; row < task.rows; ++row) {
      const auto length =
          static_cast<uint32_t>(draft.end_of_row(index, row) - draft.end_of_row(index, row - 1));
      if (length > 0) keys_[header_.used_rows++] = length << 16 | row;
    }
    sort_keys();
    for (int i = 0; i < header_.used_rows; ++i)
      header_.classes += i == 0 || length(i) != length(i - 1) ? 1 : 0;
    const int32_t* columns = draft.entries.columns.data() + draft.first_entries(index);
    int32_t lowest = INT32_MAX, highest = 0;
    for (int e = 0; e < task.count; ++e) {
      lowest = smaller(lowest, columns[e]);
      highest = larger(highest, columns[e]);
    }
    narrow_ = task.count > 0 && highest - lowest <= UINT16_MAX;
    header_.column_base = narrow_ ? lowest : 0;
    if (task.count > 0) list_stretches(columns, task.count, lowest / stretch, highest / stretch);
  }

  /// Lists none if they lie far apart, or hold more columns than the task has entries.
  void list_stretches(const int32_t* columns, int count, int32_t first, int32_t last) {
    constexpr int most_span = 1 << 16;
    const int span = last - first + 1;
    if (span > smaller(most_span, 4 * count)) return;
    std::array<bool, most_span> read;
    std::fill_n(read.begin(), span, false);
    for (int e = 0; e < count; ++e) read[static_cast<uint32_t>(columns[e]) / stretch - first] = true;
    int listed = 0;
    for (int i = 0; i < span; ++i) {
      if (!read[i]) continue;
      if (listed == count / stretch) return;
      stretches_[listed++] = static_cast<uint16_t>(i);
    }
    header_.first_stretch = first;
    header_.stretches = static_cast<uint16_t>(listed);
  }

  /// The rows start in order, so where all are short one pass of counting sorts them.
  void sort_keys() {
    constexpr uint32_t most_counted = 128;
    const auto end = keys_.begin() + header_.used_rows;
    if (std::any_of(keys_.begin(), end, [](uint32_t key) { return key >> 16 > most_counted; }))
      return std::sort(keys_.begin(), end);
    std::array<uint16_t, most_counted + 2> places{};
    std::for_each(keys_.begin(), end, [&](uint32_t key) { ++places[(key >> 16) + 1]; });
    std::partial_sum(places.begin(), places.end(), places.begin());
    std::array<uint32_t, tuning::cpu_task_rows> unsorted;
    std::for_each(unsorted.begin(), std::copy(keys_.begin(), end, unsorted.begin()),
                  [&](uint32_t key) { keys_[places[key >> 16]++] = key; });
  }

  int length(int i) const { return static_cast<int>(keys_[i] >> 16); }

  std::array<uint32_t, tuning::cpu_task_rows> keys_;  ///< A row's length above its number.
  static constexpr int stretch = tuning::cpu_stretch_columns;
  std::array<uint16_t, UINT16_MAX / stretch> stretches_;
  CpuHeader header_{};
  bool narrow_;
};

}  // namespace minimove::detail
