// What was observed of one case on one rank.
#pragma once

#include <optional>

#include "driver/model/function.hpp"
#include "driver/model/health.hpp"
#include "driver/model/statistics.hpp"

namespace minimove::driver {

enum class State { passed, failed, skipped, unverified };
inline const Names state_names{"passed", "failed", "skipped", "unverified"};
inline const std::string& name_of(State state) { return state_names[static_cast<size_t>(state)]; }

struct Samples {
  std::vector<double> seconds;  ///< Of one call, each the mean over its batch.
  int64_t calls_per_sample = 0;
  int64_t warm_up_calls = 0;
  int64_t turns = 0;  ///< Over how many turns they were taken; 0 if all at once.
};

/// Only raw facts: everything else in a record is derived from these, by the run and again by the audit.
struct Observed {
  State state = State::skipped;
  std::string reason, algorithm;
  MatrixShape shape;
  Samples samples;
  double moved_bytes = 0;  ///< As the implementation counts them. No verdict rests on it.
  int64_t plan_bytes = 0;
  double plan_seconds = 0, seconds_without_plan = 0;
  std::vector<std::pair<std::string, double>> candidates;  ///< Each of a peer's algorithms, and its median.
  std::optional<bool> reproducible;
  std::optional<double> norm_error, watts;
  std::string throttling = "unavailable";
  Trend soak;                        ///< The median of each pass.
  std::optional<Sampling> sampling;  ///< How it was timed. Files from before that was a choice lack it.
  std::string sampling_reason;       ///< Why it was not interleaved, if its deck would have had it so.
  Gauges under_load;

  bool ran() const { return state == State::passed || state == State::unverified; }
};

struct Result : Observed {
  explicit Result(Case c = {}) : resolved(std::move(c)) {}
  Case resolved;  ///< With the size that this machine gave it.
  double reference_seconds = 0;
};

}  // namespace minimove::driver
