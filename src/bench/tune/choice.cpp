#include "bench/tune/choice.hpp"

#include <algorithm>
#include <cmath>

namespace minimove::driver {
namespace {

/// What changing a parameter must gain.
constexpr double least_gain = 0.003;
/// A rival adds at most this share of the time.
constexpr double rival_margin = 0.1;
constexpr size_t most_rivals = 2;
/// A finalist is behind the best by at most this loss on one case.
constexpr double finalist_margin = 0.04;

std::vector<double> rivals_of(double held, LaunchTrial trial) {
  std::stable_sort(trial.times.begin(), trial.times.end(),
                   [](const auto& a, const auto& b) { return a.second < b.second; });
  std::vector<double> rivals;
  for (const auto& [value, time] : trial.times) {
    if (value != held && time <= 1 + rival_margin && rivals.size() < most_rivals) rivals.push_back(value);
  }
  return rivals;
}

std::vector<double> squared_losses(const Times& times) {
  std::vector<double> squares(times.at(0).seconds.size());
  for (const CaseTimes& one : times) {
    const double least = *std::min_element(one.seconds.begin(), one.seconds.end());
    for (size_t i = 0; i < squares.size(); ++i)
      squares[i] += std::pow(std::max(0.0, std::log(one.seconds[i] / least) - one.noise), 2);
  }
  return squares;
}

}  // namespace

double relative_time(const Times& times, size_t candidate, size_t other) {
  double logs = 0;
  for (const CaseTimes& one : times) logs += std::log(one.seconds[candidate] / one.seconds[other]);
  return std::exp(logs / static_cast<double>(times.size()));
}

size_t best_candidate(const std::vector<LaunchValues>& candidates, const Times& times,
                      const LaunchValues& held) {
  std::vector<double> squares = squared_losses(times);
  for (size_t i = 0; i < candidates.size(); ++i) {
    for (const auto& [name, value] : candidates[i]) {
      if (value != held.at(name)) squares[i] += least_gain * least_gain;
    }
  }
  return std::min_element(squares.begin(), squares.end()) - squares.begin();
}

std::vector<LaunchValues> finalists(const std::vector<LaunchValues>& candidates, const Times& times) {
  const std::vector<double> squares = squared_losses(times);
  const double most = *std::min_element(squares.begin(), squares.end()) + finalist_margin * finalist_margin;
  std::vector<LaunchValues> kept;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const auto leads = [i](const CaseTimes& one) {
      return std::min_element(one.seconds.begin(), one.seconds.end()) ==
             one.seconds.begin() + static_cast<long>(i);
    };
    if (squares[i] <= most || std::any_of(times.begin(), times.end(), leads)) kept.push_back(candidates[i]);
  }
  return kept;
}

std::vector<LaunchValues> close_combinations(const std::vector<LaunchTrial>& trials,
                                             const LaunchValues& held) {
  std::vector<LaunchValues> all(1);
  for (const LaunchTrial& trial : trials) {
    const std::vector<double> rivals = rivals_of(held.at(trial.parameter), trial);
    if (rivals.empty()) continue;
    for (size_t i = 0, count = all.size(); i < count; ++i) {
      all[i][trial.parameter] = held.at(trial.parameter);
      for (const double value : rivals) {
        all.push_back(all[i]);
        all.back()[trial.parameter] = value;
      }
    }
  }
  return all;
}

}  // namespace minimove::driver
