#pragma once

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

/// A factor's name is a case's if any case has it, or else a function's, or else a kernel's; cases without a
/// weight count last. A case takes the factor that names it most narrowly. Throws InputError for a factor
/// that names no case.
Projection projection_of(const std::vector<ProjectedFactor>& factors, const std::vector<ScoredCase>& cases);

}  // namespace minimove::driver
