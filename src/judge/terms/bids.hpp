// What a buyer's file of bids states. docs/procurement.md describes each key.
#pragma once

#include <optional>

#include "judge/rules/projection.hpp"

namespace minimove::driver {

struct BidFile {
  std::string name, path;  ///< As it is named, and as it is opened.
  Location where;
};

/// A system that is offered, or the reference.
struct Bid {
  std::string name;
  BidFile result;
  std::optional<BidFile> patched;  ///< The run with the bidder's own tuned kernels.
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
