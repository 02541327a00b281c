// The kernels of the tuned product of one vector on a GPU.
#pragma once

#include "minimove/hyb/tuned/gpu_task_reader.hpp"

namespace minimove::detail {

/// Each lane sums its own row, and issues the loads of several slots before it waits for any of them. A warp
/// takes a few slices, and its lanes hold their offsets and diagonals, so that no load of x waits for
/// another.
template <int Lanes, int InFlight, class T>
struct GpuSlices : SlicePass<T> {
  int64_t slices;
  int slices_a_warp;

  /// Each lane gets its own diagonal's word of a slot that the lanes hold. An AMD GPU reads it into a scalar
  /// register. Given that form, nvcc puts off the loads of the entries until those of x, which costs a
  /// quarter of the speed.
  template <class Words>
  KOKKOS_FORCEINLINE_FUNCTION static Words of_slot(const Warp<Lanes>& warp, const Words& held, int slot) {
    const auto holder = [&](int lane) {
      return (slot * diagonals_per_slot<Lanes> + lane / 32) & (Lanes - 1);
    };
    if constexpr (on_hip) {
      const auto low = warp.broadcast(held, holder(0)), high = warp.broadcast(held, holder(Lanes - 1));
      Words own;
      warp.each([&](int lane) { own[lane] = lane < 32 ? low : high; });
      return own;
    } else {
      return warp.exchange(held, holder);
    }
  }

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
          const int32_t column = warp.broadcast(columns, (slot + k - held_from) * per_slot & (Lanes - 1));
          const auto bits = of_slot(warp, present, slot + k - held_from);
          warp.each([&](int lane) {
            // Padding must not touch x, which may hold NaN.
            const bool real = slot + k < end && (bits[lane] >> lane % 32 & 1) != 0;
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

/// Sums of whole rows go to shared memory, and from there to y together.
template <int Lanes, class T>
struct GpuTasks : GpuTaskReader<Lanes, T> {
  template <class U>
  using Each = typename Warp<Lanes>::template Private<U>;

  KOKKOS_FORCEINLINE_FUNCTION void store(const Warp<Lanes>& warp, const Task& task,
                                         const Each<uint32_t>& used_rows) const {
    const T* sums = warp.template shared<T>();
    const Update<T> update(this->output);
    MINIMOVE_NO_UNROLL
    for (int first = 0; first < task.rows; first += Lanes) {
      const auto used =
          task.has_empty_rows != 0 ? this->used_from(warp, used_rows, first) : ~LaneMask<Lanes>{0};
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
    const auto used_rows = this->load_used_rows(warp, task);
    T* sums = warp.template shared<T>();
    auto carry = warp.template collect<T>([](int) { return T(0); });
    this->template for_each_step<true>(warp, task, [&](const auto& step, int ended) {
      this->add_up(warp, step, this->x, sums + ended, carry);
    });
    warp_barrier();
    if (task.is_part == 0) return store(warp, task, used_rows);
    this->join(warp, task, sums, 1);
  }
};

}  // namespace minimove::detail
