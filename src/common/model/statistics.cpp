#include "common/model/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace minimove::driver {

double uncertainty_of(double spread, double samples) { return 1.57 * spread / std::sqrt(samples); }

Statistics statistics_of(std::vector<double> samples) {
  if (samples.empty()) return {};
  std::sort(samples.begin(), samples.end());
  const auto count = static_cast<double>(samples.size());
  const auto quantile = [&](double share) {
    const double place = share * (count - 1);
    const auto below = static_cast<size_t>(place);
    const double next = samples[std::min(below + 1, samples.size() - 1)];
    return samples[below] + (place - std::floor(place)) * (next - samples[below]);
  };
  const double median = quantile(0.5);
  const double spread = median > 0 ? (quantile(0.75) - quantile(0.25)) / median : 0;
  return {median,         samples.front(),
          samples.back(), std::accumulate(samples.begin(), samples.end(), 0.0) / count,
          spread,         uncertainty_of(spread, count)};
}

void Soak::add(double value) {
  if (count % per_point == 0 && points.size() == most_points) {
    for (size_t i = 0; i < most_points / 2; ++i) points[i] = (points[2 * i] + points[2 * i + 1]) / 2;
    points.resize(most_points / 2);
    per_point *= 2;
  }
  const long held = count++ % per_point;
  if (held == 0) points.push_back(0);
  points.back() += (value - points.back()) / static_cast<double>(held + 1);
}

double Soak::last_quarter() const {
  return statistics_of({points.end() - static_cast<long>((points.size() + 3) / 4), points.end()}).mean;
}

double Soak::drift() const {
  const double first =
      statistics_of({points.begin(), points.begin() + static_cast<long>((points.size() + 3) / 4)}).mean;
  return first > 0 ? last_quarter() / first - 1 : 0;
}

}  // namespace minimove::driver
