#include "driver/verdict/compare.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "driver/model/settings.hpp"
#include "driver/verdict/summary.hpp"

namespace minimove::driver {
namespace {

/// The index of each case, by what it computes. How long it is sampled and how it is scored play no part,
/// and a size that the machine sets stays a share, so that unlike machines match.
std::map<std::string, size_t> cases_by_identity(const Run& run) {
  static const Names no_part{"iters", "cold_iters", "calls_per_sample", "verify", "repeat",  "weight",
                             "floor", "max_noise",  "max_spread",       "skip",   "sampling"};
  std::map<std::string, size_t> cases;
  std::map<std::string, size_t> repeats;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    std::string identity = run.cases[index].function->name;
    for (const Setting& setting : entry_of(run.cases[index])) {
      if (contains(no_part, setting.key) || setting.file == slot::File::Use::written) continue;
      const std::string text = describe(setting.value);
      identity += fmt::format("\n{}={}", setting.key,
                              setting.file ? std::filesystem::path(text).filename().string() : text);
    }
    cases[fmt::format("{}\n{}", identity, repeats[identity]++)] = index;
  }
  return cases;
}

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

/// Two runs of one machine are compared device by device, and any others as wholes.
std::vector<RankGroup> rank_groups(const Run& reference, const Run& fresh) {
  RankGroup whole;
  std::map<std::string, RankGroup> devices;
  for (const bool is_fresh : {false, true}) {
    const Run& run = is_fresh ? fresh : reference;
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      (is_fresh ? whole.fresh : whole.reference).push_back(rank);
      if (!run.systems[rank]) continue;
      RankGroup& device = devices[run.hosts[rank] + " " + run.systems[rank]->device.id];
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

void add_scores(const Run& reference, const Run& fresh, Comparison& found) {
  const Summary before = summarise(reference);
  const Summary after = summarise(fresh);
  for (const Score& now : after.scores) {
    for (const Score& was : before.scores) {
      if (was.tier == now.tier && was.rate && now.rate)
        found.scores.push_back({now.tier, *was.rate, *now.rate});
    }
  }
  if (before.validity.failed()) found.remarks.emplace_back("The reference run is INVALID.");
  if (after.validity.failed()) found.remarks.emplace_back("The new run is INVALID.");
  if (reference.deck.sha256 != fresh.deck.sha256)
    found.remarks.emplace_back("The two runs are of different decks.");
  if (reference.deck.inputs != fresh.deck.inputs)
    found.remarks.emplace_back("The two runs read different input files.");
  const auto tuning_of = [](const Run& run) {
    return run.system() ? run.system()->launch.tuning_sha256 : "";
  };
  if (tuning_of(reference) != tuning_of(fresh))
    found.remarks.emplace_back("The two runs were not given the same --tuning.");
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
  std::vector<std::optional<size_t>> partners(reference.cases.size());
  std::vector<bool> matched(fresh.cases.size());
  const std::map<std::string, size_t> fresh_cases = cases_by_identity(fresh);
  for (const auto& [identity, index] : cases_by_identity(reference)) {
    const auto found = fresh_cases.find(identity);
    if (found == fresh_cases.end()) continue;
    partners[index] = found->second;
    matched[found->second] = true;
  }

  Comparer comparer(reference, fresh, tolerance);
  for (size_t index = 0; index < partners.size(); ++index) {
    if (partners[index]) {
      comparer.compare_case(index, *partners[index]);
    } else {
      comparer.note_missing("missing from the new run", reference, index);
    }
  }
  for (size_t index = 0; index < matched.size(); ++index) {
    if (!matched[index]) comparer.note_missing("missing from the reference", fresh, index);
  }
  comparer.found.any_in_common = std::count(matched.begin(), matched.end(), true) > 0;
  add_scores(reference, fresh, comparer.found);
  return comparer.found;
}

}  // namespace minimove::driver
