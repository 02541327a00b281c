#include "judge/rules/rank.hpp"

#include <algorithm>
#include <cmath>

#include "judge/rules/matching.hpp"
#include "judge/rules/summary.hpp"

namespace minimove::driver {
namespace {

std::optional<double> score_in(const Summary& summary, Contender tier) {
  for (const Score& score : summary.scores) {
    if (score.tier == tier) return score.rate;
  }
  return std::nullopt;
}

double mean_rate(const Run& run, size_t index) {
  std::vector<double> rates;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (run.record(index, rank).timed()) rates.push_back(run.record(index, rank).figures.rate);
  }
  return statistics_of(rates).mean;
}

/// Ranks that share a device count once.
size_t devices_at_once(const Run& run) {
  std::map<std::string, std::set<std::string>> devices;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (const auto& system = run.systems[rank]) devices[run.hosts[rank]].insert(system->device.id);
  }
  size_t fewest = devices.empty() ? 0 : SIZE_MAX;
  for (const auto& host : devices) fewest = std::min(fewest, host.second.size());
  return fewest;
}

void add_each(const std::string& heading, const Names& reasons, Names& to) {
  constexpr size_t named = 5;
  for (size_t i = 0; i < std::min(named, reasons.size()); ++i) to.push_back(heading + reasons[i]);
  if (reasons.size() > named)
    to.push_back(fmt::format("{}{} more, which minimove audit names", heading, reasons.size() - named));
}

/// What can be said of a run without the reference, but for its acceptance.
RankedBid described(const Bid& bid, const Audit& result) {
  const Run& run = result.run;
  RankedBid ranked{bid};
  ranked.deck = run.deck.name;
  ranked.ranks = run.ranks();
  ranked.at_once = devices_at_once(run);
  Names devices, commits;
  for (const std::optional<System>& system : run.systems) {
    if (system && !contains(devices, system->device.name)) devices.push_back(system->device.name);
    if (system && !contains(commits, system->build.commit)) commits.push_back(system->build.commit);
  }
  ranked.device = join(devices, ", ");
  ranked.commit = join(commits, ", ");

  if (!result.summary.complete) {
    ranked.reasons.push_back(fmt::format("the run is incomplete: {} of its {} results are missing",
                                         result.summary.missing, result.summary.total));
  } else {
    add_each("INVALID: ", result.summary.validity.reasons, ranked.reasons);
  }
  if (static_cast<int64_t>(ranked.at_once) < bid.devices_per_host) {
    ranked.reasons.push_back(fmt::format("only {} of a host's {} devices ran at once, and all must",
                                         ranked.at_once, bid.devices_per_host));
  } else if (bid.devices_per_host == 0 && run.ranks() == 1 && bid.devices > 1) {
    ranked.remarks.emplace_back("one device ran alone, with no others to compete for its host");
  }
  if (const auto& system = run.system(); system && system->device.gpu && system->device.one_pool())
    ranked.remarks.emplace_back("its GPU shares the host's memory, so its transfers cross no link");
  if (devices.size() > 1) ranked.remarks.emplace_back("its score is a mean over unlike devices");
  ranked.remarks.insert(ranked.remarks.end(), result.summary.remarks.begin(), result.summary.remarks.end());
  return ranked;
}

/// Compare lets these differ, but the run rules do not.
bool sampled_alike(const Case& a, const Case& b) {
  const auto terms = [](const Case& c) {
    return std::tie(c.iters, c.cold_iters, c.calls_per_sample, c.repeat, c.skip);
  };
  return terms(a) == terms(b);
}

/// For a run of the reference's cases: a bidder gains nothing by sampling them otherwise, or by allowing
/// itself more noise.
void check_terms(const Run& reference, const Audit& result, RankedBid& ranked) {
  if (reference.deck.sha256 == result.run.deck.sha256) return;
  Run held = result.run;
  const std::vector<std::optional<size_t>> partners = match_cases(held, reference);
  for (size_t index = 0; index < partners.size(); ++index) {
    const Case& model = reference.cases[partners[index].value()];
    held.cases[index].max_noise = model.max_noise;
    if (sampled_alike(held.cases[index], model)) continue;
    ranked.reasons.push_back("another deck than the reference's: it changes how " + held.case_text(index) +
                             " is sampled");
    return;
  }
  ranked.remarks.emplace_back(
      "its deck has the reference's cases and weights, but other floors or allowances");
  if (result.summary.validity.failed()) return;
  add_each("INVALID by the reference's allowances: ", summarise(held).validity.reasons, ranked.reasons);
}

