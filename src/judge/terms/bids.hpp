// What a buyer's file of bids states. docs/procurement.md describes each key.
#pragma once

#include <optional>

#include "common/model/types.hpp"
#include "common/support/errors.hpp"

namespace minimove::driver {

/// The tiers that have a score, in the order of their values.
inline constexpr Contender scored_tiers[] = {Contender::baseline, Contender::tuned};

/// How many times as fast as the measured device the offered one is said to be, on some cases of one tier.
struct ProjectedFactor {
  std::string name;  ///< Of a case, a function or a kernel; or "default".
  Location where;
  Contender tier;
  double value;
};

/// A system that is offered, or the reference.
struct Bid {
  std::string name;
  std::string result, path;  ///< The result file as it is named, and as it is opened.
  Location where;            ///< Of that name.
  int64_t devices = 0;
  int64_t devices_per_host = 0;  ///< 0 if it is not stated, as are the cost and the watts.
  double cost = 0, watts = 0;
  std::vector<ProjectedFactor> factors;

  bool projected() const { return !factors.empty(); }
};

struct Bids {
  Bid reference;
  std::vector<Bid> offers;
  std::optional<Contender> order_by;
  Location order_by_where;
  Names files;  ///< The file of bids, and what it includes.
};

/// Throws InputError.
Bids read_bids(const std::string& path);

}  // namespace minimove::driver
