// The layout of a plan, which docs/kernels.md draws. Rows whose entries lie on diagonals form slices, which
// need no column indices. Other entries are cut into tasks, each the work of one warp or one CPU thread,
// unless their rows are even.
#pragma once

#include <vector>

#include "minimove/core/tuned/blocks.hpp"
#include "minimove/hyb/tiers.hpp"

namespace minimove::detail {

/// A CPU's vector lanes take the place of a warp.
inline constexpr int cpu_lanes = tuning::cpu_slice_rows;

inline constexpr uint32_t no_origin = UINT32_MAX;

template <class T>
struct StoredValues {
  Vector<T> values;
  /// If the values may change, where each came from: a place in A's ELL values and then in its COO values.
  Vector<uint32_t> origins;
};

/// One slot of up to 32 lanes of a slice: the columns rise by one from lane to lane.
struct alignas(8) Diagonal {
  int32_t first_column;  ///< That of lane 0, which may have no entry.
  uint32_t present;      ///< A bit for each lane.
};

template <int Lanes>
inline constexpr int diagonals_per_slot = (Lanes + 31) / 32;

/// Slice s has a row for each lane, from row s * lanes on. One whose rows are left to tasks has no slots.
template <class T>
struct Slices {
  Vector<int64_t> first_slots;  ///< For each slice, and one more. Empty if the plan has no slices.
  Vector<Diagonal> diagonals;
  StoredValues<T> stored;
  int slices_a_warp = 1;  ///< On a GPU.
};

/// GPU: rows of nearly one length, padded to the longest. Each has 2^sharer_bits lanes, which take its
/// entries in turn. Slot k of a warp is at (warp * slots + k) * lanes, and padding has column -1.
template <class T>
struct EvenRows {
  Vector<int32_t> columns;
  StoredValues<T> stored;
  int slots = 0, sharer_bits = 0;
};

/// How a task stores its columns.
enum class Columns : uint16_t {
  runs,    ///< GPU: 16 bits for each run of consecutive columns within a lane's entries.
  narrow,  ///< 16 bits an entry.
  wide,    ///< 32 bits an entry.
};

/// A GPU lane sums this many consecutive entries at a time. Every task's values are padded to a multiple.
inline constexpr int lane_entries = 8;
inline constexpr int sector = 32;

/// Some whole, consecutive rows, or a part of one long row.
struct alignas(16) Task {
  uint32_t value_begin;  ///< In lane_entries.
  uint32_t index_begin;  ///< In sectors.
  int32_t row;
  uint16_t count;  ///< Entries.
  uint16_t rows : 12;
  uint16_t column_code : 2;
  uint16_t has_empty_rows : 1;
  uint16_t is_part : 1;  ///< Then its indices begin with a Part, in a sector of its own.

  KOKKOS_FORCEINLINE_FUNCTION Columns columns() const { return static_cast<Columns>(column_code); }
  KOKKOS_FORCEINLINE_FUNCTION int64_t first_value() const { return int64_t{value_begin} * lane_entries; }
  KOKKOS_FORCEINLINE_FUNCTION int64_t first_byte() const { return int64_t{index_begin} * sector; }
};

/// The parts of a row are consecutive tasks.
struct Part {
  int32_t index, count;
  int32_t first;  ///< How many parts of other rows the panel has before them.
};

/// Tasks for some of the entries of every row. Most plans have a single panel, or none.
template <class T>
struct Panel {
  Vector<Task> tasks;
  Vector<unsigned char> indices;
  StoredValues<T> stored;
  int task_rows = 0;  ///< The most in any task.
  int64_t parts = 0;
  bool adds = false;  ///< An earlier pass has written y, so rows without entries need no task.
  bool hot = false;   ///< Its columns count along the plan's hot columns.
};

/// Where a call's scratch memory holds what, in bytes. It begins with any room for a copy of several
/// vectors of x.
struct ScratchLayout {
  int64_t hot_x = 0, row_sums = 0, part_sums = 0, arrivals = 0, end = 0;
};

template <class T>
struct PlanData {
  int64_t rows, cols;  ///< Of op(A).
  Operation op;
  Method method;
  Slices<T> diagonals;
  EvenRows<T> even;
  std::vector<Panel<T>> panels;
  /// The most used columns, whose elements of x each product first packs together.
  Vector<int32_t> hot_columns;
  /// If the tasks take the rows in clusters, each row's place among them.
  Vector<int32_t> row_places, row_order;
  ScratchLayout scratch;
  bool copies_x = false;   ///< Whether its scratch has that room.
  bool scattered = false;  ///< Whether its gathers miss the nearest cache, or have been arranged not to.
};

/// Calls use(std::integral_constant<int, lanes>, std::integral_constant<Processor, processor>).
template <class Use>
void with_processor(const Method& method, const Use& use) {
  if (method.processor == Processor::gpu) {
    with_lanes(method, [&](auto lanes) { use(lanes, std::integral_constant<Processor, Processor::gpu>()); });
  } else if constexpr (!on_gpu) {
    use(std::integral_constant<int, cpu_lanes>(), std::integral_constant<Processor, Processor::cpu>());
  }
}

/// The shape of a product's launch, whose neighbouring blocks read the same parts of x.
inline WarpShape product_shape(const Exec& exec, const Method& method, int64_t threads,
                               int64_t shared_bytes = 0, bool runs_long = false) {
  return {threads, shared_bytes, runs_long, on_hip ? traits_of(method, exec).dies : 1,
          method.shapes.die_blocks};
}

/// What the slices before this one cost a CPU thread.
struct SliceCost {
  Span<const int64_t> first_slots;
  int64_t operator()(int64_t slice) const { return first_slots(slice) + 2 * slice; }
};

/// The same for tasks.
struct TaskCost {
  Span<const Task> tasks;
  bool skips_rows;
  int64_t operator()(int64_t task) const {
    return tasks(task).first_value() + 64 * task + (skips_rows ? 0 : tasks(task).row);
  }
};

/// kernel(Warp<Lanes>, index) for each of `count` slices or tasks. On a CPU, threads get shares of equal
/// cost, and always the same ones, so that each is the first to touch the memory that it will later read.
template <int Lanes, int Registers = tuning::ample_registers, class Where, class Cost, class Kernel>
void for_each_piece(const Where& where, const char* label, int64_t count, [[maybe_unused]] const Cost& cost,
                    const Kernel& kernel, [[maybe_unused]] const WarpShape& shape = {}) {
  if constexpr (on_gpu) {
    for_each_warp<Lanes, Registers>(where, label, count, kernel, shape);
  } else {
    const int64_t threads = smaller<int64_t>(exec_of(where).concurrency(), count);
    for_each(where, label, threads, [=](int64_t thread) {
      const int64_t all = cost(count - 1) + cost(count - 1) / count + 1;
      const auto start = [&](int64_t share) {
        return partition_point<int64_t>(0, count, [&](int64_t i) { return cost(i) < all * share / threads; });
      };
      step_through_warps<Lanes>(start(thread), start(thread + 1), kernel);
      end_streaming();
    });
  }
}

}  // namespace minimove::detail