/// A deck may size its cases by each device's memory and cache, and a rate can depend on the size.
void compare_sizes(const Run& reference, const Run& run, const std::vector<ScoredCase>& cases,
                   Names& remarks) {
  const std::vector<std::optional<size_t>> partners = match_cases(reference, run);
  double least = HUGE_VAL;
  double most = 0;
  for (const ScoredCase& c : cases) {
    const double ours = run.record(partners[c.index].value(), 0).figures.working_set;
    const double theirs = reference.record(c.index, 0).figures.working_set;
    if (ours <= 0 || theirs <= 0) continue;
    least = std::min(least, ours / theirs);
    most = std::max(most, ours / theirs);
  }
  if (least >= 0.99 && most <= 1.01) return;
  remarks.push_back(
      fmt::format("the deck sizes its cases by the device, so they are {:.3g} to {:.3g} times as large as "
                  "the reference's",
                  least, most));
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

Ranker::Ranker(const Bids& bids, Audit reference) : reference_(std::move(reference)) {
  const Run& run = reference_.run;
  const Summary& summary = reference_.summary;
  const auto refuse = [&](const std::string& cause) {
    return InputError(bids.reference.where, one_line("the reference " + bids.reference.path + " " + cause));
  };
  if (!summary.complete) throw refuse("is incomplete; finish it with --resume");
  const bool has_tuned = score_in(summary, Contender::tuned).has_value();
  if (!has_tuned && !score_in(summary, Contender::baseline))
    throw refuse("has no score: " + (summary.validity.failed() ? summary.validity.reasons[0]
                                                               : "its deck gives no case a weight"));
  ranking_.order_by = bids.order_by.value_or(has_tuned ? Contender::tuned : Contender::baseline);
  if (!score_in(summary, ranking_.order_by))
    throw InputError(bids.order_by_where, "the reference has no " + name_of(ranking_.order_by) + " score");

  for (size_t index = 0; index < run.cases.size(); ++index) {
    const Case& c = run.cases[index];
    if (c.weight > 0 && score_in(summary, c.variant))
      ranking_.cases.push_back({index, c.name, c.function->name, c.function->kernel, c.variant, c.weight});
  }
  RankedBid& ranked = ranking_.reference = described(bids.reference, reference_);
  // The floors of a deck are for the machine that is to replace this one.
  add_each("it fails its deck's acceptance: ", summary.acceptance.reasons, ranked.remarks);
  ranked.factors.assign(ranking_.cases.size(), 1);
  add_figures(reference_, ranked);
}

void Ranker::add_figures(const Audit& result, RankedBid& ranked) const {
  const std::vector<ScoredCase>& cases = ranking_.cases;
  const std::vector<std::optional<size_t>> partners = match_cases(reference_.run, result.run);
  for (const ScoredCase& c : cases) ranked.rates.push_back(mean_rate(result.run, partners[c.index].value()));
  const Bid& base = ranking_.reference.bid;
  for (const Contender tier : scored_tiers) {
    const std::optional<double> measured = score_in(result.summary, tier);
    const std::optional<double> base_score = score_in(reference_.summary, tier);
    if (!measured || !base_score) continue;
    const double base_total = static_cast<double>(base.devices) * *base_score;
    TierFigures& f = ranked.tiers[tier];
    f.measured = *measured;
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

void Ranker::add(const Bid& bid, const Audit& result) {
  RankedBid ranked = described(bid, result);
  const Projection projection = projection_of(bid, ranking_.cases);
  ranked.factors = projection.factors;
  ranked.remarks.insert(ranked.remarks.begin(), projection.remarks.begin(), projection.remarks.end());
  if (ranked.commit != ranking_.reference.commit) {
    ranked.remarks.push_back(one_line(fmt::format("it is of revision {}, and the reference of {}",
                                                  ranked.commit, ranking_.reference.commit)));
  }
  const Names differences = deck_differences(reference_.run, result.run);
  add_each("another deck than the reference's: ", differences, ranked.reasons);
  if (result.summary.complete)
    add_each("it fails acceptance: ", result.summary.acceptance.reasons, ranked.reasons);
  if (result.summary.complete && differences.empty()) {
    check_terms(reference_.run, result, ranked);
    compare_sizes(reference_.run, result.run, ranking_.cases, ranked.remarks);
    add_figures(result, ranked);
  }
  place(std::move(ranked));
}

void Ranker::add_unsound(const Bid& bid, const std::string& cause) {
  RankedBid ranked{bid};
  ranked.factors = projection_of(bid, ranking_.cases).factors;
  ranked.reasons.push_back(one_line(cause));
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
