#include "judge/rules/allowance.hpp"

#include <algorithm>
#include <cmath>

namespace minimove::driver {
namespace {

/// A GPU's call that is shorter than this is mostly the host's work of launching it.
constexpr double launch_bound_seconds = 20e-6;
constexpr double host_bound_factor = 3;
constexpr double link_factor = 5;
constexpr double own_noise_factor = 2;
constexpr double most_room_below_median = 0.4;
constexpr double most_room_for_drift = 0.25;

double factor_for(const Case& c, const System& system, double seconds) {
  if (c.own->pairs()) return link_factor;
  return c.own->is_bound_by_host() || (system.device.gpu && seconds < launch_bound_seconds)
             ? host_bound_factor
             : 1;
}

Allowance widened(const std::optional<double>& stated, double most_room, const Case& c, double factor) {
  const double plain = stated.value_or(usual_allowance);
  const double wanted = std::max(factor * plain, c.max_noise > usual_allowance ? c.max_noise : 0);
  const double most = std::max(plain, most_room);
  return {std::min(wanted, most), most};
}

/// The spread of the samples, or of the passes within the first or the last quarter, whichever is largest.
double noise_of_soak(const Record& record) {
  const std::vector<double>& points = record.soak.points;
  const auto quarter = static_cast<long>((points.size() + 3) / 4);
  return std::max({record.figures.seconds.spread,
                   statistics_of({points.begin(), points.begin() + quarter}).spread,
                   statistics_of({points.end() - quarter, points.end()}).spread});
}

}  // namespace

std::string kind_of(const System& system) { return system.device.name + ", " + system.build.backend; }

size_t upper_third(size_t count) { return count < 3 ? count / 2 : std::min(2 * count / 3, count - 2); }

size_t healthy_median(const std::vector<double>& sorted, double allowance) {
  const size_t upper = upper_third(sorted.size());
  const auto slow = static_cast<size_t>(
      std::lower_bound(sorted.begin(), sorted.end(), sorted[upper] * (1 - allowance)) - sorted.begin());
  return std::min(upper, (slow + sorted.size()) / 2);
}

double Allowance::with_noise(double noise) const {
  return std::clamp(noise, share, std::min(own_noise_factor * share, most));
}

Allowance allowance_below_median(const Case& c, const System& system, double seconds) {
  return widened(c.max_below_median, most_room_below_median, c, factor_for(c, system, seconds));
}

Allowance allowance_for_links(const Case& c) {
  return widened(c.max_below_median, most_room_below_median, c, link_factor);
}

Slowing slowing_of(const Case& c, const System& system, const Record& record) {
  const double first_pass = record.figures.seconds.median;
  const Allowance allowance = widened(c.max_drift, most_room_for_drift, c, factor_for(c, system, first_pass));
  const Slowing drift{record.soak.drift(), allowance.with_noise(noise_of_soak(record)), false};
  if (drift.fails()) return drift;
  // A device that heats up in the first minutes of a long soak is slow for most of the first quarter too.
  return {record.soak.last_quarter() / first_pass - 1, allowance.with_noise(HUGE_VAL), true};
}

}  // namespace minimove::driver
