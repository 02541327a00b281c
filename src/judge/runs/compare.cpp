#include "judge/runs/compare.hpp"

#include <algorithm>
#include <cmath>

#include "judge/rules/matching.hpp"
#include "judge/rules/verdict.hpp"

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
      if (record.present && !record.ran()) reason = record.reason;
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

struct RankGroup {
  std::vector<size_t> reference, fresh;
};

class Comparer {
 public:
  Comparer(const Run& reference, const Run& fresh, Comparison& result)
      : reference_(reference), fresh_(fresh), result_(result), found_(result.verdict, fresh) {
    judge_reference(reference, found_);
    for (const Names* names : {&reference.hosts, &fresh.hosts, &fresh.expected_hosts}) keys_.add(*names);
    for (const auto& [run, side] :
         {std::pair{&reference, &RankGroup::reference}, {&fresh, &RankGroup::fresh}}) {
      for (size_t rank = 0; rank < run->ranks(); ++rank) {
        (whole_.*side).push_back(rank);
        (hosts_[keys_.of(run->hosts[rank])].*side).push_back(rank);
        if (run->systems[rank])
          (devices_[keys_.of(run->hosts[rank]) + " " + run->systems[rank]->device.id].*side).push_back(rank);
      }
    }
  }

  /// Returns whether the runs have the same cases, weights and input files, and the new one verifies as much.
  bool compare_cases() {
    const std::vector<std::optional<size_t>> partners = match_cases(reference_, fresh_);
    std::vector<bool> matched(fresh_.cases.size());
    Names differences;
    const auto note_missing = [&](const char* call, const char* verb, const Run& run, size_t index) {
      ++result_.tally[call];
      result_.rows.push_back({call, run.case_text(index)});
      differences.push_back(verb + run.case_text(index));
    };
    for (size_t index = 0; index < partners.size(); ++index) {
      if (!partners[index]) {
        note_missing("missing from the new run", "it lacks ", reference_, index);
        continue;
      }
      const size_t partner = *partners[index];
      matched[partner] = result_.any_in_common = true;
      const Case &was = reference_.cases[index], &is = fresh_.cases[partner];
      if (is.weight != was.weight)
        differences.push_back("it gives another weight to " + fresh_.case_text(partner));
      if (was.verify && !is.verify) differences.push_back("it does not verify " + fresh_.case_text(partner));
      compare_case(index, partner, whole_);
      for (const auto& [name, device] : devices_) {
        if (devices_.size() > 1 && !device.reference.empty() && !device.fresh.empty())
          compare_case(index, partner, device);
      }
    }
    for (size_t index = 0; index < matched.size(); ++index) {
      if (!matched[index]) note_missing("missing from the reference", "it adds ", fresh_, index);
    }
    const std::vector<FileHash>& known = reference_.deck.inputs;
    for (const FileHash& input : fresh_.deck.inputs) {
      const auto is_namesake = [&](const FileHash& file) { return file.file == input.file; };
      if (std::any_of(known.begin(), known.end(), is_namesake) &&
          std::count(known.begin(), known.end(), input) == 0)
        differences.push_back("it read other contents in " + quote(input.file));
    }
    if (!differences.empty()) found_.of_run(Code::other_deck).with(first_few(differences));
    return differences.empty();
  }

  /// Runs with a host in common are of one machine, which must not have shrunk.
  void compare_hosts() {
    const auto is_in_both = [](const auto& host) {
      return !host.second.reference.empty() && !host.second.fresh.empty();
    };
    if (std::none_of(hosts_.begin(), hosts_.end(), is_in_both))
      return void(found_.of_run(Code::not_followed));
    for (const auto& [key, host] : hosts_) {
      const std::set<std::string> before = ids_of(reference_, host.reference),
                                  after = ids_of(fresh_, host.fresh);
      Names gone;
      std::set_difference(before.begin(), before.end(), after.begin(), after.end(), std::back_inserter(gone));
      const bool shrunk = host.fresh.size() < host.reference.size() || after.size() < before.size();
      if (!shrunk && gone.empty()) continue;
      const std::string& name =
          host.fresh.empty() ? reference_.hosts[host.reference[0]] : fresh_.hosts[host.fresh[0]];
      found_.of_run(shrunk ? Code::vanished : Code::exchanged)
          .with(gone.empty() ? "there are fewer ranks" : join(gone, ", "))
          .host = name;
    }
  }

