#pragma once

#include "judge/terms/bids.hpp"

namespace minimove::driver {

/// A case that has a weight in one of the tiers.
struct ScoredCase {
  size_t index;
  std::string name, function, kernel;
  Contender tier;
  double weight;
};

/// What a bid's factors come to.
struct Projection {
  std::vector<double> factors;  ///< For each scored case; 1 where none applies.
  Names narrow;  ///< The factors that name a case, and so miss others of the kernel of that name.
};

/// A factor's name is a case's if any case has it, or else a function's, or else a kernel's. A case takes the
/// factor that names it most narrowly. Throws InputError for a factor that names no case.
Projection projection_of(const Bid& bid, const std::vector<ScoredCase>& cases);

}  // namespace minimove::driver
