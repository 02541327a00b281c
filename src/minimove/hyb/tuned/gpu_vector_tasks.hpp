// The GPU's kernels for several vectors, on tasks.
#pragma once

#include "minimove/hyb/tuned/gpu_task_reader.hpp"
#include "minimove/hyb/tuned/gpu_vectors.hpp"

namespace minimove::detail {

/// A warp's shared memory has the sums of a part of a row; the row of y for each sum of a task; and then the
/// kernel's own.
template <int Lanes, class T>
struct GpuTasksOfVectors : GpuTaskReader<Lanes, T> {
  int task_rows;  ///< The most in any task, up to a multiple of 4.

  KOKKOS_FORCEINLINE_FUNCTION int own_offset() const { return tuning::pass_bytes + 4 * task_rows; }
  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION static U* shared_at(const Warp<Lanes>& warp, int offset) {
    return reinterpret_cast<U*>(warp.template shared<char>() + offset);
  }

  /// Lists the rows that have entries, and calls scale(row, lane) for each other, on the 2^bits lanes that
  /// share an entry.
  template <class Scale>
  KOKKOS_FORCEINLINE_FUNCTION const int32_t* list_rows(const Warp<Lanes>& warp, const Task& task, int bits,
                                                       const Scale& scale) const {
    const auto used_rows = this->load_used_rows(warp, task);
    auto* list = shared_at<int32_t>(warp, tuning::pass_bytes);
    MINIMOVE_NO_UNROLL
    for (int first = 0, listed = 0; first < task.rows; first += Lanes) {
      const int rows = smaller(Lanes, task.rows - first);
      const auto used =
          task.has_empty_rows != 0 ? this->used_from(warp, used_rows, first) : ~LaneMask<Lanes>{0};
      warp.each([&](int lane) {
        if (lane < rows && (used >> lane & 1) != 0)
          list[listed + lanes_below(used, lane)] = static_cast<int32_t>(this->row_of(task, first + lane));
        if (task.has_empty_rows == 0 || this->output.adds) return;
        MINIMOVE_NO_UNROLL
        for (int row = lane >> bits; row < rows; row += Lanes >> bits) {
          if ((used >> row & 1) == 0) scale(task.row + first + row, lane);
        }
      });
      listed += count_ones(used);
    }
    warp_barrier();
    return list;
  }
};

/// x lies row by row. The lanes that share an entry go through their own segments together. Their first row
/// has to wait, in shared memory, for what the lanes below them leave open. The rows that end are staged
/// there too, as far as there is room, so that short rows of y are written in whole sectors.
template <int Lanes, class T, class Packs>
struct GpuTasksByRows : GpuTasksOfVectors<Lanes, T> {
  template <class U>
  using Each = typename Warp<Lanes>::template Private<U>;
  using Step = typename GpuTaskReader<Lanes, T>::Step;
  using Sum = typename Packs::Sum;
  static constexpr int in_flight = on_hip && sizeof(T) == 16 ? 2 : 4;  ///< More would spill registers.
  Packs packs;
  const int32_t* hot_columns;  ///< Null unless the panel counts along those.
  int staged_rows;

