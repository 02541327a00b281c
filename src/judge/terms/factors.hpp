// What files of bids and contracts both have. Each function throws InputError.
#pragma once

#include "common/deck/values.hpp"
#include "judge/rules/projection.hpp"

namespace minimove::driver {

inline const Names tier_names{"baseline", "tuned"};

/// The limits keep every product and quotient of such numbers finite.
double read_positive(const std::string& key, const Node& node);

/// The value of the key `projected`.
std::vector<ProjectedFactor> read_projection(const Node& node);

}  // namespace minimove::driver
