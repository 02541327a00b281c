// Floors, and the rules for a machine of many ranks. docs/acceptance.md has them.
#include <numeric>
#include <set>
#include <sstream>

#include "driver/verdict/summary.hpp"

namespace minimove::driver {
namespace {

Json describe_rank(const RunFile& run, size_t rank) {
  const Json& system = run.systems[rank];
  return {{"rank", rank},
          {"host", run.hosts[rank]},
          {"device", system.is_null() ? Json() : system.at("device").at("id")}};
}

template <class Ranks>
Json describe_ranks(const RunFile& run, const Ranks& ranks) {
  Json list = Json::array();
  for (const size_t rank : ranks) list.push_back(describe_rank(run, rank));
  return list;
}

template <class Test>
std::vector<size_t> ranks_where(const RunFile& run, size_t index, const Test& test) {
  std::vector<size_t> ranks;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (test(run.record(index, rank))) ranks.push_back(rank);
  }
  return ranks;
}

/// Host lists and uname differ on domains, so a bare name stands for any of them.
std::string bare_name(const std::string& host) { return lower(host.substr(0, host.find('.'))); }

/// The CPUs in a list such as "0-3,8", or the one name of a GPU.
Names parts_of_device(const Json& system) {
  if (system.at("device").at("kind") == "gpu") return {system["device"].at("id").get<std::string>()};
  Names cpus;
  std::istringstream list(system.at("cpu").at("binding").get<std::string>());
  for (int first = 0, last = 0; list >> first; list.ignore()) {
    last = first;
    if (list.peek() == '-') list.ignore() >> last;
    for (int cpu = std::max(first, 0); cpu <= std::min(last, 8191); ++cpu)
      cpus.push_back(std::to_string(cpu));
  }
  return cpus;
}

std::set<size_t> ranks_sharing_a_device(const RunFile& run) {
  std::map<std::string, std::vector<size_t>> by_host;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (!run.systems[rank].is_null()) by_host[run.hosts[rank]].push_back(rank);
  }
  std::set<size_t> sharing;
  for (const auto& [host, ranks] : by_host) {
    std::map<std::string, size_t> users;
    for (const size_t rank : ranks) {
      for (const std::string& part : parts_of_device(run.systems[rank])) {
        if (const auto [user, first] = users.emplace(part, rank); !first)
          sharing.insert({user->second, rank});
      }
    }
  }
  return sharing;
}

std::vector<size_t> ranks_far_from_their_gpu(const RunFile& run) {
  std::vector<size_t> far;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const Json& system = run.systems[rank];
    if (!system.is_null() && system.at("device").value("far_from_cpus", Json()) == true) far.push_back(rank);
  }
  return far;
}

