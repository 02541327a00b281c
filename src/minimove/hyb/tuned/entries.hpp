// The entries that are left to tasks, listed row by row while a plan is built.
#pragma once

#include "minimove/hyb/tuned/slices.hpp"

namespace minimove::detail {

struct EntryList {
  int64_t rows, count;
  Span<const int64_t> row_begin;  ///< For each row, and one more.
  Span<const int32_t> columns;
  Span<const int64_t> places;  ///< As RowSource::place gives them.

  KOKKOS_FORCEINLINE_FUNCTION int64_t length(int64_t row) const {
    return row_begin(row + 1) - row_begin(row);
  }

  /// The row that holds an entry, which is not before `from`.
  KOKKOS_FORCEINLINE_FUNCTION int64_t row_of(int64_t entry, int64_t from = 0) const {
    return partition_point(from, rows, [&](int64_t row) { return row_begin(row + 1) <= entry; });
  }
};

/// Owns the arrays of a list. Each function below returns when its result is complete.
struct Entries {
  Vector<int64_t> row_begin;
  Vector<int32_t> columns;
  Vector<int64_t> places;

  EntryList list() const {
    return {static_cast<int64_t>(row_begin.extent(0)) - 1, static_cast<int64_t>(columns.extent(0)), row_begin,
            columns, places};
  }
};

/// Those of the rows that no slice holds.
Entries list_entries(const Exec& exec, const RowSource& source, const SliceChoice& slices);

/// The same entries, with row order(i) as row i.
Entries reorder_rows(const Exec& exec, const EntryList& entries, const Span<const int32_t>& order);

/// Which columns a panel takes, and what it calls them.
struct ColumnFilter {
  int64_t first, end;
  /// If not empty: for each column, and one more, how many hot columns come before it.
  Span<const int64_t> hot_before;
  bool takes_hot;

  /// Negative for a column that the panel does not take.
  KOKKOS_FORCEINLINE_FUNCTION int32_t operator()(int32_t column) const {
    if (hot_before.extent(0) == 0) return column >= first && column < end ? column : -1;
    if ((hot_before(column + 1) > hot_before(column)) != takes_hot) return -1;
    return takes_hot ? static_cast<int32_t>(hot_before(column)) : column;
  }
};

Entries select_columns(const Exec& exec, const EntryList& entries, const ColumnFilter& filter,
                       const Method& method);

}  // namespace minimove::detail
