#include "judge/rules/scores.hpp"

#include <cmath>

#include "common/model/settings.hpp"

namespace minimove::driver {
namespace {

template <class Figure>
double mean_over_ranks(const Run& run, size_t index, const Figure& figure) {
  double sum = 0, count = 0;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (!run.record(index, rank).timed()) continue;
    sum += figure(run.record(index, rank).figures);
    ++count;
  }
  return count > 0 ? sum / count : 0;
}

}  // namespace

size_t& Counts::of(const Record& record) {
  return !record.present                  ? missing
         : record.state == State::passed  ? passed
         : record.state == State::failed  ? failed
         : record.state == State::skipped ? skipped
                                          : unverified;
}

Counts counts_of(const Run& run) {
  Counts counts;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    for (size_t rank = 0; rank < run.ranks(); ++rank) ++counts.of(run.record(index, rank));
  }
  return counts;
}

double mean_rate(const Run& run, size_t index) {
  return mean_over_ranks(run, index, [](const Figures& f) { return f.rate; });
}

double mean_seconds(const Run& run, size_t index) {
  return mean_over_ranks(run, index, [](const Figures& f) { return f.seconds.median; });
}

std::map<Contender, std::optional<double>> scores_of(const Run& run, const std::vector<double>& factors) {
  std::map<Contender, double> logarithms, weights;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    const Case& c = run.cases[index];
    if (c.weight == 0 || is_peer(c.variant)) continue;
    logarithms[c.variant] +=
        c.weight * std::log(mean_rate(run, index) * (factors.empty() ? 1 : factors[index]));
    weights[c.variant] += c.weight;
  }
  std::map<Contender, std::optional<double>> scores;
  for (const auto& [tier, sum] : logarithms)
    scores[tier] = std::isfinite(sum) ? std::optional(std::exp(sum / weights[tier])) : std::nullopt;
  return scores;
}

bool lacks_tuned_tier(const Run& run) {
  bool any = false;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    for (size_t rank = 0; run.cases[index].variant == Contender::tuned && rank < run.ranks(); ++rank) {
      if (!run.record(index, rank).is(State::skipped) || !run.systems[rank].value().launch.parameters.empty())
        return false;
      any = true;
    }
  }
  return any && scores_of(run)[Contender::baseline];
}

bool score_is_unmeasured(const Run& run, Contender tier) {
  const auto is_unmeasured = [](const std::optional<System>& system) {
    return system && system->launch_is_unmeasured();
  };
  return tier == Contender::tuned && std::any_of(run.systems.begin(), run.systems.end(), is_unmeasured) &&
         scores_of(run)[tier];
}

bool is_too_noisy(const Run& run, size_t one, size_t other) {
  const auto uncertainty = [](const Figures& f) { return f.seconds.uncertainty; };
  const auto over_least = [](const Figures& f) { return f.seconds.median / f.seconds.min; };
  const double apart = mean_over_ranks(run, one, over_least) / mean_over_ranks(run, other, over_least);
  return std::hypot(mean_over_ranks(run, one, uncertainty), mean_over_ranks(run, other, uncertainty)) >
             0.25 ||
         std::max(apart, 1 / apart) > 1.25;
}

std::map<Contender, std::optional<double>> sustained_scores_of(const Run& run, std::vector<double> factors) {
  factors.resize(run.cases.size(), 1);
  for (size_t index = 0; index < run.cases.size(); ++index) {
    double first = 0, last = 0;
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      first += run.record(index, rank).figures.rate;
      last += run.record(index, rank).sustained();
    }
    if (first > 0) factors[index] *= last / first;
  }
  return scores_of(run, factors);
}

std::optional<size_t> fastest_peer(const Run& run, size_t first, size_t end) {
  std::optional<size_t> fastest;
  for (size_t i = first; i < end; ++i) {
    const double seconds = is_peer(run.cases[i].variant) ? mean_seconds(run, i) : 0;
    if (seconds > 0 && (!fastest || seconds < mean_seconds(run, *fastest))) fastest = i;
  }
  return fastest;
}

std::vector<Rivals> rivals_of(const Run& run) {
  std::vector<Rivals> all;
  for (size_t first = 0, end = 0; first < run.cases.size(); first = end) {
    end = run.cases[first].timing ? end_of_variants(run.cases, first) : first + 1;
    std::map<Contender, size_t> others;
    std::vector<size_t> tuned;
    for (size_t index = first; index < end; ++index) {
      const Contender variant = run.cases[index].variant;
      if (mean_seconds(run, index) == 0) continue;
      if (variant == Contender::tuned) tuned.push_back(index);
      if (variant == Contender::baseline || is_peer(variant)) others[variant] = index;
    }
    for (size_t i = 0; i < tuned.size() && !others.empty(); ++i)
      all.push_back({tuned[i], others, fastest_peer(run, first, end)});
  }
  return all;
}

Json encode(const Counts& counts, bool complete) {
  return {{"complete", complete},     {"total", counts.total()},   {"passed", counts.passed},
          {"failed", counts.failed},  {"skipped", counts.skipped}, {"unverified", counts.unverified},
          {"missing", counts.missing}};
}

Json figures_of(const Run& run) {
  Json scores = Json::object();
  for (const auto& [tier, score] : scores_of(run)) scores[name_of(tier)] = or_null(score);
  Json ratios = Json::array();
  for (const auto& [tuned, others, peer] : rivals_of(run)) {
    const double seconds = mean_seconds(run, tuned);
    Json& ratio = ratios.emplace_back(Json{{"case", tuned}, {"name", run.cases[tuned].name}});
    if (const auto baseline = others.find(Contender::baseline); baseline != others.end())
      ratio["over_baseline"] = mean_seconds(run, baseline->second) / seconds;
    if (peer) ratio.update({{"over_peer", mean_seconds(run, *peer) / seconds}, {"peer_case", *peer}});
  }
  Json fields = encode(counts_of(run), run.complete());
  fields.update({{"score", scores}, {"ratios", ratios}});
  return fields;
}

}  // namespace minimove::driver
