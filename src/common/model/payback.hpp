// When a plan has paid for itself.
#pragma once

#include "common/model/run.hpp"

namespace minimove::driver {

struct Payback {
  Contender against;  ///< The fastest peer that the rank timed on the same problem, or else the baseline.
  double seconds;     ///< Of one product of that variant.
  std::optional<double> products;  ///< Nothing if the plan never pays.
};

/// Of a timed record that has a plan.
Payback payback_of(const Run& run, const Record& record);

}  // namespace minimove::driver
