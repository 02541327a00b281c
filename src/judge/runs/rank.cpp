#include "judge/runs/rank.hpp"

#include <algorithm>
#include <cmath>

#include "judge/rules/matching.hpp"
#include "judge/rules/verdict.hpp"

namespace minimove::driver {
namespace {

/// A node has as many devices as the contract says or, if it does not, as the bid says or any rank could see.
RankedBid judged(const Bid& bid, const Run& run, Contract terms) {
  RankedBid ranked{bid};
  ranked.deck = run.deck.name;
  ranked.ranks = ranked.at_once = run.ranks();
  for (const auto& host : devices_by_host(run, {}))
    ranked.at_once = std::min(ranked.at_once, host.second.count);
  std::set<std::string> devices, commits;
  int64_t node = bid.devices_per_host;
  for (const std::optional<System>& system : run.systems) {
    if (!system) continue;
    devices.insert(system->device.name);
    commits.insert(system->build.commit);
    if (system->device.gpu) node = std::max<int64_t>(node, system->device.gpu->visible);
  }
  ranked.device = join({devices.begin(), devices.end()}, ", ");
  ranked.commit = join({commits.begin(), commits.end()}, ", ");
  terms.devices_per_host =
      terms.devices_per_host > 0 ? std::max<size_t>(terms.devices_per_host, bid.devices_per_host) : node;

  ranked.verdict = judge(run, &terms).verdict;
  if (terms.devices_per_host == 0 && run.ranks() == 1 && bid.devices > 1)
    ranked.verdict.add(Code::lone_device);
  if (const auto& system = run.system(); system && system->device.gpu && system->device.one_pool())
    ranked.verdict.add(Code::one_memory);
  return ranked;
}

bool names_tuned_tier(const Contract& terms) {
  const std::vector<Floor> floors = terms.floors.value_or(std::vector<Floor>());
  const auto has_tuned_floor = [](const Case& c) { return c.variant == Contender::tuned && c.floor > 0; };
  return terms.min_scores.count(Contender::tuned) != 0 ||
         (!terms.floors && std::any_of(terms.cases.begin(), terms.cases.end(), has_tuned_floor)) ||
         std::any_of(floors.begin(), floors.end(), [](const Floor& floor) {
           return floor.variant == Contender::tuned && floor.amount > 0;
         });
}

/// Each of a bid's runs is held to the floors of the tier that it gives.
RankedBid judged_by_tier(const Bid& bid, const Run& run, const Run* patched, Contract terms) {
  if (patched != nullptr || (lacks_tuned_tier(run) && !names_tuned_tier(terms)))
    terms.waived = Contender::tuned;
  RankedBid ranked = judged(bid, run, terms);
  const auto is_modified = [](const std::optional<System>& system) { return system && system->build.dirty; };
  if (terms.patches && std::any_of(run.systems.begin(), run.systems.end(), is_modified))
    ranked.verdict.add(Code::no_unchanged_run);
  if (patched == nullptr) return ranked;
  if (!terms.patches) ranked.verdict.add(Code::second_run);
  terms.waived = Contender::baseline;
  const RankedBid second = judged(bid, *patched, terms);
  std::vector<Finding>& findings = ranked.verdict.findings;
  findings.insert(findings.end(), second.verdict.findings.begin(), second.verdict.findings.end());
  if (second.device != ranked.device) ranked.verdict.add(Code::unlike_runs).with("device");
  if (second.commit != ranked.commit) ranked.verdict.add(Code::unlike_runs).with("commit");
  if (second.at_once != ranked.at_once) ranked.verdict.add(Code::unlike_runs).with("devices at once");
  return ranked;
}

/// A deck may size its cases by each device's memory and cache, and a rate can depend on the size.
void compare_sizes(const Run& reference, const Run& baseline, const Run& tuned, Findings found) {
  for (size_t index = 0; index < reference.cases.size(); ++index) {
    const Run& run = reference.cases[index].variant == Contender::tuned ? tuned : baseline;
    const double ours = run.record(index, 0).figures.working_set;
    const double theirs = reference.record(index, 0).figures.working_set;
    if (std::min(ours, theirs) > 0 && std::abs(ours / theirs - 1) > 0.01)
      return void(found.of_run(Code::sizes_differ, index).at(theirs, ours));
  }
}

/// The weighted geometric mean of a value over the tier's cases, or over those of one kernel.
template <class Value>
double weighted_mean(const std::vector<ScoredCase>& cases, Contender tier, const std::string& kernel,
                     const Value& value) {
  double logarithms = 0;
  double weights = 0;
  for (size_t i = 0; i < cases.size(); ++i) {
    if (cases[i].tier != tier || (!kernel.empty() && cases[i].kernel != kernel)) continue;
    logarithms += cases[i].weight * std::log(value(i));
    weights += cases[i].weight;
  }
  return std::exp(logarithms / weights);
}

std::optional<double> over(double value, double divisor) {
  return value > 0 && divisor > 0 ? std::optional(value / divisor) : std::nullopt;
}

}  // namespace

double Ranking::case_ratio(const RankedBid& bid, size_t i) const {
  return static_cast<double>(bid.bid.devices) * bid.rates[i] * bid.factors[i] /
         (static_cast<double>(reference.bid.devices) * reference.rates[i]);
}

std::vector<const RankedBid*> Ranking::best_by(std::optional<double> TierFigures::*figure) const {
  const auto value = [&](const RankedBid* bid) {
    const auto tier = bid->tiers.find(order_by);
    return tier == bid->tiers.end() ? std::nullopt : tier->second.*figure;
  };
  std::vector<const RankedBid*> order;
  for (const RankedBid& bid : bids) {
    if (bid.qualifies() && value(&bid)) order.push_back(&bid);
  }
  std::stable_sort(order.begin(), order.end(), [&](auto* a, auto* b) { return value(a) > value(b); });
  return order;
}

Ranker::Ranker(const Bids& bids, Run reference, Contract terms)
    : reference_(std::move(reference)), terms_(std::move(terms)) {
  const auto refuse = [&](const std::string& cause) {
    return InputError(bids.reference.result.where,
                      one_line("the reference " + bids.reference.result.path + " " + cause));
  };
  if (!reference_.complete()) throw refuse("is incomplete; finish it with --resume");
  auto scores = scores_of(reference_);
  if (!scores[Contender::tuned] && !scores[Contender::baseline])
    throw refuse("has no score; minimove audit says what it lacks");
  ranking_.order_by =
      bids.order_by.value_or(scores[Contender::tuned] ? Contender::tuned : Contender::baseline);
  if (!scores[ranking_.order_by])
    throw InputError(bids.order_by_where, "the reference has no " + name_of(ranking_.order_by) + " score");
  for (size_t index = 0; index < reference_.cases.size(); ++index) {
    const Case& c = reference_.cases[index];
    if (c.weight > 0 && scores[c.variant])
      ranking_.cases.push_back({index, c.name, c.function->name, c.function->kernel, c.variant, c.weight});
  }

  // The reference is the buyer's own machine, and the floors of its deck are for the one that is to replace
  // it.
  Contract own{reference_.cases, reference_.deck.inputs};
  own.any_ecc = own.patches = true;
  own.floors.emplace();
  own.max_attempts = SIZE_MAX;
  ranking_.reference = judged(bids.reference, reference_, own);
  ranking_.reference.factors.assign(ranking_.cases.size(), 1);
  add_figures(reference_, reference_, ranking_.reference);
  if (!terms_.cases.empty()) {
    const std::string difference = deck_difference(terms_.cases, terms_.inputs, reference_);
    if (!difference.empty()) throw refuse("is not of the contract's deck: " + difference);
  } else {
    std::tie(terms_.cases, terms_.inputs) = std::tie(own.cases, own.inputs);
  }
}

void Ranker::add_figures(const Run& baseline, const Run& tuned, RankedBid& ranked) const {
  const auto run_of = [&](Contender tier) -> const Run& {
    return tier == Contender::tuned ? tuned : baseline;
  };
  const std::vector<ScoredCase>& cases = ranking_.cases;
  for (const ScoredCase& c : cases) ranked.rates.push_back(mean_rate(run_of(c.tier), c.index));
  const Bid& base = ranking_.reference.bid;
  for (const Contender tier : scored_tiers) {
    const std::optional<double> measured = scores_of(run_of(tier))[tier];
    const std::optional<double> base_score = scores_of(reference_)[tier];
    if (!measured || !base_score) continue;
    const double base_total = static_cast<double>(base.devices) * *base_score;
    TierFigures& f = ranked.tiers[tier];
    f.measured = *measured;
    f.unmeasured_launch = score_is_unmeasured(run_of(tier), tier);
    f.score = f.measured * weighted_mean(cases, tier, "", [&](size_t i) { return ranked.factors[i]; });
    f.total = static_cast<double>(ranked.bid.devices) * f.score;
    f.ratio = f.total / base_total;
    f.per_cost = over(f.total, ranked.bid.cost);
    f.per_watt = over(f.total, ranked.bid.watts);
    f.ratio_per_cost = over(f.ratio * base.cost, ranked.bid.cost);
    f.ratio_per_watt = over(f.ratio * base.watts, ranked.bid.watts);
    std::set<std::string> seen;
    for (const ScoredCase& c : cases) {
      if (c.tier != tier || !seen.insert(c.kernel).second) continue;
      f.kernels.emplace_back(c.kernel, weighted_mean(cases, tier, c.kernel, [&](size_t i) {
                               return ranking_.case_ratio(ranked, i);
                             }));
    }
  }
}

void Ranker::add(const Bid& bid, const Run& run, const Run* patched) {
  RankedBid ranked = judged_by_tier(bid, run, patched, terms_);
  const Projection projection = projection_of(bid.factors, ranking_.cases);
  ranked.factors = projection.factors;
  for (const std::string& name : projection.narrow) ranked.verdict.add(Code::narrow_factor).with(quote(name));
  if (ranked.commit != ranking_.reference.commit)
    ranked.verdict.add(Code::setups_differ)
        .with(fmt::format("commit: '{}', against the reference's '{}'", ranked.commit,
                          ranking_.reference.commit));
  const auto compares = [&](const Run& own) {
    return own.complete() && deck_difference(terms_.cases, terms_.inputs, own).empty();
  };
  if (const Run& tuned = patched != nullptr ? *patched : run; compares(run) && compares(tuned)) {
    compare_sizes(reference_, run, tuned, {ranked.verdict, run});
    add_figures(run, tuned, ranked);
  }
  place(std::move(ranked));
}

void Ranker::add_unsound(const Bid& bid, const std::string& cause) {
  RankedBid ranked{bid};
  ranked.factors = projection_of(bid.factors, ranking_.cases).factors;
  ranked.verdict.add(Code::edited).with(cause);
  place(std::move(ranked));
}

/// Bids that tie stay in the order of their file.
void Ranker::place(RankedBid ranked) {
  const auto merit = [&](const RankedBid& bid) {
    const auto tier = bid.tiers.find(ranking_.order_by);
    return std::pair(bid.qualifies(), tier == bid.tiers.end() ? 0 : tier->second.ratio);
  };
  std::vector<RankedBid>& bids = ranking_.bids;
  const auto worse = std::find_if(bids.begin(), bids.end(),
                                  [&](const RankedBid& bid) { return merit(bid) < merit(ranked); });
  bids.insert(worse, std::move(ranked));
}

}  // namespace minimove::driver
