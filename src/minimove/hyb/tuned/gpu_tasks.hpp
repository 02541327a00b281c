// A task on a GPU. Its entries, in row order, are dealt out in segments of 8, one to a lane; a bit marks each
// entry that ends a row. A warp takes a step of one segment a lane at a time, and loads it in 16-byte words.
#pragma once

#include "minimove/hyb/tuned/tasks.hpp"

namespace minimove::detail {

/// A 16-bit column is 4 bits that name one of the task's windows, and 12 of an offset within it.
inline constexpr int window_bits = 12, window_count = 1 << (16 - window_bits);
/// The most runs of consecutive columns in a segment, for Columns::runs.
inline constexpr int segment_runs = 4;

/// Where a task's indices hold what, in bytes.
struct GpuIndices {
  int segments;
  int used_rows;  ///< If some are empty, a bit for each row that is not.
  int windows;    ///< Their first columns, unless the columns are wide.
  int marks;      ///< A byte a segment for the ends of rows, and with runs another for their starts.
  int columns, end;

  KOKKOS_FORCEINLINE_FUNCTION explicit GpuIndices(const Task& task)
      : segments((task.count + lane_entries - 1) / lane_entries), used_rows(task.is_part * sector) {
    const bool runs = task.columns() == Columns::runs, wide = task.columns() == Columns::wide;
    windows = used_rows + task.has_empty_rows * (tuning::gpu_task_rows / 8);
    marks = windows + (wide ? 0 : 4 * window_count);
    columns = marks + (segments * (runs ? 2 : 1) + sector - 1) / sector * sector;
    end = columns + segments * (runs ? 2 * segment_runs : wide ? 4 * lane_entries : 2 * lane_entries);
  }
};

/// Where a step of `lanes` segments holds a lane's k-th element, so that its 16-byte words lie side by side.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION int place_in_step(int lanes, int lane, int k) {
  constexpr int per_word = 16 / sizeof(T);
  return (k / per_word * lanes + lane) * per_word + k % per_word;
}

template <int Lanes>
class GpuEncoder {
 public:
  static constexpr int shared_bytes = 4 * window_count;

  /// Completes `task`, and returns the bytes of its indices.
  KOKKOS_INLINE_FUNCTION static int measure(const Warp<Lanes>& warp, const TaskDraft& draft, int64_t index,
                                            Task& task) {
    const int32_t* columns = draft.entries.columns.data() + draft.first_entries(index);
    const bool has_empty_rows = warp.votes([&](int lane) {
      for (int row = lane; row < task.rows; row += Lanes) {
        if (draft.entries.length(task.row + row) == 0) return true;
      }
      return false;
    }) != 0;
    task.has_empty_rows = has_empty_rows ? 1 : 0;
    const bool has_short_runs = warp.votes([&](int lane) {
      for (int first = lane * lane_entries; first < task.count; first += Lanes * lane_entries) {
        if (count_ones(run_starts(columns, first, task.count)) > segment_runs) return true;
      }
      return false;
    }) != 0;
    // A few entries are not worth the windows.
    const bool fits = task.count > 2 * window_count && cover(warp, columns, task.count);
    task.column_code = static_cast<uint16_t>(!fits            ? Columns::wide
                                             : has_short_runs ? Columns::narrow
                                                              : Columns::runs);
    return GpuIndices(task).end;
  }

  template <class T>
  KOKKOS_INLINE_FUNCTION static void fill(const Warp<Lanes>& warp, const TaskDraft& draft, int64_t index,
                                          unsigned char* indices, const ValueWriter<T>& writer) {
    const Task task = draft.tasks(index);
    const GpuIndices at(task);
    if (task.columns() != Columns::wide)
      cover(warp, &draft.entries.columns(draft.first_entries(index)), task.count);
    const int32_t* windows = warp.template shared<int32_t>();
    warp.each([&](int lane) {
      if (task.columns() != Columns::wide && lane < window_count)
        reinterpret_cast<int32_t*>(indices + at.windows)[lane] = windows[lane];
      if (task.has_empty_rows != 0 && lane < tuning::gpu_task_rows / 8) {
        unsigned used = 0;
        for (int k = 0; k < 8 && 8 * lane + k < task.rows; ++k)
          used |= draft.entries.length(task.row + 8 * lane + k) > 0 ? 1U << k : 0;
        indices[at.used_rows + lane] = static_cast<unsigned char>(used);
      }
      for (int segment = lane; segment < at.segments; segment += Lanes)
        fill_segment(draft, index, segment, windows, indices, writer);
    });
  }

