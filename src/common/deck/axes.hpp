// The values over which the keys of a deck entry sweep.
#pragma once

#include <functional>

#include "common/deck/yaml.hpp"
#include "common/model/function.hpp"

namespace minimove::driver {

inline constexpr size_t most_cases = 100'000;

struct Axis {
  std::string key;
  std::vector<NodePtr> values;
};

/// Whether a key takes only whole numbers.
enum class NumberKind { whole, real };

/// The values of nested lists, in order. A value that is no list is its own.
std::vector<NodePtr> flattened(const NodePtr& node);

/// Also with ranges written out, such as {from: 1, to: 9, step: 2} and {from: 2^10, to: 2^20, factor: 4}.
std::vector<NodePtr> values_of(const std::string& key, const NodePtr& node, NumberKind kind);

/// Lists and ranges inside a map sweep too: {kind: stencil7, grid: [10, 20]} is two matrices.
Axis axis_of(const Function& function, const std::string& key, const NodePtr& node, const Node& overrides);

/// How many choices the axes give.
double count_of(const std::vector<Axis>& axes);

/// Refuses a deck whose cases so far are past the limit.
void limit_cases(double total, const Location& where);

/// Calls `visit` with each choice of one value from each axis, the last changing fastest. Their number must
/// be within the limit.
void for_each_choice(const std::vector<Axis>& axes,
                     const std::function<void(const std::vector<NodePtr>&)>& visit);

}  // namespace minimove::driver
