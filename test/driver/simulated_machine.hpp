// Runs of simulated GPUs, whose speeds a test chooses.
#pragma once

#include <algorithm>

#include "common/deck/sweep.hpp"
#include "judge/rules/verdict.hpp"

namespace minimove::driver::test {

using Ranks = std::vector<size_t>;

inline std::vector<Case> cases_of(const std::string& keys) {
  const NodePtr entry = parse_yaml(source_from("{" + keys + "}", Location("test"))).at(0);
  return expand_entries({{entry}}, map_node(entry->where), false);
}

inline std::vector<Case> large(const std::string& function, const std::string& keys = "") {
  return cases_of(fmt::format("function: {}, n: 1e8, {}", function, keys));
}

/// Speeds are relative to a device whose calls take `seconds`. Hosts are n0, n1 and so on.
class SimulatedMachine {
 public:
  explicit SimulatedMachine(const std::vector<double>& speeds, const std::vector<Case>& cases = large("swap"),
                            size_t per_host = 1, double seconds = 1e-3)
      : seconds_(seconds) {
    Names hosts;
    for (size_t rank = 0; rank < speeds.size(); ++rank) hosts.push_back(fmt::format("n{}", rank / per_host));
    run.shape(cases, hosts);
    run.stopped = false;
    run.started = "2030-01-01T00:00:00Z";
    run.deck.scored = cases[0].weight > 0;
    for (size_t rank = 0; rank < speeds.size(); ++rank) {
      System& system = run.systems[rank].emplace();
      system.host = hosts[rank];
      system.build.commit = "040e271f";
      system.device = {"simulated", std::to_string(rank), 1 << 30, 1 << 20, 0, 0, Gpu()};
      system.ceilings = {1e4, 1e4, 1e4};
      for (size_t index = 0; index < cases.size(); ++index) time(rank, speeds[rank], 0.01, {}, index);
    }
  }

  /// `noise` is the spread of the samples. `passes` are the times of a soak, relative to the first.
  void time(size_t rank, double speed, double noise = 0.01, const std::vector<double>& passes = {},
            size_t index = 0) {
    Observed observed{State::passed};
    for (const double step : {-1.0, -0.5, 0.0, 0.5, 1.0})
      observed.samples.seconds.push_back(seconds_ / speed * (1 + step * noise));
    for (const double pass : passes) observed.soak.add(seconds_ / speed * pass);
    if (!passes.empty()) run.duration = 60;
    put(index, rank, observed);
  }

  void put(size_t index, size_t rank, const Observed& observed) {
    run.put(record_of(observed, run.cases[index], index, rank, run.systems[rank].value()));
  }

  void drop(size_t index, size_t rank) { run.put({{}, false, index, rank}); }

  driver::Run run;

 private:
  double seconds_;
};

/// "CODE HOST" for each finding that fails, or else for each note; sorted, and each once.
inline Names findings_in(const Verdict& verdict, bool failing = true) {
  std::set<std::string> found;
  for (const Finding& f : verdict.findings) {
    if (f.fails == failing) found.insert(name_of(f.code) + (f.host.empty() ? "" : " " + f.host));
  }
  return {found.begin(), found.end()};
}

inline Names failures(const driver::Run& run) { return findings_in(judge(run).verdict); }
inline Names failures(const driver::Run& run, const Contract& contract) {
  return findings_in(judge(run, &contract).verdict);
}

inline Ranks ranks_with(Code code, const driver::Run& run) {
  std::set<size_t> ranks;
  for (const Finding& finding : judge(run).verdict.findings) {
    if (finding.code == code) ranks.insert(finding.rank.value());
  }
  return {ranks.begin(), ranks.end()};
}

}  // namespace minimove::driver::test
