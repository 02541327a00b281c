// What the GPU's kernels for one vector and for several have in common: going through a task, a step at a
// time.
#pragma once

#include "minimove/hyb/tuned/gpu_tasks.hpp"
#include "minimove/hyb/tuned/operands.hpp"

namespace minimove::detail {

template <int Lanes, class T>
struct GpuTaskReader : TaskPass<T> {
  template <class U>
  using Each = typename Warp<Lanes>::template Private<U>;

  /// A segment's columns and marks, as they are stored.
  struct Stored {
    uint32_t words[lane_entries];
    unsigned marks;
  };
  struct Segment {
    int32_t columns[lane_entries];
    T values[lane_entries];
    unsigned marks;
  };

  // Lanes past the step's end load its last segment again, and end no row.

  KOKKOS_FORCEINLINE_FUNCTION void load_columns(const Task& task, const GpuIndices& at, int step, int lane,
                                                Stored& own) const {
    const unsigned char* indices = this->indices + task.first_byte();
    const int lanes = smaller(Lanes, at.segments - step), segment = step + smaller(lane, lanes - 1);
    if (task.columns() == Columns::runs) {
      load_streaming<2>(indices + at.columns + segment * 8, own.words);
      own.marks = load_streaming(reinterpret_cast<const uint16_t*>(indices + at.marks) + segment);
      return;
    }
    if (task.columns() == Columns::narrow) {
      load_streaming<4>(indices + at.columns + segment * 16, own.words);
    } else {
      load_streaming<4>(indices + at.columns + (step + segment) * 16, own.words);
      load_streaming<4>(indices + at.columns + (step + lanes + segment) * 16, own.words + 4);
    }
    own.marks = load_streaming(indices + at.marks + segment);
  }

  KOKKOS_FORCEINLINE_FUNCTION void load_values(const Task& task, const GpuIndices& at, int step, int lane,
                                               Segment& own) const {
    const int lanes = smaller(Lanes, at.segments - step);
    const T* values = this->values + task.first_value() + step * lane_entries;
    constexpr int per_word = 16 / sizeof(T);
    MINIMOVE_UNROLL
    for (int k = 0; k < lane_entries; k += per_word)
      load_streaming<per_word>(values + place_in_step<T>(lanes, smaller(lane, lanes - 1), k), own.values + k);
  }

  /// Turns each lane's first `Count` 16-bit words into columns. Lane w holds the start of window w.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION static void widen(const Warp<Lanes>& warp, const Each<int32_t>& windows,
                                                const Each<Stored>& stored, Each<Segment>& held) {
    MINIMOVE_UNROLL
    for (int k = 0; k < Count; ++k) {
      const auto word = [&](int lane) {
        return static_cast<int>(stored[lane].words[k / 2] >> k % 2 * 16 & 0xFFFF);
      };
      const auto starts = warp.exchange(windows, [&](int lane) { return word(lane) >> window_bits; });
      warp.each(
          [&](int lane) { held[lane].columns[k] = starts[lane] + (word(lane) & ((1 << window_bits) - 1)); });
    }
  }

