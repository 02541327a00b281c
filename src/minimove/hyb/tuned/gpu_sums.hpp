// The kernels of the tuned product on a GPU.
#pragma once

#include "minimove/hyb/tuned/gpu_tasks.hpp"
#include "minimove/hyb/tuned/operands.hpp"

namespace minimove::detail {

/// Each lane sums its own row, and issues the loads of several slots before it waits for any of them. A warp
/// takes a few slices, and its lanes hold their offsets and diagonals, so that no load of x waits for
/// another.
template <int Lanes, int InFlight, class T>
struct GpuSlices : SlicePass<T> {
  int64_t slices;
  int slices_a_warp;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    constexpr int per_slot = diagonals_per_slot<Lanes>, held_slots = Lanes / per_slot;
    const int64_t first = index * slices_a_warp;
    const auto count = static_cast<int>(smaller<int64_t>(slices_a_warp, slices - first));
    const int64_t first_slot = load_constant(this->first_slots + first);
    const auto ends = warp.template collect<int>([&](int lane) {
      return static_cast<int>(load_constant(this->first_slots + first + smaller(lane + 1, count)) -
                              first_slot);
    });
    const int all_slots = warp.broadcast(ends, Lanes - 1);
    const T* values = this->values + first_slot * Lanes;
    typename Warp<Lanes>::template Private<int32_t> columns{};
    typename Warp<Lanes>::template Private<uint32_t> present{};
    int slot = 0, held_from = -held_slots;
    MINIMOVE_NO_UNROLL
    for (int slice = 0; slice < count; ++slice) {
      const int end = warp.broadcast(ends, slice);
      auto sums = warp.template collect<T>([](int) { return T(0); });
      MINIMOVE_NO_UNROLL
      for (; slot < end; slot = smaller(slot + InFlight, end)) {
        typename Warp<Lanes>::template Private<T> entries[InFlight], factors[InFlight];
        MINIMOVE_UNROLL
        for (int k = 0; k < InFlight; ++k) {
          warp.each([&](int lane) {
            entries[k][lane] = slot + k < end ? load_streaming(values + (slot + k) * Lanes + lane) : T(0);
          });
        }
        if (smaller(slot + InFlight, end) > held_from + held_slots) {
          held_from = slot;
          warp.each([&](int lane) {
            const Diagonal diagonal =
                load_constant(this->diagonals + first_slot * per_slot +
                              smaller(slot * per_slot + lane, all_slots * per_slot - 1));
            columns[lane] = diagonal.first_column;
            present[lane] = diagonal.present;
          });
        }
        MINIMOVE_UNROLL
        for (int k = 0; k < InFlight; ++k) {
          const int holder = (slot + k - held_from) * per_slot & (Lanes - 1);
          const int32_t column = warp.broadcast(columns, holder);
          LaneMask<Lanes> bits = warp.broadcast(present, holder);
          if constexpr (per_slot == 2) bits |= uint64_t{warp.broadcast(present, holder + 1)} << 32;
          warp.each([&](int lane) {
            // Padding must not touch x, which may hold NaN.
            const bool real = slot + k < end && (bits >> lane & 1) != 0;
            factors[k][lane] = real ? load_input(this->x.at(column + lane)) : T(0);
          });
        }
        MINIMOVE_UNROLL
        for (int k = 0; k < InFlight; ++k)
          warp.each([&](int lane) { sums[lane] += entries[k][lane] * factors[k][lane]; });
      }
      warp.each([&](int lane) {
        const int64_t row = (first + slice) * Lanes + lane;
        if (row < this->rows) Update<T>(this->output).store(row, sums[lane]);
      });
    }
  }
};

