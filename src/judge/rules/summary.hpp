// Counts, ratios, the score and the verdicts, from the records alone.
#pragma once

#include "common/model/run.hpp"
#include "judge/rules/summary_types.hpp"

namespace minimove::driver {

/// What a contract asks that a deck cannot.
struct Demands {
  bool acceptance = false;      ///< That it be judged, even of one rank without floors.
  size_t devices_per_host = 0;  ///< 0 for as many as the other hosts have.
};

Summary summarise(const Run& run, const Demands& demands = {});

/// The one of the summary's counts that a record belongs to.
size_t& count_for(const Record& record, Summary& summary);

int exit_status_of(const Summary& summary);

/// Why an acceptance is provisional.
std::string proviso_text(const Summary& summary);

/// The median time of a case, averaged over the ranks that timed it; 0 if none did.
double mean_seconds(const Run& run, size_t index);

/// The fastest peer among cases [first, end), if one was timed.
std::optional<size_t> fastest_peer(const Run& run, size_t first, size_t end);

/// Adds the scores and the validity.
void add_score(const Run& run, Summary& summary);

bool has_floor(const std::vector<Case>& cases);

Names remarks_on(const Run& run);

/// Adds the acceptance, its remarks, the bad hosts and, for several ranks, the machine.
void add_acceptance(const Run& run, Summary& summary, const Demands& demands);

}  // namespace minimove::driver
