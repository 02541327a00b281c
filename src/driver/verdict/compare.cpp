#include "driver/verdict/compare.hpp"

#include <filesystem>
#include <sstream>

#include "driver/model/settings.hpp"
#include "driver/verdict/summary.hpp"

namespace minimove::driver {
namespace {

/// The index of each case, by what it computes. How long it is sampled and how it is scored play no part,
/// and a size that the machine sets stays a share, so that unlike machines match.
std::map<std::string, size_t> cases_by_identity(const RunFile& run) {
  static const Names no_part{"iters", "cold_iters", "calls_per_sample", "verify", "repeat", "weight",
                             "floor", "max_noise",  "max_spread",       "save",   "skip"};
  std::map<std::string, size_t> cases;
  std::map<std::string, size_t> repeats;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    std::string identity = run.cases[index].function->name;
    for (const Setting& setting : entry_of(run.cases[index])) {
      if (contains(no_part, setting.key)) continue;
      const std::string text = describe(setting.value);
      identity += fmt::format("\n{}={}", setting.key,
                              setting.is_file ? std::filesystem::path(text).filename().string() : text);
    }
    cases[fmt::format("{}\n{}", identity, repeats[identity]++)] = index;
  }
  return cases;
}

/// One case on some ranks of one run.
struct Side {
  Side(const RunFile& run, size_t index, const std::vector<size_t>& ranks) {
    std::vector<double> rates;
    for (const size_t rank : ranks) {
      const Record& record = run.record(index, rank);
      failed = failed || (record.present() && record.figures.state == State::failed);
      ran = ran || record.ran();
      if (record.present() && !record.ran()) reason = ": " + record.reason;
      if (!record.timed() || record.figures.rate <= 0) continue;
      const Record::Figures& f = record.figures;
      rates.push_back(f.rate);
      // Under three samples there is no spread to judge by.
      uncertainty += f.samples < 3 ? 1 : uncertainty_of(f.spread, static_cast<double>(f.samples));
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
std::vector<RankGroup> rank_groups(const RunFile& reference, const RunFile& fresh) {
  RankGroup whole;
  std::map<std::string, RankGroup> devices;
  for (const bool is_fresh : {false, true}) {
    const RunFile& run = is_fresh ? fresh : reference;
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      (is_fresh ? whole.fresh : whole.reference).push_back(rank);
      if (run.systems[rank].is_null()) continue;
      RankGroup& device = devices[run.hosts[rank] + " " + Machine(run.systems[rank]).device];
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

void print_scores(std::ostream& out, const RunFile& reference, const RunFile& fresh) {
  const Json before = summarise(reference);
  const Json after = summarise(fresh);
  for (const auto& [tier, score] : after["score"].items()) {
    if (score.is_null() || before["score"].value(tier, Json()).is_null()) continue;
    const double was = before["score"][tier];
    out << fmt::format("Score ratio, {}: {:.3f} ({:.4g} GB/s against {:.4g})\n", tier,
                       score.get<double>() / was, score.get<double>(), was);
  }
  if (before["verdict"] == "INVALID") out << "The reference run is INVALID.\n";
  if (after["verdict"] == "INVALID") out << "The new run is INVALID.\n";
  if (reference.deck.at("sha256") != fresh.deck.at("sha256")) out << "The two runs are of different decks.\n";
  if (reference.deck.at("inputs") != fresh.deck.at("inputs"))
    out << "The two runs read different input files.\n";
}

class Comparison {
 public:
  Comparison(const RunFile& reference, const RunFile& fresh, double tolerance)
      : reference_(reference), fresh_(fresh), tolerance_(tolerance), groups_(rank_groups(reference, fresh)) {}

  /// One row for the whole run, and one for each device that has got worse.
  void compare_case(size_t old_index, size_t new_index) {
    for (const RankGroup& group : groups_) {
      const Side before(reference_, old_index, group.reference);
      const Side after(fresh_, new_index, group.fresh);
      const bool rated = before.rate > 0 && after.rate > 0;
      const std::string call = after.failed              ? "FAILED"
                               : rated                   ? judge(after.rate / before.rate,
                                                                 std::hypot(before.uncertainty, after.uncertainty), tolerance_)
                               : before.ran == after.ran ? "not timed"
                               : before.ran              ? "missing from the new run"
                                                         : "missing from the reference";
      // A build may lack a peer, but a case of ours that can no longer run is a loss.
      const bool lost =
          before.ran && !after.ran && !after.reason.empty() && !is_peer(fresh_.cases[new_index].variant);
      const bool worse = call == "FAILED" || call == "slower" || lost;
      regressed = regressed || worse;
      if (&group == groups_.data()) ++tally[call];
      if (&group != groups_.data() && !worse) continue;
      rows << (rated ? fmt::format("{:10.4g} {:10.4g} {:7.3f}  ", before.rate, after.rate,
                                   after.rate / before.rate)
                     : std::string(31, ' '))
           << fmt::format("{:<17}  ", call) << fresh_.case_text(new_index) << group.label
           << (rated && !after.failed ? "" : after.reason) << '\n';
    }
  }

  void note_missing(const char* call, const RunFile& run, size_t index) {
    ++tally[call];
    rows << std::string(31, ' ') << call << "  " << run.case_text(index) << '\n';
  }

  std::ostringstream rows;
  std::map<std::string, size_t> tally;
  bool regressed = false;

 private:
  const RunFile &reference_, &fresh_;
  double tolerance_;
  std::vector<RankGroup> groups_;
};

}  // namespace

int compare(std::ostream& out, const RunFile& reference, const RunFile& fresh, double tolerance) {
  std::vector<std::optional<size_t>> partners(reference.cases.size());
  std::vector<bool> matched(fresh.cases.size());
  const std::map<std::string, size_t> fresh_cases = cases_by_identity(fresh);
  for (const auto& [identity, index] : cases_by_identity(reference)) {
    const auto found = fresh_cases.find(identity);
    if (found == fresh_cases.end()) continue;
    partners[index] = found->second;
    matched[found->second] = true;
  }

  Comparison comparison(reference, fresh, tolerance);
  for (size_t index = 0; index < partners.size(); ++index) {
    if (partners[index]) {
      comparison.compare_case(index, *partners[index]);
    } else {
      comparison.note_missing("missing from the new run", reference, index);
    }
  }
  for (size_t index = 0; index < matched.size(); ++index) {
    if (!matched[index]) comparison.note_missing("missing from the reference", fresh, index);
  }
  out << fmt::format("{:>10} {:>10} {:>7}  {:<17}  case\n", "ref GB/s", "new GB/s", "ratio", "new is")
      << comparison.rows.str() << '\n';
  if (std::count(matched.begin(), matched.end(), true) == 0)
    throw InputError("the two runs have no case in common");
  Names counts;
  for (const auto& [call, count] : comparison.tally) counts.push_back(fmt::format("{} {}", count, call));
  out << join(counts, ", ") << fmt::format(", at a tolerance of {:g}%\n", 100 * tolerance);
  print_scores(out, reference, fresh);
  return comparison.regressed ? exit_wrong : exit_ok;
}

}  // namespace minimove::driver