 private:
  /// A bit for each entry of a segment that does not follow on from the column before it.
  KOKKOS_INLINE_FUNCTION static unsigned run_starts(const int32_t* columns, int first, int count) {
    unsigned starts = 1;
    for (int k = 1; k < smaller(+lane_entries, count - first); ++k)
      starts |= columns[first + k] - 1 != columns[first + k - 1] ? 1U << k : 0;
    return starts;
  }

  /// Leaves windows in the warp's shared memory, each starting at the lowest column that those before it
  /// miss. Returns whether they cover all.
  KOKKOS_INLINE_FUNCTION static bool cover(const Warp<Lanes>& warp, const int32_t* columns, int count) {
    int32_t* windows = warp.template shared<int32_t>();
    int64_t covered = 0;
    int32_t lowest = 0;
    for (int window = 0; window <= window_count; ++window) {
      if (lowest != INT32_MAX) {
        lowest = warp.min(warp.template collect<int32_t>([&](int lane) {
          int32_t own = INT32_MAX;
          for (int e = lane; e < count; e += Lanes)
            own = columns[e] >= covered ? smaller(own, columns[e]) : own;
          return own;
        }));
      }
      covered = int64_t{lowest} + (1 << window_bits);
      if (window < window_count) warp.once([&] { windows[window] = lowest; });
    }
    warp_barrier();
    return lowest == INT32_MAX;
  }

  KOKKOS_INLINE_FUNCTION static uint16_t shorten(const int32_t* windows, int32_t column) {
    const int window = partition_point(1, +window_count, [&](int w) { return windows[w] <= column; }) - 1;
    return static_cast<uint16_t>(window << window_bits | (column - windows[window]));
  }

  KOKKOS_INLINE_FUNCTION static unsigned row_ends(const TaskDraft& draft, int64_t index, int first) {
    const int rows = draft.tasks(index).rows;
    unsigned ends = 0;
    for (int row = partition_point(0, rows, [&](int r) { return draft.end_of_row(index, r) <= first; });
         row < rows && draft.end_of_row(index, row) <= first + lane_entries; ++row)
      ends |= 1U << (draft.end_of_row(index, row) - 1 - first);
    return ends;
  }

  /// Padding follows the last end of a row, so its sum is never used. It repeats the last column.
  template <class T>
  KOKKOS_INLINE_FUNCTION static void fill_segment(const TaskDraft& draft, int64_t index, int segment,
                                                  const int32_t* windows, unsigned char* indices,
                                                  const ValueWriter<T>& writer) {
    const Task task = draft.tasks(index);
    const GpuIndices at(task);
    const int32_t* columns = &draft.entries.columns(draft.first_entries(index));
    const int64_t* places = &draft.entries.places(draft.first_entries(index));
    const int lane = segment % Lanes, first = segment * lane_entries, step = (segment - lane) * lane_entries;
    const int lanes = smaller(Lanes, at.segments - (segment - lane));
    const bool runs = task.columns() == Columns::runs;
    const unsigned starts = runs ? run_starts(columns, first, task.count) : 0;
    // Within one row the order is free, and neighbouring lanes then gather neighbouring columns.
    const bool across = task.rows == 1 && !runs && step + Lanes * lane_entries <= task.count;
    auto* shorts = reinterpret_cast<uint16_t*>(indices + at.columns);
    for (int k = 0; k < lane_entries; ++k) {
      const int e = across ? step + k * Lanes + lane : first + k;
      const int64_t value = task.first_value() + step + place_in_step<T>(lanes, lane, k);
      if (e < task.count) {
        writer.store(value, places[e]);
      } else {
        writer.pad(value);
      }
      const int32_t column = columns[smaller(e, task.count - 1)];
      if (task.columns() == Columns::wide) {
        reinterpret_cast<int32_t*>(indices + at.columns)[step + place_in_step<int32_t>(lanes, lane, k)] =
            column;
      } else if (!runs) {
        shorts[first + k] = shorten(windows, column);
      } else if ((starts >> k & 1) != 0) {
        for (int run = ones_below(starts, k); run < segment_runs; ++run)
          shorts[segment * segment_runs + run] = shorten(windows, column);
      }
    }
    const unsigned ends = row_ends(draft, index, first);
    if (runs) {
      reinterpret_cast<uint16_t*>(indices + at.marks)[segment] = static_cast<uint16_t>(starts << 8 | ends);
    } else {
      indices[at.marks + segment] = static_cast<unsigned char>(ends);
    }
  }
};

}  // namespace minimove::detail
