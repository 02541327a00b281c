#include "minimove/hyb/tuned/layout.hpp"

#include <algorithm>

namespace minimove::detail {
namespace {

/// Decides how each group of Lanes rows is stored: as one slice, or as slices of a row each.
template <int Lanes>
struct Grouping {
  static constexpr int groups_per_window = window_rows / Lanes;
  Span<const RowRange> ranges;
  int64_t rows;
  int longest_short_row;
  int entry_bytes;
  Span<int64_t> sorted;  ///< For each window, 1 if it is sorted; after the last, how many are.
  Span<uint16_t> order;

  /// A row's length as it bears on padding: long rows leave the slices anyway.
  KOKKOS_INLINE_FUNCTION int weight(int64_t row) const {
    return row < rows ? smaller(ranges(row).length, longest_short_row + 1) : 0;
  }

  KOKKOS_INLINE_FUNCTION Slice short_rows(int64_t group) const {
    Slice slice{};
    slice.row = static_cast<int32_t>(group * Lanes);
    slice.shape = sorted(group / groups_per_window) != 0 ? Shape::sorted_rows : Shape::rows;
    return slice;
  }

  /// Each lane's row length; -1 past the last row.
  KOKKOS_INLINE_FUNCTION auto lengths(const Warp<Lanes>& warp, const Slice& slice) const {
    return warp.template collect<int64_t>([&](int lane) -> int64_t {
      return int64_t{slice.row} + lane < rows ? ranges(row_of_lane(slice, order, lane)).length : -1;
    });
  }

  /// How many slices of its own each lane's row gets; all 0 if the rows stay together.
  template <class Lengths>
  KOKKOS_INLINE_FUNCTION auto own_slices(const Warp<Lanes>& warp, const Lengths& length) const {
    const int64_t longest = warp.max(length);
    const int64_t entries =
        warp.sum(warp.template collect<int64_t>([&](int l) { return larger<int64_t>(length[l], 0); }));
    const int64_t padding = longest * Lanes - entries;
    const bool apart = longest > longest_short_row ||
                       (padding > entries / tuning::entries_to_split_padding &&
                        padding * entry_bytes > tuning::split_gain * Lanes * static_cast<int>(sizeof(Slice)));
    return warp.template collect<int64_t>([&](int lane) -> int64_t {
      return apart && length[lane] >= 0 ? larger<int64_t>(1, ceil_div(length[lane], part_entries)) : 0;
    });
  }
};

template <int Lanes>
struct ChooseSortedWindows {
  Grouping<Lanes> rows;
  KOKKOS_INLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t window) const {
    int slots = 0;
    int entries = 0;
    for (int64_t first = window * window_rows; first < smaller(rows.rows, (window + 1) * window_rows);
         first += Lanes) {
      const auto weights = warp.template collect<int>([&](int lane) { return rows.weight(first + lane); });
      slots += warp.max(weights) * static_cast<int>(smaller<int64_t>(Lanes, rows.rows - first));
      entries += warp.sum(weights);
    }
    warp.once([&] {
      const bool sort = slots - entries > entries / tuning::entries_to_sort_padding;
      rows.sorted(window) = sort ? 1 : 0;
      if (sort) Kokkos::atomic_add(&rows.sorted(rows.sorted.extent(0) - 1), int64_t{1});
    });
  }
};

/// Longest first, and otherwise in their own order. Long rows all weigh the same.
template <int Lanes>
void sort_windows(const Exec& exec, const Grouping<Lanes>& rows) {
#if MINIMOVE_ON_GPU
  for_each(
      exec, "minimove::plan::sort_windows", rows.rows, KOKKOS_LAMBDA(int64_t row) {
        if (rows.sorted(row / window_rows) == 0) return;
        const int64_t first = row / window_rows * window_rows;
        const auto own = static_cast<int>(row - first);
        const int key = rows.weight(row) * window_rows - own;
        int rank = 0;
        for (int i = 0; i < window_rows; ++i) rank += rows.weight(first + i) * window_rows - i > key ? 1 : 0;
        rows.order(first + rank) = static_cast<uint16_t>(own);
      });
#else
  for_each(exec, "minimove::plan::sort_windows", ceil_div(rows.rows, window_rows), [=](int64_t window) {
    if (rows.sorted(window) == 0) return;
    const int64_t first = window * window_rows;
    const auto count = static_cast<int>(smaller<int64_t>(window_rows, rows.rows - first));
    int keys[window_rows];
    for (int i = 0; i < count; ++i)
      keys[i] = (rows.longest_short_row + 1 - rows.weight(first + i)) * window_rows + i;
    std::sort(keys, keys + count);
    for (int i = 0; i < count; ++i) rows.order(first + i) = static_cast<uint16_t>(keys[i] % window_rows);
  });
#endif
}

template <int Lanes>
struct CountSlices {
  Grouping<Lanes> rows;
  Span<int64_t> counts;
  KOKKOS_INLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t group) const {
    const int64_t own = warp.sum(rows.own_slices(warp, rows.lengths(warp, rows.short_rows(group))));
    warp.once([&] { counts(group) = larger<int64_t>(own, 1); });
  }
};