  void compare_tunings() {
    const auto tuning_of = [](const Run& run) {
      return run.system() ? run.system()->launch.tuning_sha256 : "";
    };
    if (tuning_of(reference_) != tuning_of(fresh_)) found_.of_run(Code::setups_differ).with("--tuning");
  }

  void spell_hosts() { result_.verdict.spell_hosts(keys_, {&fresh_.expected_hosts, &fresh_.hosts}); }

 private:
  static std::set<std::string> ids_of(const Run& run, const std::vector<size_t>& ranks) {
    std::set<std::string> ids;
    for (const size_t rank : ranks) {
      if (run.systems[rank]) ids.insert(run.systems[rank]->device.id);
    }
    return ids;
  }

  /// The whole run gets a row, and so does a device that has got worse. A call is made only if it holds at
  /// both ends of the ratio's interval.
  void compare_case(size_t old_index, size_t index, const RankGroup& group) {
    const Side before(reference_, old_index, group.reference), after(fresh_, index, group.fresh);
    const bool whole = &group == &whole_, rated = before.rate > 0 && after.rate > 0;
    const double ratio = rated ? after.rate / before.rate : 1,
                 margin = 1 + std::hypot(before.uncertainty, after.uncertainty);
    const double least = 1 - result_.tolerance, most = 1 + result_.tolerance;
    const char* call = after.failed             ? "FAILED"
                       : !rated                 ? (before.ran == after.ran ? "not timed"
                                                   : before.ran            ? "missing from the new run"
                                                                           : "missing from the reference")
                       : ratio * margin < least ? "slower"
                       : ratio / margin > most  ? "faster"
                       : ratio / margin >= least && ratio * margin <= most ? "the same"
                                                                           : "too noisy to tell";
    // A build may lack a peer, but a case of ours that can no longer run is a loss.
    const bool lost = before.ran && !after.ran && !after.failed && !after.reason.empty() &&
                      !is_peer(fresh_.cases[index].variant);
    const auto add = [&](Code code) -> Finding& {
      return whole && devices_.size() > 1 ? found_.of_run(code, index)
                                          : found_.of_rank(code, group.fresh[0], index);
    };
    if (lost) add(Code::skipped).with(after.reason);
    if (ratio < least)
      add(ratio * margin < least ? Code::declined : Code::maybe_declined)
          .at(after.rate, least * before.rate, before.rate);
    if (whole) ++result_.tally[call];
    if (!whole && !after.failed && !lost && ratio >= least) return;
    const std::string subject = fresh_.case_text(index) +
                                (whole ? "" : ", " + fresh_.rank_text(group.fresh[0])) +
                                ((rated && !after.failed) || after.reason.empty() ? "" : ": " + after.reason);
    result_.rows.push_back({call, subject, rated ? before.rate : 0, rated ? after.rate : 0});
  }

  const Run &reference_, &fresh_;
  Comparison& result_;
  Findings found_;
  HostKeys keys_;
  RankGroup whole_;
  std::map<std::string, RankGroup> hosts_, devices_;
};

}  // namespace

Comparison compare(const Run& reference, const Run& fresh, double tolerance) {
  Comparison result{tolerance};
  result.verdict = judge(fresh).verdict;
  Comparer comparer(reference, fresh, result);
  if (comparer.compare_cases()) {
    auto before = scores_of(reference);
    for (const auto& [tier, score] : scores_of(fresh)) {
      if (score && before[tier])
        result.scores.push_back({tier, *before[tier], *score,
                                 score_is_unmeasured(reference, tier) || score_is_unmeasured(fresh, tier)});
    }
  }
  comparer.compare_hosts();
  comparer.compare_tunings();
  comparer.spell_hosts();
  return result;
}

}  // namespace minimove::driver
