// Floors, and the rules for a machine of many ranks. docs/acceptance.md has them.
#include <algorithm>
#include <numeric>
#include <set>
#include <sstream>

#include "driver/verdict/summary.hpp"

namespace minimove::driver {
namespace {

template <class Test>
std::vector<size_t> ranks_where(const Run& run, size_t index, const Test& test) {
  std::vector<size_t> ranks;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (test(run.record(index, rank))) ranks.push_back(rank);
  }
  return ranks;
}

/// Host lists and uname differ on domains, so a bare name stands for any of them.
std::string bare_name(const std::string& host) { return lower(host.substr(0, host.find('.'))); }

/// The CPUs in a list such as "0-3,8", or the one name of a GPU.
Names parts_of_device(const System& system) {
  if (system.device.gpu) return {system.device.id};
  Names cpus;
  std::istringstream list(system.cpu.binding);
  for (int first = 0, last = 0; list >> first; list.ignore()) {
    last = first;
    if (list.peek() == '-') list.ignore() >> last;
    for (int cpu = std::max(first, 0); cpu <= std::min(last, 8191); ++cpu)
      cpus.push_back(std::to_string(cpu));
  }
  return cpus;
}

std::set<size_t> ranks_sharing_a_device(const Run& run) {
  std::map<std::string, std::vector<size_t>> by_host;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (run.systems[rank]) by_host[run.hosts[rank]].push_back(rank);
  }
  std::set<size_t> sharing;
  for (const auto& [host, ranks] : by_host) {
    std::map<std::string, size_t> users;
    for (const size_t rank : ranks) {
      for (const std::string& part : parts_of_device(run.systems[rank].value())) {
        if (const auto [user, first] = users.emplace(part, rank); !first)
          sharing.insert({user->second, rank});
      }
    }
  }
  return sharing;
}

std::vector<size_t> ranks_far_from_their_gpu(const Run& run) {
  std::vector<size_t> far;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const std::optional<System>& system = run.systems[rank];
    if (system && system->device.gpu && system->device.gpu->far_from_cpus == true) far.push_back(rank);
  }
  return far;
}

class Acceptance {
 public:
  explicit Acceptance(const Run& run) : run_(run) {
    for (size_t index = 0; index < run.cases.size(); ++index) {
      check_floor(index);
      if (run.ranks() == 1) continue;
      check_states(index);
      check_spread(index);
    }
    for (const auto& [rank, reason] : run.lost)
      reasons.push_back(run.rank_text(rank) + " was lost: " + one_line(reason));
    check_hosts();
  }

  MachineSummary machine() const {
    std::vector<size_t> lost;
    for (const auto& entry : run_.lost) lost.push_back(entry.first);
    const std::set<size_t> sharing = ranks_sharing_a_device(run_);
    return {std::set<std::string>(run_.hosts.begin(), run_.hosts.end()).size(),
            {slow_.begin(), slow_.end()},
            {failed_.begin(), failed_.end()},
            lost,
            {sharing.begin(), sharing.end()},
            ranks_far_from_their_gpu(run_),
            missing_hosts_,
            cases_};
  }

  Names reasons;

 private:
  std::string on(const std::vector<size_t>& ranks) const {
    return run_.ranks() > 1 ? " on " + run_.ranks_text(ranks) : "";
  }

  void check_floor(size_t index) {
    const double floor = run_.cases[index].floor;
    if (floor == 0) return;
    const auto under =
        ranks_where(run_, index, [&](const Record& r) { return r.timed() && r.sustained() < floor; });
    const auto unshown =
        ranks_where(run_, index, [](const Record& r) { return !r.timed() || r.state != State::passed; });
    slow_.insert(under.begin(), under.end());
    if (!under.empty()) {
      reasons.push_back(fmt::format("{} is under its floor of {:g} GB/s, at {:.4g}{}", run_.case_text(index),
                                    floor, run_.record(index, under[0]).sustained(), on(under)));
    }
    if (!unshown.empty())
      reasons.push_back(
          fmt::format("{} has a floor, but no verified rate{}", run_.case_text(index), on(unshown)));
  }

