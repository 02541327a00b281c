#pragma once

#include <set>

#include "common/model/run.hpp"
#include "judge/rules/summary_types.hpp"

namespace minimove::driver {

/// A run with everything derived again from its raw facts and its deck.
struct Audit {
  Run run;
  Summary summary;
  Names findings;                               ///< Where the raw facts contradict each other, or the deck.
  std::set<std::pair<size_t, size_t>> unsound;  ///< The case and the rank of each record with such a finding.
};

Audit audit(const Run& stated);

/// "result 3 (NAME, VARIANT, rank 1)".
std::string record_text(const Run& run, size_t index, size_t rank);

}  // namespace minimove::driver
