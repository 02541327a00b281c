#pragma once

#include <cstddef>
#include <vector>

namespace minimove::driver {

struct Statistics {
  double median = 0, min = 0, max = 0, mean = 0;
  /// The interquartile range over the median.
  double spread = 0;
  double uncertainty = 0;  ///< See uncertainty_of.
};

/// Half the width of a 95% interval for the median, over the median.
double uncertainty_of(double spread, double samples);

/// Quantiles interpolate linearly between the sorted samples. All zero for no samples.
Statistics statistics_of(std::vector<double> samples);

/// The median time of each pass of a soak, in bounded memory: when it is full, neighbouring points merge.
struct Soak {
  static constexpr size_t most_points = 64;
  std::vector<double> points;  ///< Each is the mean of per_point values; the last may have fewer.
  long per_point = 1;
  long count = 0;

  void add(double value);

  /// The mean of the last quarter of the points; 0 if there are none.
  double last_quarter() const;

  /// That over the mean of the first quarter, minus 1.
  double drift() const;
};

}  // namespace minimove::driver
