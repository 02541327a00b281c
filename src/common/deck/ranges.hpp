// {from: 1, to: 9, step: 2} and {from: 2^10, to: 2^20, factor: 4}.
#pragma once

#include "common/deck/yaml.hpp"

namespace minimove::driver {

/// Whether a key takes only whole numbers.
enum class NumberKind { whole, real };

bool is_range(const Node& node);

/// Appends the values of a range. Whole numbers that grow by a factor are rounded, and none comes twice.
void add_range(const std::string& key, const Node& range, NumberKind kind, std::vector<NodePtr>& values);

}  // namespace minimove::driver