template <int Lanes>
struct DescribeSlices {
  Grouping<Lanes> rows;
  Span<const int64_t> first_slices;
  Span<Slice> slices;
  Span<int32_t> first_entries;
  Span<SplitRow> split_rows;
  Span<int64_t> split_count;

  KOKKOS_INLINE_FUNCTION void describe_row(int64_t row, int64_t first_slice, int64_t parts) const {
    const RowRange range = rows.ranges(row);
    for (int64_t part = 0; part < parts; ++part) {
      Slice slice{};
      slice.row = static_cast<int32_t>(row);
      slice.count = static_cast<int32_t>(smaller<int64_t>(part_entries, range.length - part * part_entries));
      slice.shape = parts > 1 ? Shape::row_part : Shape::whole_row;
      slices(first_slice + part) = slice;
      first_entries(first_slice + part) = static_cast<int32_t>(range.first + part * part_entries);
    }
    if (parts > 1) {
      split_rows(Kokkos::atomic_fetch_add(&split_count(0), int64_t{1})) = {
          first_slice, static_cast<int32_t>(row), static_cast<int32_t>(parts)};
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t group) const {
    Slice together = rows.short_rows(group);
    const auto length = rows.lengths(warp, together);
    const auto parts = rows.own_slices(warp, length);
    if (warp.broadcast(parts, 0) == 0) {
      together.count = static_cast<int32_t>(warp.max(length) * Lanes);
      warp.once([&] { slices(first_slices(group)) = together; });
      return;
    }
    const auto ends = warp.running_sum(parts);
    warp.each([&](int lane) {
      if (parts[lane] == 0) return;
      describe_row(row_of_lane(together, rows.order, lane), first_slices(group) + ends[lane] - parts[lane],
                   parts[lane]);
    });
  }
};

/// The sizes that one scan turns into offsets, a run of them for each slice array's region. What fills whole
/// cache lines comes first and so stays aligned. The costs share the slices out among CPU threads.
enum Sizes : int { aligned_values, loose_values, aligned_indices, loose_indices, costs, size_kinds };

KOKKOS_INLINE_FUNCTION Sizes value_region(const Slice& slice) {
  return slice.shares_row() ? loose_values : aligned_values;
}

KOKKOS_INLINE_FUNCTION Sizes index_region(const Slice& slice) {
  return slice.shares_row() || slice.indexing == Indexing::implied ? loose_indices : aligned_indices;
}

template <int Lanes>
struct ChooseIndexing {
  PanelDraft draft;
  Span<int64_t> sizes;

  KOKKOS_INLINE_FUNCTION static bool lies_on_diagonals(const Warp<Lanes>& warp, SliceReader<Lanes>& reader) {
    for (int slot = 0; slot < reader.slots(); ++slot) {
      int32_t first_column = 0;
      reader.take_diagonal(slot, first_column);
      const int left = reader.slots() - 1 - slot;
      if (warp.votes([&](int lane) { return reader.length(lane) - reader.taken(lane) > left; }) != 0)
        return false;
    }
    return true;
  }

