#include "judge/rules/contract.hpp"

#include <algorithm>
#include <set>

#include "common/model/settings.hpp"
#include "judge/rules/summary.hpp"

namespace minimove::driver {
namespace {

bool is_same_case(const Case& a, const Case& b) { return a.variant == b.variant && same_problem(a, b); }

bool is_filter(const std::string& flag) { return flag.rfind("--set", 0) != 0; }

/// Whether the run is of the contract's cases.
bool check_deck(const Run& run, const Contract& contract, Names& breaches) {
  const auto [ran, wanted] =
      std::mismatch(run.cases.begin(), run.cases.end(), contract.cases.begin(), contract.cases.end(),
                    [](const Case& a, const Case& b) { return is_same_case(a, b) && a.weight == b.weight; });
  if (ran == run.cases.end() && wanted == contract.cases.end()) {
    if (run.deck.inputs == contract.inputs) return true;
    breaches.emplace_back("the run's matrix or vector files are not those of the contract's deck");
    return false;
  }
  const auto text_of = [](const Case& c) {
    Names words{c.function->name};
    for (const Setting& setting : entry_of(c))
      words.push_back(fmt::format("{}={}", setting.key, describe(setting.value)));
    return one_line(join(words, " "));
  };
  breaches.push_back(fmt::format("the run is not of the contract's deck: as case {} it has {}, and {}",
                                 ran - run.cases.begin(), ran == run.cases.end() ? "nothing" : text_of(*ran),
                                 wanted == contract.cases.end()
                                     ? "the deck has nothing"
                                     : wanted->where.text() + " has " + text_of(*wanted)));
  return false;
}

void check_commit(const Run& run, const std::string& commit, Names& breaches) {
  std::map<std::string, std::vector<size_t>> wrong;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const std::optional<System>& system = run.systems[rank];
    if (!system) continue;
    if (lower(system->build.commit).rfind(commit, 0) != 0) {
      wrong[fmt::format("the revision is {}, not the contract's commit {}", quote(system->build.commit),
                        commit)]
          .push_back(rank);
    }
    if (system->build.dirty) wrong["the source was modified after its commit"].push_back(rank);
  }
  for (const auto& [text, ranks] : wrong)
    breaches.push_back(text + (run.ranks() > 1 ? ", on " + run.ranks_text(ranks) : ""));
}

/// The cases that a floor is for. A name in another letter case serves if no case has the very one.
std::vector<size_t> cases_under(const Floor& floor, const std::vector<Case>& cases) {
  const bool exact =
      std::any_of(cases.begin(), cases.end(), [&](const Case& c) { return c.name == floor.name; });
  std::vector<size_t> found;
  for (size_t index = 0; index < cases.size(); ++index) {
    const Case& c = cases[index];
    if ((exact ? c.name == floor.name : lower(c.name) == lower(floor.name)) &&
        floor.variant.value_or(c.variant) == c.variant)
      found.push_back(index);
  }
  return found;
}

void require_case(const Floor& floor, const std::vector<Case>& cases, const char* owner) {
  if (!cases_under(floor, cases).empty()) return;
  if (floor.variant && !cases_under({floor.where, floor.name}, cases).empty()) {
    throw InputError(floor.where, fmt::format("{} has no {} variant of the case {}", owner,
                                              name_of(*floor.variant), quote(floor.name)));
  }
  std::set<std::string> names;
  for (const Case& c : cases) names.insert(c.name);
  throw InputError(floor.where, one_line(fmt::format("{} has no case named {}; {}", owner, quote(floor.name),
                                                     suggest(floor.name, {names.begin(), names.end()}))));
}

/// The median over the ranks that verified and timed the same case; 0 if none did.
double rate_in(const Run& reference, const Case& c, size_t sharers) {
  std::vector<double> rates;
  for (size_t index = 0; index < reference.cases.size(); ++index) {
    if (!is_same_case(reference.cases[index], c)) continue;
    for (size_t rank = 0; rank < reference.ranks(); ++rank) {
      const Record& record = reference.record(index, rank);
      if (record.is(State::passed) && record.timed() && reference.sharers(index, rank) == sharers)
        rates.push_back(record.sustained());
    }
  }
  return statistics_of(rates).median;
}

/// A floor that fits no case is the contract's fault, unless the run has strayed from its deck.
void set_floor(const Floor& floor, const Contract& contract, Run& run, Names& breaches) {
  if (!contract.cases.empty()) {
    require_case(floor, contract.cases, "the contract's deck");
  } else if (std::none_of(run.deck.changes.begin(), run.deck.changes.end(), is_filter)) {
    require_case(floor, run.cases, "the run");
  }
  const std::vector<size_t> indices = cases_under(floor, run.cases);
  if (indices.empty()) breaches.push_back(quote(floor.name) + " has a floor, but is not in the run");
  // Two spellings of a name may be for one case.
  const auto require_rate = [&](size_t index, double rate) {
    run.cases[index].floor = std::max(run.cases[index].floor, rate);
  };
  if (!floor.is_share) {
    for (const size_t index : indices) require_rate(index, floor.amount);
    return;
  }
  const Run& reference = contract.reference.value();
  require_case(floor, reference.cases, "the reference");
  for (const size_t index : indices) {
    const size_t team = run.most_sharers(index);
    const double rate = rate_in(reference, run.cases[index], team);
    require_rate(index, floor.amount * rate);
    if (rate == 0)
      breaches.push_back(run.case_text(index) +
                         " has no floor to meet: the reference has no verified rate of that very case");
    std::vector<size_t> fewer;
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      if (run.record(index, rank).timed() && run.sharers(index, rank) != team) fewer.push_back(rank);
    }
    if (!fewer.empty())
      breaches.push_back(run.case_text(index) + " has a floor for that many, but ran on fewer for " +
                         run.ranks_text(fewer));
  }
}

