// Verifying and timing candidates for the launch parameters.
#pragma once

#include "bench/run/runner.hpp"
#include "bench/tune/choice.hpp"
#include "bench/tune/workloads.hpp"

namespace minimove::driver {

/// A candidate gave a wrong result.
struct WrongCandidate : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Trials {
 public:
  Trials(const std::vector<Workload>& workloads, const Device& device, const Tamper& tamper)
      : workloads_(workloads), device_(device), tamper_(tamper) {}

  double deadline = 0;  ///< No candidate starts after it.
  Names left_out;       ///< The workloads that did not fit in memory.

  double elapsed() const { return watch_.seconds(); }

  /// The candidates' times on each workload that their parameters bear on, from up to `most_rounds` rounds
  /// where it is noisy. There are none if time ran out. The values in use stay as they are.
  Times time(const std::vector<LaunchValues>& candidates, size_t most_rounds);

  /// A workload's data is kept, with its reference, until this.
  void release() { problems_.clear(); }

 private:
  void require_time() const;
  Problem& problem_of(const Workload& workload);
  double time_one(const Workload& workload, const LaunchValues& values, bool verifies);
  CaseTimes time_in_turn(const Workload& workload, const std::vector<LaunchValues>& candidates,
                         size_t most_rounds);
  /// Empty if the workload does not fit in memory.
  CaseTimes time_on(const Workload& workload, const std::vector<LaunchValues>& candidates,
                    size_t most_rounds);

  const std::vector<Workload>& workloads_;
  const Device& device_;
  const Tamper& tamper_;
  Stopwatch watch_;
  std::map<const Workload*, std::unique_ptr<Problem>> problems_;
};

/// As in "a = 1, b = 2".
std::string launch_text(const LaunchValues& values);

}  // namespace minimove::driver