/// The lanes that share a row each sum some of its slots, and stop at its padding.
template <int Lanes, int InFlight, class T>
struct GpuEvenRows : EvenPass<T> {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    auto sums = warp.template collect<T>([&](int lane) {
      const int32_t* columns = this->columns + index * this->slots * Lanes + lane;
      const T* values = this->values + index * this->slots * Lanes + lane;
      T sum = 0;
      MINIMOVE_NO_UNROLL
      for (int slot = 0; slot < this->slots; slot += InFlight) {
        int32_t own[InFlight];
        T entries[InFlight], factors[InFlight];
        MINIMOVE_UNROLL
        for (int k = 0; k < InFlight; ++k) {
          const bool stored = slot + k < this->slots;
          own[k] = stored ? load_streaming(columns + (slot + k) * Lanes) : -1;
          entries[k] = stored ? load_streaming(values + (slot + k) * Lanes) : T(0);
        }
        MINIMOVE_UNROLL
        for (int k = 0; k < InFlight; ++k) factors[k] = own[k] >= 0 ? load_input(this->x.at(own[k])) : T(0);
        MINIMOVE_UNROLL
        for (int k = 0; k < InFlight; ++k) sum += entries[k] * factors[k];
        if (own[InFlight - 1] < 0) break;
      }
      return sum;
    });
    for (int distance = 1; distance < 1 << this->sharer_bits; distance *= 2) {
      const auto other = warp.exchange(sums, [&](int lane) { return lane ^ distance; });
      warp.each([&](int lane) { sums[lane] += other[lane]; });
    }
    warp.each([&](int lane) {
      const int64_t row = (index * Lanes + lane) >> this->sharer_bits;
      if (row < this->rows && (lane & ((1 << this->sharer_bits) - 1)) == 0)
        Update<T>(this->output).store(row, sums[lane]);
    });
  }
};

/// Each lane sums a segment. Sums of whole rows go to shared memory, and from there to y together; what is
/// left of a lane's sum is passed on to the next lane that ends a row.
template <int Lanes, class T>
struct GpuTasks : TaskPass<T> {
  template <class U>
  using Each = typename Warp<Lanes>::template Private<U>;

  struct Segment {
    uint32_t words[lane_entries];  ///< The columns, as they are stored.
    int32_t columns[lane_entries];
    T values[lane_entries];
    unsigned marks;
  };

  /// Lanes past the step's end load its last segment again, and end no row.
  KOKKOS_FORCEINLINE_FUNCTION void load(const Task& task, const GpuIndices& at, int step, int lane,
                                        Segment& own) const {
    const unsigned char* indices = this->indices + task.first_byte();
    const int lanes = smaller(Lanes, at.segments - step);
    const int loader = smaller(lane, lanes - 1), segment = step + loader;
    if (task.columns() == Columns::runs) {
      load_streaming<2>(indices + at.columns + segment * 8, own.words);
      own.marks = load_streaming(reinterpret_cast<const uint16_t*>(indices + at.marks) + segment);
    } else {
      if (task.columns() == Columns::narrow) {
        load_streaming<4>(indices + at.columns + segment * 16, own.words);
      } else {
        load_streaming<4>(indices + at.columns + (step + segment) * 16, own.words);
        load_streaming<4>(indices + at.columns + (step + lanes + segment) * 16, own.words + 4);
      }
      own.marks = load_streaming(indices + at.marks + segment);
    }
    const T* values = this->values + task.first_value() + step * lane_entries;
    constexpr int per_word = 16 / sizeof(T);
    MINIMOVE_UNROLL
    for (int k = 0; k < lane_entries; k += per_word)
      load_streaming<per_word>(values + place_in_step<T>(lanes, loader, k), own.values + k);
    if (lane >= lanes) own.marks &= ~0xFFU;
  }

