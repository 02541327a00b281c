#include "judge/rules/standings.hpp"

#include <cmath>

#include "common/model/settings.hpp"
#include "judge/rules/summary.hpp"

namespace minimove::driver {
namespace {

std::optional<size_t> rival_of(const Run& run, size_t index, Contender rival) {
  if (run.cases[index].variant != Contender::tuned || !run.cases[index].timing) return std::nullopt;
  const auto [first, end] = variants_around(run.cases, index);
  for (size_t other = first; other < end; ++other) {
    if (run.cases[other].variant == rival) return other;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Standing> standings_of(const Run& run) {
  std::vector<Standing> standings;
  for (const Contender rival : rivals) {
    Standing standing{rival};
    double logs = 0;
    for (size_t first = 0, end = 0; first < run.cases.size(); first = end) {
      end = run.cases[first].timing ? end_of_variants(run.cases, first) : first + 1;
      double ours = 0, theirs = 0;
      size_t tuned = 0;
      for (size_t index = first; index < end; ++index) {
        if (run.cases[index].variant == rival) theirs = mean_seconds(run, index);
        if (run.cases[index].variant == Contender::tuned) ours = mean_seconds(run, tuned = index);
      }
      if (ours == 0 || theirs == 0) continue;
      const double ratio = theirs / ours;
      logs += std::log(ratio);
      standing.wins += ratio > 1 ? 1 : 0;
      if (standing.problems++ > 0 && ratio >= standing.worst) continue;
      standing.worst = ratio;
      standing.worst_case = tuned;
    }
    if (standing.problems == 0) continue;
    standing.geometric_mean = std::exp(logs / static_cast<double>(standing.problems));
    standings.push_back(standing);
  }
  return standings;
}

std::optional<double> speed_up(const Run& run, size_t index, size_t rank, Contender rival) {
  const std::optional<size_t> other = rival_of(run, index, rival);
  if (!other || !run.record(index, rank).timed() || !run.record(*other, rank).timed()) return std::nullopt;
  return run.record(*other, rank).figures.seconds.median / run.record(index, rank).figures.seconds.median;
}

}  // namespace minimove::driver
