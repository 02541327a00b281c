// How far a device may fall behind the others of its kind, or behind itself. docs/acceptance.md has the
// rules.
#pragma once

#include "common/model/record.hpp"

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

/// A link is noisier than a device, and one that is faulty mostly loses half of its rate or more.
Allowance allowance_for_links(const Case& c);

/// The share by which a soak's time grew, and by which it may.
struct Slowing {
  double growth, allowed;
  bool since_first_pass;  ///< Or else since its first quarter.

  bool fails() const { return growth > allowed; }
};

/// For a timed record of a soak.
Slowing slowing_of(const Case& c, const System& system, const Record& record);

}  // namespace minimove::driver
