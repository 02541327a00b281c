// Cutting a panel's entries into tasks, and encoding them.
#pragma once

#include "minimove/hyb/tuned/entries.hpp"

namespace minimove::detail {

/// A panel while it is being built.
struct TaskDraft {
  EntryList entries;
  Span<Task> tasks;
  Span<const int64_t> first_entries;  ///< Where each task starts in the list.
  int part_entries;

  KOKKOS_FORCEINLINE_FUNCTION Part part_of(int64_t index, int64_t parts_before) const {
    const int64_t row = tasks(index).row;
    const int64_t own = (first_entries(index) - entries.row_begin(row)) / part_entries;
    return {static_cast<int32_t>(own), static_cast<int32_t>(ceil_div(entries.length(row), part_entries)),
            static_cast<int32_t>(parts_before - own)};
  }

  /// Where a task's row ends among its entries. Row -1 gives 0.
  KOKKOS_FORCEINLINE_FUNCTION int end_of_row(int64_t index, int row) const {
    const int64_t end = entries.row_begin(int64_t{tasks(index).row} + row + 1) - first_entries(index);
    return static_cast<int>(smaller<int64_t>(larger<int64_t>(end, 0), tasks(index).count));
  }
};

/// Blocks. A panel that `adds` leaves out rows without entries where it can.
template <class T>
Panel<T> make_panel(const Exec& exec, const EntryList& entries, bool adds, const ValueWriter<T>& writer,
                    const Method& method);

}  // namespace minimove::detail
