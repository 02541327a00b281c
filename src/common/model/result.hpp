// What was observed of one case on one rank.
#pragma once

#include <algorithm>
#include <optional>

#include "common/model/function.hpp"
#include "common/model/health.hpp"
#include "common/model/statistics.hpp"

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

/// In place of a rank that ended a case, once a merge has replaced its attempt.
inline constexpr size_t replaced_rank = SIZE_MAX;

/// The seconds of an exchange with one other rank.
struct LinkTime {
  size_t peer = 0;
  double median = 0, min = 0, spread = 0;
};

/// Where the seconds of a distributed call go.
struct Phases {
  double computing = 0, packing = 0, waiting = 0;

  double total() const { return computing + packing + waiting; }
};

/// A rank's part of a distributed case.
struct Share {
  size_t ranks = 1;
  int64_t first_row = 0, rows = 0, nnz = 0;
  int64_t halo = 0, neighbours = 0;  ///< The elements that it receives, and from how many ranks.
  Phases seconds;
};

/// The entries that a plan stores in one way. docs/kernels.md has the encodings.
struct PlanPart {
  std::string encoding;
  int64_t entries = 0;
};

/// What explains the speed of a tuned product. All of it is of op(A).
struct Survey {
  int64_t shortest_row = 0, median_row = 0, longest_row = 0, empty_rows = 0;
  int64_t bandwidth = 0;     ///< The farthest entry from the diagonal.
  double gather_misses = 0;  ///< The share of the gathers of x that would miss a small cache.
  std::string remedy;        ///< The plan's, for scattered gathers.
  int64_t launches = 0;
  double launch_seconds = 0;  ///< Of that many kernels that do nothing.
  /// The matrix in cells. A digit is 0 for no entry, and otherwise rises with their number, to 9.
  Names pattern;
  Names row_encodings;  ///< For each row of cells, the one that holds most of it; empty if it has no entries.
};

/// Of the cache in Survey::gather_misses, which has lines of 64 bytes.
inline constexpr int64_t surveyed_cache_bytes = 32 << 10;

/// Only raw facts: everything else in a record is derived from these, by the run and again by the audit.
struct Observed {
  State state = State::skipped;
  std::string reason, algorithm;
  MatrixShape shape;
  Samples samples;
  double moved_bytes = 0;  ///< As the implementation counts them. No verdict rests on it.
  int64_t plan_bytes = 0;
  std::vector<PlanPart> plan_parts;
  std::shared_ptr<const Survey> survey;
  double plan_seconds = 0, seconds_without_plan = 0;
  std::vector<std::pair<std::string, double>> candidates;  ///< Each of a peer's algorithms, and its median.
  std::optional<bool> reproducible;
  std::optional<double> norm_error, watts;
  std::string throttling = "unavailable";
  Soak soak;
  std::optional<Sampling> sampling;  ///< How it was timed. Files from before that was a choice lack it.
  std::string sampling_reason;       ///< Why it was not interleaved, if its deck would have had it so.
  Gauges under_load;
  std::vector<LinkTime> links;  ///< By peer. `samples` are those of the median one.
  std::optional<Share> share;
  std::optional<size_t> ended_by;  ///< The other rank whose fault ended a joint case.

  bool no_partner = false;  ///< It skipped an exchange for that reason, which is no fault.
  bool no_peer = false;     ///< It is skipped because the build lacks its variant.

  bool ran() const { return state == State::passed || state == State::unverified; }
  void sort_links() {
    std::sort(links.begin(), links.end(),
              [](const LinkTime& a, const LinkTime& b) { return a.peer < b.peer; });
  }
};

struct Result : Observed {
  explicit Result(Case c = {}) : resolved(std::move(c)) {}
  Case resolved;  ///< With the size that this machine gave it.
  double reference_seconds = 0;
};

}  // namespace minimove::driver
