// How far a device may fall behind the others of its kind, or behind itself. docs/acceptance.md has the
// rules.
#pragma once

#include "driver/model/record.hpp"

namespace minimove::driver {

/// The model and the back end. Only devices of one kind are held against each other.
std::string kind_of(const System& system);

/// The place, among this many sorted values, of the highest that a third of them reach, and at least two if
/// there are three.
size_t upper_third(size_t count);

/// The place of the median of sorted rates, leaving out those that are more than `allowance` below their
/// upper third. Of two in the middle it is the higher, so that slow devices cannot set the standard.
size_t healthy_median(const std::vector<double>& sorted, double allowance);

/// A share by which a rate may fall short.
struct Allowance {
  double share;
  double most;  ///< What no room for noise may take it past.

  /// For a device whose own samples spread by `noise`.
  double with_noise(double noise) const;
};

/// For a case whose call takes `seconds` on this kind of device.
Allowance allowance_below_median(const Case& c, const System& system, double seconds);
Allowance allowance_for_drift(const Case& c, const System& system, double seconds);

/// The spread of a soak's samples, or of its passes within its first or last quarter, whichever is largest.
double noise_of_soak(const Record& record);

}  // namespace minimove::driver
