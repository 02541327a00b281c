#include "minimove/hyb/tuned/entries.hpp"
#include "minimove/core/reductions.hpp"

namespace minimove::detail {
namespace {

void allocate_entries(const Exec& exec, int64_t count, Entries& entries) {
  entries.columns = allocate<int32_t>("minimove::plan::columns", count, exec);
  entries.places = allocate<int64_t>("minimove::plan::places", count, exec);
}

struct RowsOutsideSlices : RowSource {
  Span<const int64_t> first_slots;
  int rows_a_slice;

  KOKKOS_FORCEINLINE_FUNCTION int64_t length(int64_t row) const {
    const int64_t slice = row / rows_a_slice;
    return first_slots.extent(0) > 0 && first_slots(slice + 1) > first_slots(slice) ? 0
                                                                                    : RowSource::length(row);
  }
};

struct ReorderedRows {
  EntryList entries;
  Span<const int32_t> order;

  KOKKOS_FORCEINLINE_FUNCTION int64_t rows() const { return entries.rows; }
  KOKKOS_FORCEINLINE_FUNCTION int64_t length(int64_t row) const { return entries.length(order(row)); }
  KOKKOS_FORCEINLINE_FUNCTION int32_t column(int64_t row, int64_t k) const {
    return entries.columns(entries.row_begin(order(row)) + k);
  }
  KOKKOS_FORCEINLINE_FUNCTION int64_t place(int64_t row, int64_t k) const {
    return entries.places(entries.row_begin(order(row)) + k);
  }
};

/// Work items take equal runs of entries, so that a long row is no cliff.
template <class Rows>
Entries copy_rows(const Exec& exec, const Rows& from) {
  const int64_t rows = from.rows();
  Entries made{allocate<int64_t>("minimove::plan::row_begin", rows + 1, exec), {}, {}};
  const Span<int64_t> begin = made.row_begin;
  for_each(
      exec, "minimove::plan::count_rows", rows + 1,
      KOKKOS_LAMBDA(int64_t row) { begin(row) = row < rows ? from.length(row) : 0; });
  allocate_entries(exec, exclusive_scan(exec, "minimove::plan::scan_rows", begin), made);
  const EntryList list = made.list();
  const Span<int32_t> columns = made.columns;
  const Span<int64_t> places = made.places;
  constexpr int64_t run = tuning::listing_run;
  for_each(
      exec, "minimove::plan::list_entries", ceil_div(list.count, run), KOKKOS_LAMBDA(int64_t item) {
        int64_t row = list.row_of(item * run);
        for (int64_t e = item * run; e < smaller(list.count, (item + 1) * run); ++e) {
          if (begin(row + 1) <= e) row = begin(row + 2) > e ? row + 1 : list.row_of(e, row);
          columns(e) = from.column(row, e - begin(row));
          places(e) = from.place(row, e - begin(row));
        }
      });
  fence(exec, "minimove::plan::list_entries");
  return made;
}

/// A bit for each entry that is selected, and how many are before each word of those bits.
struct Selection {
  static constexpr int word_bits = 64;
  Span<uint64_t> words;
  Span<int64_t> before;

  KOKKOS_FORCEINLINE_FUNCTION bool holds(int64_t e) const {
    return (words(e / word_bits) >> e % word_bits & 1) != 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION int64_t rank(int64_t e) const {
    return before(e / word_bits) + ones_below(words(e / word_bits), static_cast<int>(e % word_bits));
  }
};

template <int Lanes>
struct MarkSelected {
  EntryList entries;
  ColumnFilter filter;
  Selection selection;

  KOKKOS_INLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    uint64_t word = 0;
    for (int first = 0; first < Selection::word_bits; first += Lanes) {
      const uint64_t votes = warp.votes([&](int lane) {
        const int64_t e = index * Selection::word_bits + first + lane;
        return e < entries.count && filter(entries.columns(e)) >= 0;
      });
      word |= votes << first;
    }
    warp.once([&] {
      selection.words(index) = word;
      selection.before(index) = count_ones(word);
    });
  }
};

}  // namespace

Entries list_entries(const Exec& exec, const RowSource& source, const SliceChoice& slices) {
  return copy_rows(exec, RowsOutsideSlices{source, slices.first_slots, slices.rows_a_slice});
}

Entries reorder_rows(const Exec& exec, const EntryList& entries, const Span<const int32_t>& order) {
  return copy_rows(exec, ReorderedRows{entries, order});
}

Entries select_columns(const Exec& exec, const EntryList& entries, const ColumnFilter& filter,
                       const Method& method) {
  const int64_t count = entries.count / Selection::word_bits + 1;
  const auto words = allocate<uint64_t>("minimove::plan::selected", count, exec);
  const auto before = allocate<int64_t>("minimove::plan::selected_before", count, exec);
  const Selection selection{words, before};
  with_processor(method, [&](auto lanes, auto) {
    constexpr int width = decltype(lanes)::value;
    for_each_warp<width>(exec, "minimove::plan::mark_selected", count,
                         MarkSelected<width>{entries, filter, selection});
  });
  Entries made{allocate<int64_t>("minimove::plan::row_begin", entries.rows + 1, exec), {}, {}};
  allocate_entries(exec, exclusive_scan(exec, "minimove::plan::scan_selected", before), made);
  const Span<int64_t> begin = made.row_begin, places = made.places;
  const Span<int32_t> columns = made.columns;
  for_each(
      exec, "minimove::plan::select", larger(entries.count, entries.rows + 1), KOKKOS_LAMBDA(int64_t i) {
        if (i <= entries.rows) begin(i) = selection.rank(entries.row_begin(i));
        if (i >= entries.count || !selection.holds(i)) return;
        columns(selection.rank(i)) = filter(entries.columns(i));
        places(selection.rank(i)) = entries.places(i);
      });
  fence(exec, "minimove::plan::select");
  return made;
}

}  // namespace minimove::detail