  KOKKOS_INLINE_FUNCTION static void choose_width(const Warp<Lanes>& warp, const SliceReader<Lanes>& reader,
                                                  Slice& slice) {
    auto lowest = warp.template collect<int32_t>([](int) { return INT32_MAX; });
    auto highest = warp.template collect<int32_t>([](int) { return 0; });
    for (int slot = 0; slot < reader.slots(); ++slot) {
      warp.each([&](int lane) {
        if (slot >= reader.length(lane)) return;
        const int32_t column = reader.column(lane, slot);
        lowest[lane] = smaller(lowest[lane], column);
        highest[lane] = larger(highest[lane], column);
      });
    }
    slice.column_base = warp.min(lowest);
    slice.indexing =
        warp.max(highest) - slice.column_base < narrow_padding ? Indexing::narrow : Indexing::wide;
    slice.full_slots =
        static_cast<uint16_t>(warp.min(warp.template collect<int>([&](int l) { return reader.length(l); })));
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    SliceReader<Lanes> reader(warp, draft, index);
    Slice slice = reader.slice();
    if (!lies_on_diagonals(warp, reader)) choose_width(warp, reader, slice);
    warp.once([&] {
      const int64_t words = slice.indexing == Indexing::implied
                                ? 2 * diagonals_per_slot<Lanes> * reader.slots()
                            : slice.indexing == Indexing::narrow ? ceil_div(slice.count, 2)
                                                                 : slice.count;
      const auto count = static_cast<int64_t>(draft.slices.extent(0));
      draft.slices(index) = slice;
      sizes(value_region(slice) * count + index) = round_up(slice.count, 4);
      sizes(index_region(slice) * count + index) = round_up(words, 2);
      sizes(costs * count + index) = slice.count + tuning::slice_cost_slots * Lanes;
    });
  }
};

/// Gives each slice its offsets and allocates the indices, from the sizes that ChooseIndexing left.
void place_slices(const Exec& exec, const Span<int64_t>& sizes, PanelLayout& layout) {
  const Span<Slice> slices = layout.slices;
  const auto count = static_cast<int64_t>(slices.extent(0));
  const int64_t total = exclusive_scan(exec, "minimove::plan::scan_sizes", sizes);
  const int64_t indices_start = fetch(exec, sizes, aligned_indices * count);
  const int64_t costs_start = fetch(exec, sizes, costs * count);
  layout.value_count = indices_start;
  layout.indices = allocate<int32_t>("minimove::plan::indices", costs_start - indices_start, exec);
  for_each(
      exec, "minimove::plan::place_slices", count, KOKKOS_LAMBDA(int64_t index) {
        Slice& slice = slices(index);
        slice.value_begin = sizes(value_region(slice) * count + index);
        slice.index_begin = sizes(index_region(slice) * count + index) - indices_start;
      });
  if (on_gpu) return;
  const int64_t threads = exec.concurrency();
  layout.shares = allocate<int64_t>("minimove::plan::shares", threads + 1, exec);
  for (int64_t thread = 0; thread <= threads; ++thread) {
    const int64_t cost = costs_start + (total - costs_start) * thread / threads;
    const int64_t* starts = sizes.data() + costs * count;
    layout.shares(thread) = std::lower_bound(starts, starts + count, cost) - starts;
  }
}

/// One lane works through a short row alone, so in a small matrix the longest such row sets the time.
/// But a warp for each typical row pays only while the device has warps to spare.
int short_row_limit(const Exec& exec, int64_t rows, int64_t nnz, const Method& method) {
  const int64_t lanes = traits_of(method, exec).resident_lanes;
  const int64_t typical =
      rows > tuning::busy_warps * lanes / method.lanes ? tuning::short_row_means * nnz / rows : 0;
  const auto share =
      std::clamp<int64_t>(nnz / lanes, tuning::short_row_share_least, tuning::short_row_share_most);
  return static_cast<int>(larger(smaller<int64_t>(typical, tuning::short_row_most), share));
}

template <int Lanes>
LaidOutPanel lay_out(const Exec& exec, const RowSource& source, const Span<const RowRange>& ranges,
                     int64_t nnz, int value_bytes, const Method& method) {
  const int64_t rows = source.rows();
  const int64_t windows = ceil_div(rows, window_rows);
  const int64_t groups = ceil_div(rows, Lanes);
  LaidOutPanel panel;
  PanelLayout& layout = panel.layout;

  const auto scratch = allocate<int64_t>("minimove::plan::counts", windows + 1 + groups + 1, exec);
  Kokkos::deep_copy(exec, scratch, 0);
  const Span<int64_t> sorted(scratch.data(), windows + 1);
  const Span<int64_t> first_slices(sorted.data() + windows + 1, groups);
  const Span<int64_t> split_count(first_slices.data() + groups, 1);

  Grouping<Lanes> grouping{ranges,          rows,   short_row_limit(exec, rows, nnz, method),
                           value_bytes + 4, sorted, {}};
  for_each_warp<Lanes>(exec, "minimove::plan::choose_windows", windows, ChooseSortedWindows<Lanes>{grouping});
  if (fetch(exec, sorted, windows) > 0) {
    grouping.order = layout.order = allocate<uint16_t>("minimove::plan::order", rows, exec);
    sort_windows(exec, grouping);
  }

  for_each_warp<Lanes>(exec, "minimove::plan::count_slices", groups,
                       CountSlices<Lanes>{grouping, first_slices});
  const int64_t slices = exclusive_scan(exec, "minimove::plan::scan_slices", first_slices);
  layout.slices = allocate<Slice>("minimove::plan::slices", slices, exec);
  layout.split_rows =
      allocate<SplitRow>("minimove::plan::split_rows", smaller(slices - groups, nnz / part_entries), exec);
  panel.first_entries = allocate<int32_t>("minimove::plan::first_entries", slices, exec);
  for_each_warp<Lanes>(exec, "minimove::plan::describe_slices", groups,
                       DescribeSlices<Lanes>{grouping, first_slices, layout.slices, panel.first_entries,
                                             layout.split_rows, split_count});

  panel.draft = {source, ranges, layout.order, layout.slices, panel.first_entries};
  const auto sizes = allocate<int64_t>("minimove::plan::sizes", size_kinds * slices, exec);
  Kokkos::deep_copy(exec, sizes, 0);
  for_each_warp<Lanes>(exec, "minimove::plan::choose_indexing", slices,
                       ChooseIndexing<Lanes>{panel.draft, sizes});
  place_slices(exec, sizes, layout);
  layout.split_count = fetch(exec, split_count, 0);
  return panel;
}

}  // namespace

LaidOutPanel lay_out_panel(const Exec& exec, const RowSource& source, const Span<const RowRange>& ranges,
                           int64_t nnz, int value_bytes, const Method& method) {
  LaidOutPanel panel;
  with_slices(method, [&](auto lanes, auto) {
    panel = lay_out<decltype(lanes)::value>(exec, source, ranges, nnz, value_bytes, method);
  });
  return panel;
}

}  // namespace minimove::detail
