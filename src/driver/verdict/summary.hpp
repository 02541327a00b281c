// Counts, ratios, the score and the verdicts. All follow from the records, so an audit can repeat them.
#pragma once

#include "driver/formats/run_file.hpp"
#include "driver/model/settings.hpp"

namespace minimove::driver {

Json summarise(const RunFile& run);

/// The median time of a case, averaged over the ranks that timed it; 0 if none did.
double mean_seconds(const RunFile& run, size_t index);

/// The fastest peer among cases [first, end), if one was timed.
std::optional<size_t> fastest_peer(const RunFile& run, size_t first, size_t end);

/// Adds `score`, `verdict` and `reasons`.
void add_score(const RunFile& run, Json& summary);

/// Adds `acceptance`, its reasons and, for several ranks, `machine`.
void add_acceptance(const RunFile& run, Json& summary);

/// Ranks by name, for a message: the first few, and how many more.
std::string ranks_text(const RunFile& run, const std::vector<size_t>& ranks);

}  // namespace minimove::driver