class Acceptance {
 public:
  explicit Acceptance(const RunFile& run) : run_(run) {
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

  Json machine() const {
    std::vector<size_t> lost;
    for (const auto& entry : run_.lost) lost.push_back(entry.first);
    Json machine{{"ranks", run_.ranks()},
                 {"hosts", std::set<std::string>(run_.hosts.begin(), run_.hosts.end()).size()},
                 {"slow", describe_ranks(run_, slow_)},
                 {"failed", describe_ranks(run_, failed_)},
                 {"lost", describe_ranks(run_, lost)},
                 {"missing_hosts", missing_hosts_},
                 {"shared_devices", describe_ranks(run_, ranks_sharing_a_device(run_))},
                 {"cases", cases_}};
    // Left out when empty, as it is in the files that were written before ranks were placed.
    if (const auto far = ranks_far_from_their_gpu(run_); !far.empty())
      machine["far_from_gpu"] = describe_ranks(run_, far);
    return machine;
  }

  Names reasons;

 private:
  std::string on(const std::vector<size_t>& ranks) const {
    return run_.ranks() > 1 ? " on " + ranks_text(run_, ranks) : "";
  }

  void check_floor(size_t index) {
    const double floor = run_.cases[index].floor;
    if (floor == 0) return;
    const auto under =
        ranks_where(run_, index, [&](const Record& r) { return r.timed() && r.figures.sustained < floor; });
    const auto unshown = ranks_where(
        run_, index, [](const Record& r) { return !r.timed() || r.figures.state != State::passed; });
    slow_.insert(under.begin(), under.end());
    if (!under.empty()) {
      reasons.push_back(fmt::format("{} is under its floor of {:g} GB/s, at {:.4g}{}", run_.case_text(index),
                                    floor, run_.record(index, under[0]).figures.sustained, on(under)));
    }
    if (!unshown.empty())
      reasons.push_back(
          fmt::format("{} has a floor, but no verified rate{}", run_.case_text(index), on(unshown)));
  }

  /// A case that every rank skips is the deck's affair; one that only some skip marks those ranks.
  void check_states(size_t index) {
    const bool some_ran = !ranks_where(run_, index, [](const Record& r) { return r.ran(); }).empty();
    for (const State state : {State::failed, State::skipped}) {
      const auto ranks =
          ranks_where(run_, index, [&](const Record& r) { return r.present() && r.figures.state == state; });
      if (ranks.empty() || (state == State::skipped && !some_ran)) continue;
      failed_.insert(ranks.begin(), ranks.end());
      reasons.push_back(fmt::format("{}{}{}: {}", run_.case_text(index),
                                    state == State::failed ? " failed" : " was skipped", on(ranks),
                                    run_.record(index, ranks[0]).reason));
    }
  }

  void check_spread(size_t index) {
    std::vector<double> rates;
    for (const size_t rank : ranks_where(run_, index, [](const Record& r) { return r.timed(); }))
      rates.push_back(run_.record(index, rank).figures.sustained);
    if (rates.empty()) return;
    std::sort(rates.begin(), rates.end());
    const double mean = std::accumulate(rates.begin(), rates.end(), 0.0) / static_cast<double>(rates.size());
    const double spread = mean > 0 ? (rates.back() - rates.front()) / mean : 0;
    const double limit = run_.cases[index].max_spread;
    // If the rule is broken, some rank is more than half the allowance from the middle one.
    const double middle = rates[rates.size() / 2];
    const auto beyond = [&](double sign) {
      return ranks_where(run_, index, [&](const Record& r) {
        return spread > limit && r.timed() && sign * (r.figures.sustained - middle) > limit * mean / 2;
      });
    };
    const std::vector<size_t> slow = beyond(-1);
    const std::vector<size_t> fast = beyond(1);
    slow_.insert(slow.begin(), slow.end());
    cases_.push_back({{"case", index},
                      {"name", run_.cases[index].name},
                      {"ranks", rates.size()},
                      {"min", rates.front()},
                      {"mean", mean},
                      {"max", rates.back()},
                      {"spread", spread},
                      {"within_limit", spread <= limit},
                      {"slow_ranks", slow},
                      {"fast_ranks", fast}});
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

  const RunFile& run_;
  std::set<size_t> slow_, failed_;
  Names missing_hosts_;
  Json cases_ = Json::array();
};

}  // namespace

void add_acceptance(const RunFile& run, Json& summary) {
  Acceptance acceptance(run);
  const bool whole_machine = run.ranks() > 1 || !run.expected_hosts.empty();
  const bool applies = whole_machine || std::any_of(run.cases.begin(), run.cases.end(),
                                                    [](const Case& c) { return c.floor > 0; });
  if (applies && summary["complete"] != true) acceptance.reasons.emplace_back("the run is incomplete");
  summary["acceptance"] = !applies ? Json() : acceptance.reasons.empty() ? "passed" : "failed";
  summary["acceptance_reasons"] = acceptance.reasons;
  if (whole_machine) summary["machine"] = acceptance.machine();
}

}  // namespace minimove::driver
