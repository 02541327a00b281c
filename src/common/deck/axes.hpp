// The values over which one key of a deck entry sweeps.
#pragma once

#include <map>

#include "common/deck/ranges.hpp"
#include "common/deck/sweep.hpp"

namespace minimove::driver {

struct Axis {
  std::string key;
  std::vector<NodePtr> values;
  /// The matrices that a pattern or a folder gave, each with the reason to skip it, if one is known by now.
  std::map<NodePtr, std::string> collected;
};

/// With lists flattened and ranges written out.
std::vector<NodePtr> values_of(const std::string& key, const NodePtr& node, NumberKind kind);

/// Lists and ranges inside a map sweep too: {kind: stencil7, grid: [10, 20]} is two matrices.
Axis axis_of(const Function& function, const std::string& key, const NodePtr& node, const Node& overrides);

/// Replaces each matrix whose file is a pattern or a folder by one matrix for each of its files.
void expand_collections(Axis& matrices, const DeckEntry& entry);

std::vector<size_t> sizes_of(const std::vector<Axis>& axes);
double count_of(const std::vector<Axis>& axes);

}  // namespace minimove::driver
