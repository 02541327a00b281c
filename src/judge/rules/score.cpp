// The figure of merit of each tier, and whether the run that gave it counts. docs/run-rules.md has the rules.
#include <algorithm>
#include <cmath>

#include "judge/rules/summary.hpp"

namespace minimove::driver {
namespace {

constexpr double least_cache_multiple = 4;
constexpr size_t least_scored_samples = 5;

/// Each rule that a scored record breaks, and the particulars.
std::vector<std::pair<std::string, std::string>> broken_rules(const Run& run, size_t index, size_t rank) {
  const Case& c = run.cases[index];
  const Record& record = run.record(index, rank);
  if (!record.present) return {{"has no result", ""}};
  const Figures& f = record.figures;
  if (record.state != State::passed)
    return {{record.state == State::failed ? "is wrong" : "is " + name_of(record.state),
             one_line(record.reason)}};
  if (!record.timed() || f.rate <= 0) return {{"was not timed", ""}};
  std::vector<std::pair<std::string, std::string>> broken;
  if (f.cache_multiple < least_cache_multiple) {
    broken.emplace_back("is cache-sized",
                        fmt::format("its working set is {:.3g} times the last-level cache, under {:g}",
                                    f.cache_multiple, least_cache_multiple));
  }
  if (record.samples.seconds.size() < least_scored_samples) {
    broken.emplace_back("is too noisy", fmt::format("{} samples cannot show a spread; {} are needed",
                                                    record.samples.seconds.size(), least_scored_samples));
  } else if (f.seconds.spread > c.max_noise) {
    broken.emplace_back("is too noisy", fmt::format("its spread is {:.3g}%, over {:g}%",
                                                    100 * f.seconds.spread, 100 * c.max_noise));
  }
  const System& system = run.systems[rank].value();
  const double ceiling = ceiling_for(*c.function, system);
  if (ceiling <= 0)
    broken.emplace_back("has no ceiling", "without one its rate cannot be held against the hardware");
  if (f.beyond_hardware)
    broken.emplace_back(
        "is faster than the hardware allows",
        fmt::format("{:.3g} times the {}",
                    f.least_bytes ? 1e-9 * *f.least_bytes / f.seconds.median / ceiling : f.share,
                    system.ceilings.has_all_patterns() ? "ceiling" : "copy ceiling"));
  return broken;
}

void add_reasons(const Run& run, size_t index, Names& reasons) {
  std::map<std::string, std::pair<std::string, std::vector<size_t>>> by_rule;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    for (const auto& [rule, particulars] : broken_rules(run, index, rank)) {
      by_rule.try_emplace(rule, particulars, std::vector<size_t>()).first->second.second.push_back(rank);
    }
  }
  for (const auto& [rule, found] : by_rule) {
    reasons.push_back(fmt::format("{} {}{}{}{}", run.case_text(index), rule,
                                  run.ranks() > 1 ? " on " + run.ranks_text(found.second) : "",
                                  found.first.empty() ? "" : ": ", found.first));
  }
}

/// The weighted geometric mean of the tier's rates, each averaged over the ranks. Nothing if one is missing.
std::optional<double> score_of(const Run& run, Contender tier) {
  double logarithms = 0;
  double weights = 0;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    const Case& c = run.cases[index];
    if (c.weight == 0 || c.variant != tier) continue;
    double sum = 0;
    double count = 0;
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      const Record& record = run.record(index, rank);
      sum += record.timed() ? record.figures.rate : 0;
      count += record.timed() ? 1 : 0;
    }
    if (sum <= 0) return std::nullopt;
    logarithms += c.weight * std::log(sum / count);
    weights += c.weight;
  }
  return weights > 0 ? std::optional(std::exp(logarithms / weights)) : std::nullopt;
}

}  // namespace

void add_score(const Run& run, Summary& summary) {
  const bool weighted =
      std::any_of(run.cases.begin(), run.cases.end(), [](const Case& c) { return c.weight > 0; });
  if (!weighted && !run.deck.scored) return;

  summary.validity.applies = true;
  Names& reasons = summary.validity.reasons;
  for (const std::string& flag : run.deck.changes) {
    reasons.push_back(one_line(
        fmt::format("the deck was {}: {}", flag.rfind("--set", 0) == 0 ? "overridden" : "filtered", flag)));
  }
  if (!summary.complete) reasons.emplace_back("the run is incomplete");
  if (summary.failed > 0) reasons.push_back(fmt::format("{} of the results failed", summary.failed));
  for (size_t index = 0; index < run.cases.size(); ++index) {
    const Case& c = run.cases[index];
    if (c.weight == 0 || is_peer(c.variant)) continue;
    add_reasons(run, index, reasons);
    if (std::none_of(summary.scores.begin(), summary.scores.end(),
                     [&](const Score& s) { return s.tier == c.variant; }))
      summary.scores.push_back({c.variant, score_of(run, c.variant)});
  }
  if (summary.scores.empty()) reasons.emplace_back("no case of the baseline or the tuned tier has a weight");
}

}  // namespace minimove::driver
