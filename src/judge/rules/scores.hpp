// The figures of a whole run.
#pragma once

#include "common/model/run.hpp"
#include "common/results/json.hpp"

namespace minimove::driver {

/// Of a run's records, by state.
struct Counts {
  size_t passed = 0, failed = 0, skipped = 0, unverified = 0, missing = 0;

  size_t& of(const Record& record);
  size_t total() const { return passed + failed + skipped + unverified + missing; }
};
Counts counts_of(const Run& run);

/// The score in GB/s of each tier that has a weight: the weighted geometric mean of its rates. Nothing if one
/// is missing. Any `factors` multiply the rates, case by case.
std::map<Contender, std::optional<double>> scores_of(const Run& run, const std::vector<double>& factors = {});

/// The same, of the rates at the end of a soak where those are lower. A contract holds these.
std::map<Contender, std::optional<double>> sustained_scores_of(const Run& run,
                                                               std::vector<double> factors = {});

/// Whether the run has a baseline score, and skipped all tuned cases on a build that has no launch
/// parameters.
bool lacks_tuned_tier(const Run& run);

/// Whether a tier has a score, and that is from launch parameters that were never measured on the GPU's kind.
bool score_is_unmeasured(const Run& run, Contender tier);
/// What follows a score wherever it is printed.
inline const char* remark_on_score(bool unmeasured) {
  return unmeasured ? ", with unmeasured launch parameters" : "";
}

/// Each of these is averaged over the ranks that timed the case, and is 0 if none did.
double mean_rate(const Run& run, size_t index);
double mean_seconds(const Run& run, size_t index);

/// Whether the ratio of two timed cases is uncertain by over a quarter, or is that far from the ratio of
/// their fastest samples.
bool is_too_noisy(const Run& run, size_t one, size_t other);

/// The fastest peer among cases [first, end), if one was timed.
std::optional<size_t> fastest_peer(const Run& run, size_t first, size_t end);

/// A tuned case that was timed, and the variants of its problem that were too.
struct Rivals {
  size_t tuned;
  std::map<Contender, size_t> others;
  std::optional<size_t> fastest_peer;
};
std::vector<Rivals> rivals_of(const Run& run);

/// The counts, as a summary has them.
Json encode(const Counts& counts, bool complete);
/// Those, the scores and the speed-ups: all of a summary that no rule bears on.
Json figures_of(const Run& run);

}  // namespace minimove::driver
