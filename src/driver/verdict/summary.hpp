// Counts, ratios, the score and the verdicts, from the records alone.
#pragma once

#include "driver/model/run.hpp"
#include "driver/model/summary.hpp"

namespace minimove::driver {

Summary summarise(const Run& run);

/// The one of the summary's counts that a record belongs to.
size_t& count_for(const Record& record, Summary& summary);

int exit_status_of(const Summary& summary);

/// The median time of a case, averaged over the ranks that timed it; 0 if none did.
double mean_seconds(const Run& run, size_t index);

/// The fastest peer among cases [first, end), if one was timed.
std::optional<size_t> fastest_peer(const Run& run, size_t first, size_t end);

/// Adds the scores and the validity.
void add_score(const Run& run, Summary& summary);

Names remarks_on(const Run& run);

/// Adds the acceptance and, for several ranks, the machine.
void add_acceptance(const Run& run, Summary& summary);

}  // namespace minimove::driver