/// The run as if its deck had had the contract's rules. Only the buyer's deck may widen an allowance, or keep
/// a floor.
Run under_rules_of(const Contract& contract, Run run, Names& breaches) {
  const bool buyers_deck = !contract.cases.empty() && check_deck(run, contract, breaches);
  for (size_t index = 0; index < run.cases.size(); ++index) {
    Case& c = run.cases[index];
    if (buyers_deck) {
      c.max_noise = contract.cases[index].max_noise;
      c.floor = contract.cases[index].floor;
    }
    if (contract.floors) c.floor = 0;
    c.max_spread.reset();
    c.max_below_median = contract.max_below_median;
    c.max_drift = contract.max_drift;
  }
  for (const Floor& floor : contract.floors.value_or(std::vector<Floor>()))
    set_floor(floor, contract, run, breaches);
  for (const std::string& flag : run.deck.changes) {
    if (is_filter(flag)) breaches.push_back(one_line("the deck was filtered: " + flag));
  }
  if (!contract.hosts.empty()) run.expected_hosts = contract.hosts;
  if (buyers_deck) run.deck.changes.clear();
  // Version 1 does not say whether the deck had floors before a flag changed it.
  run.deck.floored = !contract.floors && (run.deck.floored || (run.version == 1 && has_floor(run.cases)));
  run.version = schema_version;
  return run;
}

/// As when 0.95 is written for 95%, or 2.500 for 2500.
bool is_far_too_low(const Floor& floor, const Run& run) {
  const std::vector<size_t> indices = cases_under(floor, run.cases);
  return !floor.is_share && floor.amount > 0 &&
         std::any_of(indices.begin(), indices.end(),
                     [&](size_t index) { return 100 * floor.amount < run.record(index, 0).figures.rate; });
}

/// A missing peer is no news, nor is a case that the deck itself skips.
std::vector<size_t> cases_that_no_rank_could_run(const Run& run) {
  std::vector<size_t> found;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    bool skipped = run.cases[index].skip.empty() && !is_peer(run.cases[index].variant);
    for (size_t rank = 0; rank < run.ranks() && skipped; ++rank)
      skipped = run.record(index, rank).is(State::skipped);
    if (skipped) found.push_back(index);
  }
  return found;
}

/// Where a contract that is met may show less than its buyer thinks.
Names remarks_under(const Contract& contract, const Run& run) {
  Names remarks;
  if (contract.cases.empty()) remarks.emplace_back("the contract names no deck, so any cases will do");
  for (const Floor& floor : contract.floors.value_or(std::vector<Floor>())) {
    if (!is_far_too_low(floor, run)) continue;
    remarks.push_back(one_line(fmt::format("{}: the floor of {}, {:g} GB/s, is under a hundredth of its rate",
                                           floor.where.text(), quote(floor.name), floor.amount)));
  }
  if (const std::vector<size_t> skipped = cases_that_no_rank_could_run(run); !skipped.empty()) {
    remarks.push_back(fmt::format("no rank could run {} of the cases, first {}: {}", skipped.size(),
                                  run.case_text(skipped[0]), one_line(run.record(skipped[0], 0).reason)));
  }
  if (contract.max_drift && run.duration == 0)
    remarks.emplace_back("the run is no soak, so it shows no drift");
  for (size_t index = 0; index < std::min(run.cases.size(), contract.cases.size()); ++index) {
    const double allowed = contract.cases[index].max_noise;
    if (run.cases[index].weight == 0 || run.cases[index].max_noise <= allowed) continue;
    remarks.push_back(fmt::format(
        "the run's verdict allows more noise than the contract's deck, first in {}: {:g}%, not {:g}%",
        run.case_text(index), 100 * run.cases[index].max_noise, 100 * allowed));
    break;
  }
  return remarks;
}

}  // namespace

Summary summarise(const Run& run, const Contract& contract) {
  Names breaches;
  if (!contract.commit.empty()) check_commit(run, contract.commit, breaches);
  Summary summary =
      summarise(under_rules_of(contract, run, breaches), Demands{true, contract.devices_per_host});
  summary.validity = {};
  summary.scores.clear();
  add_score(run, summary);
  if (summary.total == summary.skipped) breaches.emplace_back("no case ran");
  Names& reasons = summary.acceptance.reasons;
  reasons.insert(reasons.begin(), breaches.begin(), breaches.end());
  for (const std::string& remark : remarks_under(contract, run)) summary.remarks.push_back(remark);
  summary.exit_status = exit_status_of(summary);
  return summary;
}

}  // namespace minimove::driver
