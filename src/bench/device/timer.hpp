#pragma once

#include "bench/device/problem.hpp"
#include "bench/device/sampler.hpp"
#include "bench/device/team.hpp"

namespace minimove::driver {

/// The host's clock around `calls` calls, with the device fenced on both sides.
double time_calls(const Call& call, int64_t calls);

/// The best of a few calls, for choosing between two ways. Every rank of the team calls it.
double least_seconds(Team& team, const Call& call);

/// Times calls on one problem as its case asks: directly or as a graph, with a warm cache or a cold one. The
/// ranks of a joint case start each batch together, and all get the time of the slowest.
class CaseTimer {
 public:
  CaseTimer(const Case& c, Problem& problem, int64_t cache_bytes);

  const SampleCounts& counts() const { return counts_; }

  /// The timer must outlive it. Those of several calls may be used in any order.
  TimeCalls clock_of(const Call& call);

  std::vector<double> own_seconds;  ///< In a joint case, this rank's time for one call of each batch.

 private:
  Problem& problem_;
  Team* team_;
  SampleCounts counts_;
  bool graph_;
  int64_t flush_bytes_, stable_calls_, since_refresh_;
  std::shared_ptr<std::byte> flush_;  ///< Null for a warm cache.
};

}  // namespace minimove::driver