  int shared_bytes() const {
    return this->own_offset() + Lanes * sizeof(Sum) + round_up(staged_rows * packs.vectors * sizeof(T), 16);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_staged(const Warp<Lanes>& warp, const Update<T>& update,
                                                const T* staged, const int32_t* rows, int count) const {
    static_assert(tuning::staged_bytes / sizeof(T) * (tuning::pass_bytes / sizeof(T)) <= 1 << 16,
                  "for the division");
    const int vectors = packs.vectors, reciprocal = (1 << 16) / vectors + 1;
    const Column<T> y(this->output.y, this->output.stride);
    warp_barrier();
    warp.each([&](int lane) {
      MINIMOVE_NO_UNROLL
      for (int i = lane; i < count * vectors; i += Lanes) {
        const int k = i * reciprocal >> 16;
        update.template store_at<true>(y.at(rows[k]) + (i - k * vectors) * packs.step_of(this->output),
                                       staged[i]);
      }
    });
    warp_barrier();
  }

  /// Adds entries [From, From + in_flight) of the segment of lane holder(lane), and calls end_row(lane) after
  /// each that is marked.
  template <int From, class Holder, class EndRow>
  KOKKOS_FORCEINLINE_FUNCTION void add_entries(const Warp<Lanes>& warp, const Step& step,
                                               const Holder& holder, const Each<unsigned>& marks,
                                               Each<Sum>& open, const EndRow& end_row) const {
    Each<Sum> factors[in_flight];
    MINIMOVE_UNROLL
    for (int k = 0; k < in_flight; ++k) {
      const auto columns = warp.exchange(
          warp.template collect<int32_t>([&](int lane) { return step.held[lane].columns[From + k]; }),
          holder);
      warp.each(
          [&](int lane) { factors[k][lane] = packs.load(this->x, packs.of_lane(lane), columns[lane]); });
    }
    MINIMOVE_UNROLL
    for (int k = 0; k < in_flight; ++k) {
      const auto values = warp.exchange(
          warp.template collect<T>([&](int lane) { return step.held[lane].values[From + k]; }), holder);
      warp.each([&](int lane) {
        open[lane].add(values[lane], factors[k][lane]);
        if ((marks[lane] >> (From + k) & 1) != 0) end_row(lane);
      });
    }
    if constexpr (From + in_flight < lane_entries)
      add_entries<From + in_flight>(warp, step, holder, marks, open, end_row);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    const Task task = load_constant(this->tasks + index);
    const int sharers = 1 << packs.bits;
    const Update<T> update(this->output);
    const auto store = [&](int32_t row, int lane, const Sum& sum) {
      packs.store(update, this->output, packs.of_lane(lane), row, sum);
    };
    const int32_t* rows =
        this->list_rows(warp, task, packs.bits, [&](int32_t row, int lane) { store(row, lane, {}); });
    Sum* first_sums = this->template shared_at<Sum>(warp, this->own_offset());
    T* staged = reinterpret_cast<T*>(first_sums + Lanes);
    auto open = warp.template collect<Sum>([](int) { return Sum{}; });
    this->for_each_step(warp, task, [&](Step& step, int ended) {
      const auto first_rows =
          warp.exchange(step.first_row, [&](int lane) { return lane - packs.of_lane(lane); });
      auto next_rows = first_rows;
      const auto finish = [&](int k, int lane, const Sum& sum) {
        if (k >= staged_rows) return store(rows[ended + k], lane, sum);
        packs.copy(sum, packs.of_lane(lane), staged + k * packs.vectors);
      };
      const auto marks = warp.template collect<unsigned>([&](int lane) {
        MINIMOVE_UNROLL
        for (int32_t& column : step.held[lane].columns)
          column = hot_columns != nullptr ? load_constant(hot_columns + column) : column;
        return step.held[lane].marks;
      });
      MINIMOVE_NO_UNROLL
      for (int sharer = 0; sharer < sharers; ++sharer) {
        const auto holder = [&](int lane) { return lane - packs.of_lane(lane) + sharer; };
        add_entries<0>(warp, step, holder, warp.exchange(marks, holder), open, [&](int lane) {
          if (next_rows[lane] == first_rows[lane]) {
            first_sums[lane] = open[lane];
          } else {
            finish(next_rows[lane], lane, open[lane]);
          }
          ++next_rows[lane];
          open[lane] = {};
        });
      }
      const auto ends_row = [&](int lane) { return next_rows[lane] > first_rows[lane]; };
      open = this->template pass_on<Sum>(
          warp, open, warp.votes([&](int lane) { return !ends_row(lane) && lane >= sharers; }), sharers);
      warp.each([&](int lane) {
        Sum sum = lane >= sharers ? open[lane] : Sum{};
        if (lane >= sharers) open[lane] = {};
        if (!ends_row(lane)) return;
        sum += first_sums[lane];
        if (task.is_part == 0) return finish(first_rows[lane], lane, sum);
        warp.template shared<Sum>()[packs.of_lane(lane)] = sum;
      });
      if (task.is_part == 0)
        store_staged(warp, update, staged, rows + ended, smaller(step.rows, staged_rows));
    });
    warp_barrier();
    if (task.is_part != 0) this->join(warp, task, warp.template shared<T>(), packs.vectors);
  }
};

/// x lies vector by vector. Each step is read once, and summed for one vector after another. Lane v keeps the
/// open row's sum for vector v.
template <int Lanes, class T>
struct GpuTasksByVectors : GpuTasksOfVectors<Lanes, T> {
  int vectors;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    const Task task = load_constant(this->tasks + index);
    const Update<T> update(this->output);
    const auto store = [&](int32_t row, int v, T sum) {
      update.template store_at<true>(Column<T>(this->output.of_vector(v).y, this->output.stride).at(row),
                                     sum);
    };
    const int32_t* rows = this->list_rows(warp, task, 0, [&](int32_t row, int) {
      for (int v = 0; v < vectors; ++v) store(row, v, T(0));
    });
    T* part_sums = warp.template shared<T>();
    T* sums = this->template shared_at<T>(warp, this->own_offset());
    auto carries = warp.template collect<T>([](int) { return T(0); });
    this->for_each_step(warp, task, [&](const auto& step, int ended) {
      MINIMOVE_NO_UNROLL
      for (int v = 0; v < vectors; ++v) {
        auto carry = warp.exchange(carries, [&](int) { return v; });
        this->add_up(warp, step, Column<const T>(this->x.of_vector(v).data, this->x.stride),
                     task.is_part != 0 ? part_sums + v : sums, carry);
        const T open = warp.broadcast(carry, 0);
        warp_barrier();
        warp.each([&](int lane) {
          if (lane == v) carries[lane] = open;
          MINIMOVE_NO_UNROLL
          for (int k = lane; k < step.rows && task.is_part == 0; k += Lanes)
            store(rows[ended + k], v, sums[k]);
        });
        warp_barrier();
      }
    });
    if (task.is_part != 0) this->join(warp, task, part_sums, vectors);
  }
};

}  // namespace minimove::detail
