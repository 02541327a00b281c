// Which cases of two runs are the same case, and whether the runs are of one deck.
#pragma once

#include "common/model/run.hpp"

namespace minimove::driver {

/// For each case, a text that no other case of the run has, and that the same case has in any run. How long
/// it is sampled and how it is scored play no part, and a size that the machine sets stays a share, so that
/// unlike machines match.
Names case_identities(const Run& run);

/// For each case of `from`, the same case of `to`, if that has it.
std::vector<std::optional<size_t>> match_cases(const Run& from, const Run& to);

/// Why two runs do not compare: `other` has other cases, weights or input files, or verifies less.
Names deck_differences(const Run& reference, const Run& other);

}  // namespace minimove::driver