  /// From the first columns of its runs to all of a segment's. Padding may run on past the last column.
  KOKKOS_FORCEINLINE_FUNCTION void expand_runs(Segment& own) const {
    static_assert(segment_runs == 4);
    int32_t next = own.columns[1], second = own.columns[2];
    const int32_t third = own.columns[3];
    MINIMOVE_UNROLL
    for (int k = 1; k < lane_entries; ++k) {
      const bool starts = (own.marks >> (8 + k) & 1) != 0;
      own.columns[k] = starts ? next : smaller(own.columns[k - 1] + 1, this->last_column);
      next = starts ? second : next;
      second = starts ? third : second;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void decode(const Warp<Lanes>& warp, Columns kind, const Each<int32_t>& windows,
                                          const Each<Stored>& stored, Each<Segment>& held) const {
    if (kind == Columns::runs) {
      widen<segment_runs>(warp, windows, stored, held);
      warp.each([&](int lane) { expand_runs(held[lane]); });
    } else if (kind == Columns::narrow) {
      widen<lane_entries>(warp, windows, stored, held);
    } else {
      warp.each([&](int lane) {
        MINIMOVE_UNROLL
        for (int k = 0; k < lane_entries; ++k)
          held[lane].columns[k] = static_cast<int32_t>(stored[lane].words[k]);
      });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION const uint32_t* words_of(const Task& task) const {
    return reinterpret_cast<const uint32_t*>(this->indices + task.first_byte());
  }

  /// Lane w gets word w of the bits of the rows that have entries.
  KOKKOS_FORCEINLINE_FUNCTION Each<uint32_t> load_used_rows(const Warp<Lanes>& warp, const Task& task) const {
    return warp.template collect<uint32_t>([&](int lane) {
      return task.has_empty_rows != 0 ? load_streaming(words_of(task) + GpuIndices(task).used_rows / 4 +
                                                       lane % (tuning::gpu_task_rows / 32))
                                      : 0;
    });
  }

  /// A bit for each of the rows from `first` on that has entries.
  KOKKOS_FORCEINLINE_FUNCTION static LaneMask<Lanes> used_from(const Warp<Lanes>& warp,
                                                               const Each<uint32_t>& used_rows, int first) {
    const auto words = warp.exchange(used_rows, [&](int lane) { return (first + lane) / 32; });
    return warp.votes([&](int lane) { return (words[lane] >> lane % 32 & 1) != 0; });
  }

  /// One segment for each lane.
  struct Step {
    Each<Segment> held;
    Each<int> first_row;  ///< How many rows end before a lane's segment, in this step.
    int rows = 0;         ///< How many end in it.
  };

  /// Calls use(step, rows that ended before it). With `Ahead` it loads the columns a step early, so that the
  /// gathers wait together with the values, and not after them.
  template <bool Ahead = false, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_step(const Warp<Lanes>& warp, const Task& task,
                                                 const Use& use) const {
    const GpuIndices at(task);
    const auto windows = warp.template collect<int32_t>([&](int lane) {
      return static_cast<int32_t>(task.columns() != Columns::wide
                                      ? load_streaming(words_of(task) + at.windows / 4 + lane % window_count)
                                      : 0);
    });
    Each<Stored> stored;
    const auto load_stored = [&](int first) {
      if (first < at.segments)
        warp.each([&](int lane) { load_columns(task, at, first, lane, stored[lane]); });
    };
    if (Ahead) load_stored(0);
    MINIMOVE_NO_UNROLL
    for (int first = 0, ended = 0; first < at.segments; first += Lanes) {
      Step step;
      if (!Ahead) load_stored(first);
      warp.each([&](int lane) {
        load_values(task, at, first, lane, step.held[lane]);
        step.held[lane].marks = stored[lane].marks & (first + lane < at.segments ? ~0U : ~0xFFU);
        step.first_row[lane] = 0;
      });
      decode(warp, task.columns(), windows, stored, step.held);
      if (Ahead) load_stored(first + Lanes);
      const auto ends =
          warp.template collect<int>([&](int lane) { return count_ones(step.held[lane].marks & 0xFFU); });
      MINIMOVE_UNROLL
      for (int bit = 0; 1 << bit <= lane_entries; ++bit) {
        const auto votes = warp.votes([&](int lane) { return (ends[lane] >> bit & 1) != 0; });
        warp.each([&](int lane) { step.first_row[lane] += lanes_below(votes, lane) << bit; });
        step.rows += count_ones(votes) << bit;
      }
      use(step, ended);
      ended += step.rows;
    }
  }

  /// `open` is what each lane has summed since its last end of a row, and `within_row` has a bit for each
  /// that ended none. Returns to each lane what those `first_distance` apart below it leave open; the lowest
  /// get what the step does.
  template <class Sum>
  KOKKOS_FORCEINLINE_FUNCTION static Each<Sum> pass_on(const Warp<Lanes>& warp, Each<Sum> open,
                                                       LaneMask<Lanes> within_row, int first_distance) {
    // A lane's bit stays set while no row ends in it or in those within the distance below it.
    MINIMOVE_NO_UNROLL
    for (int distance = first_distance; distance < Lanes && within_row != 0; distance *= 2) {
      const auto lower = warp.exchange(open, [&](int lane) { return (lane - distance) & (Lanes - 1); });
      warp.each([&](int lane) {
        if ((within_row >> lane & 1) != 0) open[lane] += lower[lane];
      });
      within_row &= within_row << distance;
    }
    return warp.exchange(open, [&](int lane) { return (lane - first_distance) & (Lanes - 1); });
  }

  /// Each lane sums its segment for one vector, and the sums of the rows that end go to `sums`. Lane 0's
  /// `carry` is the sum of the row that is still open.
  template <class X>
  KOKKOS_FORCEINLINE_FUNCTION static void add_up(const Warp<Lanes>& warp, const Step& step, const X& x,
                                                 T* sums, Each<T>& carry) {
    const auto ends_row = [&](int lane) { return (step.held[lane].marks & 0xFFU) != 0; };
    const auto open = warp.template collect<T>([&](int lane) {
      const Segment& own = step.held[lane];
      T factors[lane_entries];
      MINIMOVE_UNROLL
      for (int k = 0; k < lane_entries; ++k) factors[k] = load_input(x.at(own.columns[k]));
      T sum = lane == 0 ? carry[lane] : T(0);
      int row = step.first_row[lane];
      MINIMOVE_UNROLL
      for (int k = 0; k < lane_entries; ++k) {
        sum += own.values[k] * factors[k];
        if ((own.marks >> k & 1) == 0) continue;
        sums[row++] = sum;
        sum = 0;
      }
      return sum;
    });
    carry = pass_on<T>(warp, open, warp.votes([&](int lane) { return !ends_row(lane) && lane > 0; }), 1);
    warp.each([&](int lane) {
      if (ends_row(lane) && lane > 0) sums[step.first_row[lane]] += carry[lane];
    });
  }
};

}  // namespace minimove::detail
