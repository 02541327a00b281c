// How a plan keeps scattered gathers of x in a cache. Each choice is made from samples of the matrix's
// columns.
#pragma once

#include "minimove/hyb/tuned/entries.hpp"

namespace minimove::detail {

struct Gathers {
  /// Whether the gathers are scattered, and no more than panels for the nearest cache was found for them.
  bool stay_scattered = false;
  /// Whether so many miss the nearest cache that several vectors which lie apart would crowd the last one.
  bool often_miss = false;

  // At most one of the rest is chosen.

  /// Ranges of columns, each taken in a pass of its own.
  int panels = 1;
  /// The most used columns, which get a pass of their own, and for each column how many of those precede it.
  Vector<int32_t> hot_columns;
  Vector<int64_t> hot_before;
  /// Rows that share columns, brought together: each row's new place, and the entries in that order.
  Vector<int32_t> row_places, row_order;
  Entries clustered;
};

/// Blocks.
Gathers choose_gathers(const Exec& exec, const EntryList& entries, int64_t cols, int value_bytes,
                       const Method& method);

}  // namespace minimove::detail
