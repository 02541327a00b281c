// The layout of a plan, which docs/plan.md draws. op(A) is cut into slices, each the work of one warp or one
// set of vector lanes. Entry i of a slice belongs to lane i % lanes, so that a warp's loads are contiguous.
//
// Short rows go one to a lane, sorted by length within a window of rows where that saves padding.
// A long row is spread over the lanes of its own slices, and their sums are reduced in a fixed order:
// this is the segmented reduction that takes the place of the COO part's atomic adds.
#pragma once

#include <vector>

#include "minimove/core/tuned/blocks.hpp"
#include "minimove/hyb/tiers.hpp"

namespace minimove::detail {

using tuning::part_entries;
using tuning::window_rows;

/// A CPU's vector lanes take the place of a warp.
inline constexpr int cpu_lanes = tuning::cpu_slice_rows;

enum class Shape : std::uint8_t {
  rows,         ///< Lane l has row `row + l`.
  sorted_rows,  ///< Lane l has the row at position `row + l` of the panel's order.
  whole_row,    ///< All lanes share row `row`.
  row_part,     ///< The same, and so do the neighbouring slices.
};

enum class Indexing : std::uint8_t {
  implied,  ///< In each slot the columns rise by one from lane to lane: a Diagonal for each 32 lanes.
  narrow,   ///< 16 bits an entry, above column_base.
  wide,     ///< 32 bits an entry.
};

inline constexpr uint16_t narrow_padding = 0xFFFF;
inline constexpr int32_t wide_padding = -1;

struct alignas(8) Diagonal {
  int32_t first_column;  ///< That of lane 0, which may have no entry.
  uint32_t present;      ///< A bit for each lane.
};

template <int Lanes>
inline constexpr int diagonals_per_slot = (Lanes + 31) / 32;

struct alignas(16) Slice {
  int64_t value_begin;
  int64_t index_begin;  ///< In 4-byte words.
  int32_t row;
  int32_t column_base;
  int32_t count;        ///< Entries, with padding.
  uint16_t full_slots;  ///< Leading slots that have no padding, if the columns are explicit.
  Indexing indexing;
  Shape shape;

  KOKKOS_FORCEINLINE_FUNCTION bool shares_row() const { return shape >= Shape::whole_row; }
};

/// A row whose slices each leave a partial sum.
struct SplitRow {
  int64_t first_slice;
  int32_t row, parts;
};

/// The structure of one range of op(A)'s columns. Most matrices have a single panel.
struct PanelLayout {
  Vector<Slice> slices;
  Vector<uint16_t> order;  ///< For each position in a sorted window, the row within that window.
  Vector<int32_t> indices;
  Vector<SplitRow> split_rows;
  Vector<int64_t> shares;  ///< CPU: the slices at which each thread starts, balanced by entries.
  int64_t split_count = 0;
  int64_t value_count = 0;
};

template <class T>
struct Panel {
  PanelLayout layout;
  Vector<T> values;
  /// If the values may change, where each came from: a place in A's ELL values and then in its COO values.
  Vector<uint32_t> origins;
};

inline constexpr uint32_t no_origin = UINT32_MAX;

template <class T>
struct PlanData {
  int64_t rows;  ///< Of op(A).
  Operation op;
  Method method;
  std::vector<Panel<T>> panels;
};

/// x, for the inner loops. They are compiled apart for a contiguous one.
template <class T, bool Strided>
struct Factors {
  static constexpr bool strided = Strided;
  const T* data;
  int64_t stride;
  KOKKOS_FORCEINLINE_FUNCTION const T* at(int64_t column) const {
    return data + (Strided ? column * stride : column);
  }
};

/// The row of a lane in a slice of short rows.
KOKKOS_FORCEINLINE_FUNCTION int64_t row_of_lane(const Slice& slice, const Span<const uint16_t>& order,
                                                int lane) {
  const int64_t position = int64_t{slice.row} + lane;
  return slice.shape == Shape::rows ? position : position / window_rows * window_rows + order(position);
}

/// Calls use(std::integral_constant<int, rows of a slice>, std::integral_constant<Processor, processor>).
template <class Use>
void with_slices(const Method& method, const Use& use) {
  if (method.processor == Processor::gpu) {
    with_lanes(method, [&](auto lanes) { use(lanes, std::integral_constant<Processor, Processor::gpu>()); });
  } else if constexpr (!on_gpu) {
    use(std::integral_constant<int, cpu_lanes>(), std::integral_constant<Processor, Processor::cpu>());
  }
}

/// kernel(Warp<Lanes>, slice index) for each slice of a panel. On a CPU a thread always gets the same
/// slices, so that it is the first to touch the memory that it will later read.
template <int Lanes, int Threads = tuning::warp_block_threads, int Resident = 1, class Where, class Kernel>
void for_each_slice(const Where& where, const char* label, const PanelLayout& layout, const Kernel& kernel) {
#if MINIMOVE_ON_GPU
  for_each_warp<Lanes, Threads, Resident>(where, label, layout.slices.extent(0), kernel);
#else
  const Span<const int64_t> shares = layout.shares;
  for_each(where, label, shares.extent(0) - 1, [=](int64_t share) {
    for (int64_t slice = shares(share); slice < shares(share + 1); ++slice) kernel(Warp<Lanes>(), slice);
  });
#endif
}

}  // namespace minimove::detail
