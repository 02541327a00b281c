#pragma once

#include "minimove/hyb/tuned/reader.hpp"

namespace minimove::detail {

/// A panel whose slices are all described and whose arrays are allocated, but not yet filled.
struct LaidOutPanel {
  PanelLayout layout;
  Vector<int32_t> first_entries;
  PanelDraft draft;
};

/// Decides which rows share a slice, and how each slice stores its columns. Blocks.
LaidOutPanel lay_out_panel(const Exec& exec, const RowSource& source, const Span<const RowRange>& ranges,
                           int64_t nnz, int value_bytes, const Method& method);

}  // namespace minimove::detail
