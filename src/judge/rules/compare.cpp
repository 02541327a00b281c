#include "judge/rules/compare.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "judge/rules/matching.hpp"
#include "judge/rules/summary.hpp"

namespace minimove::driver {
namespace {

/// One case on some ranks of one run.
struct Side {
  Side(const Run& run, size_t index, const std::vector<size_t>& ranks) {
    std::vector<double> rates;
    for (const size_t rank : ranks) {
      const Record& record = run.record(index, rank);
      failed = failed || record.is(State::failed);
      ran = ran || record.ran();
      if (record.present && !record.ran()) reason = ": " + one_line(record.reason);
      if (!record.timed() || record.figures.rate <= 0) continue;
      rates.push_back(record.figures.rate);
      const auto samples = static_cast<double>(record.samples.seconds.size());
      // Under three samples there is no spread to judge by.
      uncertainty += samples < 3 ? 1 : uncertainty_of(record.figures.seconds.spread, samples);
    }
    rate = statistics_of(rates).mean;
    if (!rates.empty()) uncertainty /= static_cast<double>(rates.size());
  }
  double rate = 0, uncertainty = 0;
  bool failed = false, ran = false;
  std::string reason;
};

/// A call is made only if it holds at both ends of the ratio's interval.
const char* judge(double ratio, double uncertainty, double tolerance) {
  const double low = ratio / (1 + uncertainty);
  const double high = ratio * (1 + uncertainty);
  if (high < 1 - tolerance) return "slower";
  if (low > 1 + tolerance) return "faster";
  return low >= 1 - tolerance && high <= 1 + tolerance ? "the same" : "too noisy to tell";
}

struct RankGroup {
  std::string label;
  std::vector<size_t> reference, fresh;
};

/// What tells one host from another: a name in any case, with its domain only if both runs give domains.
class HostKey {
 public:
  HostKey(const Run& reference, const Run& fresh)
      : with_domains_(names_domains(reference) && names_domains(fresh)) {}

  std::string operator()(const std::string& name) const {
    return lower(with_domains_ ? name : name.substr(0, name.find('.')));
  }

 private:
  static bool names_domains(const Run& run) {
    return std::all_of(run.hosts.begin(), run.hosts.end(),
                       [](const std::string& host) { return host.find('.') != std::string::npos; });
  }

  bool with_domains_;
};

/// Two runs of one machine are compared device by device, and any others as wholes.
std::vector<RankGroup> rank_groups(const Run& reference, const Run& fresh) {
  const HostKey key_of(reference, fresh);
  RankGroup whole;
  std::map<std::string, RankGroup> devices;
  for (const bool is_fresh : {false, true}) {
    const Run& run = is_fresh ? fresh : reference;
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      (is_fresh ? whole.fresh : whole.reference).push_back(rank);
      if (!run.systems[rank]) continue;
      RankGroup& device = devices[key_of(run.hosts[rank]) + " " + run.systems[rank]->device.id];
      (is_fresh ? device.fresh : device.reference).push_back(rank);
      if (is_fresh) device.label = ", " + run.rank_text(rank);
    }
  }
  std::vector<RankGroup> groups{whole};
  for (const auto& [name, device] : devices) {
    if (devices.size() > 1 && !device.reference.empty() && !device.fresh.empty()) groups.push_back(device);
  }
  return groups;
}

void add_faults_of(const char* which, const Summary& summary, Names& faults) {
  if (!summary.complete) {
    faults.push_back(fmt::format("The {} run is incomplete: {} of its {} results are missing.", which,
                                 summary.missing, summary.total));
  }
  const Names& reasons = summary.validity.reasons;
  if (summary.validity.failed()) {
    faults.push_back(fmt::format("The {} run is INVALID: {}{}.", which, reasons[0],
                                 reasons.size() > 1 ? fmt::format("; and {} more", reasons.size() - 1) : ""));
  }
}

struct Host {
  std::string name;
  size_t ranks = 0;
  std::set<std::string> devices;
};

std::map<std::string, Host> hosts_of(const Run& run, const HostKey& key_of) {
  std::map<std::string, Host> hosts;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const std::string& name = run.hosts[rank];
    Host& host = hosts[key_of(name)];
    host.name = name;
    ++host.ranks;
    if (const auto& system = run.systems[rank]) host.devices.insert(system->device.id);
  }
  return hosts;
}

/// Runs with a host in common are of one machine, which must not have shrunk.
void compare_hosts(const Run& reference, const Run& fresh, Comparison& found) {
  const HostKey key_of(reference, fresh);
  const std::map<std::string, Host> before = hosts_of(reference, key_of);
  const std::map<std::string, Host> after = hosts_of(fresh, key_of);
  if (std::none_of(before.begin(), before.end(), [&](const auto& host) { return after.count(host.first); })) {
    found.remarks.emplace_back("The two runs have no host in common, so they are compared only as wholes.");
    return;
  }
  for (const auto& [key, was] : before) {
    const auto now = after.find(key);
    if (now == after.end()) {
      found.faults.push_back(fmt::format("The host {} has vanished from the new run.", was.name));
      continue;
    }
    Names gone;
    std::set_difference(was.devices.begin(), was.devices.end(), now->second.devices.begin(),
                        now->second.devices.end(), std::back_inserter(gone));
    const std::string absent = gone.empty() ? "" : "; not in the new run: " + join(gone, ", ");
    if (now->second.ranks < was.ranks || now->second.devices.size() < was.devices.size()) {
      found.faults.push_back(
          fmt::format("A device has vanished from {}: it had {} ranks, and has {} on {} "
                      "devices{}.",
                      was.name, was.ranks, now->second.ranks, now->second.devices.size(), absent));
    } else if (!gone.empty()) {
      found.remarks.push_back(fmt::format("A device of {} was replaced{}.", was.name, absent));
    }
  }
}