  /// A case that every rank skips is the deck's affair; one that only some skip marks those ranks.
  void check_states(size_t index) {
    const bool some_ran = !ranks_where(run_, index, [](const Record& r) { return r.ran(); }).empty();
    for (const State state : {State::failed, State::skipped}) {
      const auto ranks = ranks_where(run_, index, [&](const Record& r) { return r.is(state); });
      if (ranks.empty() || (state == State::skipped && !some_ran)) continue;
      failed_.insert(ranks.begin(), ranks.end());
      reasons.push_back(fmt::format("{}{}{}: {}", run_.case_text(index),
                                    state == State::failed ? " failed" : " was skipped", on(ranks),
                                    one_line(run_.record(index, ranks[0]).reason)));
    }
  }

  void check_spread(size_t index) {
    std::vector<double> rates;
    for (const size_t rank : ranks_where(run_, index, [](const Record& r) { return r.timed(); }))
      rates.push_back(run_.record(index, rank).sustained());
    if (rates.empty()) return;
    std::sort(rates.begin(), rates.end());
    const double mean = std::accumulate(rates.begin(), rates.end(), 0.0) / static_cast<double>(rates.size());
    const double spread = mean > 0 ? (rates.back() - rates.front()) / mean : 0;
    const double limit = run_.cases[index].max_spread.value_or(usual_allowance);
    // If the rule is broken, some rank is more than half the allowance from the middle one.
    const double middle = rates[rates.size() / 2];
    const auto beyond = [&](double sign) {
      return ranks_where(run_, index, [&](const Record& r) {
        return spread > limit && r.timed() && sign * (r.sustained() - middle) > limit * mean / 2;
      });
    };
    const std::vector<size_t> slow = beyond(-1);
    const std::vector<size_t> fast = beyond(1);
    slow_.insert(slow.begin(), slow.end());
    cases_.push_back(
        {index, rates.size(), rates.front(), mean, rates.back(), spread, spread <= limit, slow, fast});
    if (spread <= limit) return;
    reasons.push_back(fmt::format("{} spreads by {:.3g}% of its mean, over {:g}%: {}", run_.case_text(index),
                                  100 * spread, 100 * limit,
                                  slow.empty() ? "unusually fast" + on(fast) : "slow" + on(slow)));
  }

  void check_hosts() {
    std::set<std::string> seen;
    for (const std::string& host : run_.hosts) seen.insert({lower(host), bare_name(host)});
    std::set<std::string> bare_hosts;
    for (const std::string& host : run_.hosts) {
      if (host.find('.') == std::string::npos) bare_hosts.insert(lower(host));
    }
    for (const std::string& host : run_.expected_hosts) {
      if (seen.count(lower(host)) == 0 && bare_hosts.count(bare_name(host)) == 0)
        missing_hosts_.push_back(host);
    }
    if (!missing_hosts_.empty())
      reasons.push_back(one_line("expected hosts are missing: " + join(missing_hosts_, ", ")));
  }

  const Run& run_;
  std::set<size_t> slow_, failed_;
  Names missing_hosts_;
  std::vector<Spread> cases_;
};

}  // namespace

void add_acceptance(const Run& run, Summary& summary) {
  Acceptance acceptance(run);
  const bool whole_machine = run.ranks() > 1 || !run.expected_hosts.empty();
  const bool applies = whole_machine || std::any_of(run.cases.begin(), run.cases.end(),
                                                    [](const Case& c) { return c.floor > 0; });
  if (applies && !summary.complete) acceptance.reasons.emplace_back("the run is incomplete");
  summary.acceptance = {applies, acceptance.reasons};
  if (whole_machine) summary.machine = acceptance.machine();
}

}  // namespace minimove::driver