  /// Turns each lane's first `Count` 16-bit words into columns. Lane w holds the start of window w.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION static void widen(const Warp<Lanes>& warp, const Each<int32_t>& windows,
                                                Each<Segment>& held) {
    MINIMOVE_UNROLL
    for (int k = 0; k < Count; ++k) {
      const auto word = [&](int lane) {
        return static_cast<int>(held[lane].words[k / 2] >> k % 2 * 16 & 0xFFFF);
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
                                          Each<Segment>& held) const {
    if (kind == Columns::runs) {
      widen<segment_runs>(warp, windows, held);
      warp.each([&](int lane) { expand_runs(held[lane]); });
    } else if (kind == Columns::narrow) {
      widen<lane_entries>(warp, windows, held);
    } else {
      warp.each([&](int lane) {
        MINIMOVE_UNROLL
        for (int k = 0; k < lane_entries; ++k)
          held[lane].columns[k] = static_cast<int32_t>(held[lane].words[k]);
      });
    }
  }

  /// Sums one step. `ended` counts the rows so far; lane 0's `carry` is the sum of the one that is still
  /// open.
  KOKKOS_FORCEINLINE_FUNCTION void add_up(const Warp<Lanes>& warp, Each<Segment>& held, int& ended,
                                          Each<T>& carry) const {
    T* sums = warp.template shared<T>();
    struct Gathered {
      T at[lane_entries];
    };
    Each<Gathered> factors;
    Each<int> first_row;
    warp.each([&](int lane) {
      MINIMOVE_UNROLL
      for (int k = 0; k < lane_entries; ++k)
        factors[lane].at[k] = load_input(this->x.at(held[lane].columns[k]));
      first_row[lane] = ended;
    });
    const auto ends =
        warp.template collect<int>([&](int lane) { return count_ones(held[lane].marks & 0xFFU); });
    MINIMOVE_UNROLL
    for (int bit = 0; 1 << bit <= lane_entries; ++bit) {
      const auto votes = warp.votes([&](int lane) { return (ends[lane] >> bit & 1) != 0; });
      warp.each([&](int lane) { first_row[lane] += lanes_below(votes, lane) << bit; });
      ended += count_ones(votes) << bit;
    }
    auto open = warp.template collect<T>([&](int lane) {
      T sum = lane == 0 ? carry[lane] : T(0);
      int row = first_row[lane];
      MINIMOVE_UNROLL
      for (int k = 0; k < lane_entries; ++k) {
        sum += held[lane].values[k] * factors[lane].at[k];
        if ((held[lane].marks >> k & 1) == 0) continue;
        sums[row++] = sum;
        sum = 0;
      }
      return sum;
    });
    // A lane's bit stays set while no row ends in it or in the distance - 1 lanes below it.
    auto within_row = warp.votes([&](int lane) { return ends[lane] == 0 && lane > 0; });
    MINIMOVE_NO_UNROLL
    for (int distance = 1; distance < Lanes && within_row != 0; distance *= 2) {
      const auto lower = warp.exchange(open, [&](int lane) { return (lane - distance) & (Lanes - 1); });
      warp.each([&](int lane) {
        if ((within_row >> lane & 1) != 0) open[lane] += lower[lane];
      });
      within_row &= within_row << distance;
    }
    carry = warp.exchange(open, [](int lane) { return (lane - 1) & (Lanes - 1); });
    warp.each([&](int lane) {
      if (ends[lane] > 0 && lane > 0) sums[first_row[lane]] += carry[lane];
    });
  }

  /// Lane w holds word w of the bits of the rows that have entries.
  KOKKOS_FORCEINLINE_FUNCTION void store(const Warp<Lanes>& warp, const Task& task,
                                         const Each<uint32_t>& used_rows) const {
    const T* sums = warp.template shared<T>();
    const Update<T> update(this->output);
    MINIMOVE_NO_UNROLL
    for (int first = 0; first < task.rows; first += Lanes) {
      auto used = ~LaneMask<Lanes>{0};
      if (task.has_empty_rows != 0) {
        const auto words = warp.exchange(used_rows, [&](int lane) { return (first + lane) / 32; });
        used = warp.votes([&](int lane) { return (words[lane] >> lane % 32 & 1) != 0; });
      }
      warp.each([&](int lane) {
        const bool has_sum = (used >> lane & 1) != 0;
        if (first + lane >= task.rows || (!has_sum && this->output.adds)) return;
        update.template store<true>(task.row + first + lane, has_sum ? sums[lanes_below(used, lane)] : T(0));
      });
      sums += count_ones(used);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    const Task task = load_constant(this->tasks + index);
    const GpuIndices at(task);
    const auto* words = reinterpret_cast<const uint32_t*>(this->indices + task.first_byte());
    const auto used_rows = warp.template collect<uint32_t>([&](int lane) {
      return task.has_empty_rows != 0
                 ? load_streaming(words + at.used_rows / 4 + lane % (tuning::gpu_task_rows / 32))
                 : 0;
    });
    const auto windows = warp.template collect<int32_t>([&](int lane) {
      return static_cast<int32_t>(
          task.columns() != Columns::wide ? load_streaming(words + at.windows / 4 + lane % window_count) : 0);
    });
    auto carry = warp.template collect<T>([](int) { return T(0); });
    int ended = 0;
    MINIMOVE_NO_UNROLL
    for (int step = 0; step < at.segments; step += Lanes) {
      Each<Segment> held;
      warp.each([&](int lane) { load(task, at, step, lane, held[lane]); });
      decode(warp, task.columns(), windows, held);
      add_up(warp, held, ended, carry);
    }
    warp_barrier();
    if (task.is_part == 0) return store(warp, task, used_rows);
    this->parts.join(warp, index, *reinterpret_cast<const Part*>(words), *warp.template shared<T>(), task.row,
                     this->output);
  }
};

}  // namespace minimove::detail