/// All that is not a matter of one case.
void compare_wholes(const Run& reference, const Run& fresh, Comparison& found) {
  const Summary before = summarise(reference);
  const Summary after = summarise(fresh);
  add_faults_of("reference", before, found.faults);
  add_faults_of("new", after, found.faults);
  const Names differences = deck_differences(reference, fresh);
  if (!differences.empty()) {
    found.faults.push_back(fmt::format("The new run is of a different deck: {}.", join(differences, "; ")));
  } else if (reference.deck.sha256 != fresh.deck.sha256) {
    found.remarks.emplace_back("The two decks have the same cases and weights, but are not identical.");
  }
  for (const Score& now : after.scores) {
    for (const Score& was : before.scores) {
      if (was.tier == now.tier && was.rate && now.rate && differences.empty())
        found.scores.push_back({now.tier, *was.rate, *now.rate});
    }
  }
  compare_hosts(reference, fresh, found);
  if (after.machine && !after.machine->missing_hosts.empty())
    found.faults.push_back("The new run lacks hosts of its list: " +
                           join(after.machine->missing_hosts, ", "));
  if (reference.deck.changes != fresh.deck.changes)
    found.remarks.emplace_back("The two runs were not filtered and overridden alike.");
  const auto tuning_of = [](const Run& run) {
    return run.system() ? run.system()->launch.tuning_sha256 : "";
  };
  if (tuning_of(reference) != tuning_of(fresh))
    found.remarks.emplace_back("The two runs were not given the same --tuning.");
  for (const auto& [which, summary] : {std::pair{"reference", &before}, std::pair{"new", &after}}) {
    if (summary->complete && summary->acceptance.failed())
      found.remarks.push_back(fmt::format("The {} run fails its acceptance.", which));
    for (const std::string& remark : summary->remarks)
      found.remarks.push_back(fmt::format("Of the {} run: {}.", which, remark));
  }
}

class Comparer {
 public:
  Comparer(const Run& reference, const Run& fresh, double tolerance)
      : reference_(reference), fresh_(fresh), groups_(rank_groups(reference, fresh)) {
    found.tolerance = tolerance;
  }

  /// One row for the whole run, and one for each device that has got worse.
  void compare_case(size_t old_index, size_t new_index) {
    for (const RankGroup& group : groups_) {
      const Side before(reference_, old_index, group.reference);
      const Side after(fresh_, new_index, group.fresh);
      const bool rated = before.rate > 0 && after.rate > 0;
      const std::string call = after.failed ? "FAILED"
                               : rated
                                   ? judge(after.rate / before.rate,
                                           std::hypot(before.uncertainty, after.uncertainty), found.tolerance)
                               : before.ran == after.ran ? "not timed"
                               : before.ran              ? "missing from the new run"
                                                         : "missing from the reference";
      // A build may lack a peer, but a case of ours that can no longer run is a loss.
      const bool lost =
          before.ran && !after.ran && !after.reason.empty() && !is_peer(fresh_.cases[new_index].variant);
      const bool worse = call == "FAILED" || call == "slower" || lost;
      found.regressed = found.regressed || worse;
      if (&group == groups_.data()) ++found.tally[call];
      if (&group != groups_.data() && !worse) continue;
      const std::string subject =
          fresh_.case_text(new_index) + group.label + (rated && !after.failed ? "" : after.reason);
      found.rows.push_back({call, subject, rated ? before.rate : 0, rated ? after.rate : 0});
    }
  }

  void note_missing(const char* call, const Run& run, size_t index) {
    ++found.tally[call];
    found.rows.push_back({call, run.case_text(index)});
  }

  Comparison found;

 private:
  const Run &reference_, &fresh_;
  std::vector<RankGroup> groups_;
};

}  // namespace

Comparison compare(const Run& reference, const Run& fresh, double tolerance) {
  const std::vector<std::optional<size_t>> partners = match_cases(reference, fresh);
  std::vector<bool> matched(fresh.cases.size());
  Comparer comparer(reference, fresh, tolerance);
  for (size_t index = 0; index < partners.size(); ++index) {
    if (const std::optional<size_t> partner = partners[index]) {
      matched[*partner] = true;
      comparer.compare_case(index, *partner);
    } else {
      comparer.note_missing("missing from the new run", reference, index);
    }
  }
  for (size_t index = 0; index < matched.size(); ++index) {
    if (!matched[index]) comparer.note_missing("missing from the reference", fresh, index);
  }
  comparer.found.any_in_common = std::count(matched.begin(), matched.end(), true) > 0;
  compare_wholes(reference, fresh, comparer.found);
  return comparer.found;
}

}  // namespace minimove::driver
