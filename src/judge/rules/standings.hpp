// How the tuned tier stands against the other variants of the same problems.
#pragma once

#include "common/model/run.hpp"

namespace minimove::driver {

/// The variants that a tuned case is held against.
inline constexpr Contender rivals[] = {Contender::baseline, Contender::kokkos_kernels, Contender::vendor};

/// A speed-up is the rival's median time over the tuned one, each averaged over the ranks.
struct Standing {
  Contender rival;
  size_t problems = 0, wins = 0;
  double geometric_mean = 0, worst = 0;
  size_t worst_case = 0;  ///< The tuned case with the least speed-up.
};

/// One for each rival that was timed beside a tuned case, over the problems on which both were.
std::vector<Standing> standings_of(const Run& run);

/// The speed-up of a tuned case on one rank; nothing for another variant, or unless both were timed.
std::optional<double> speed_up(const Run& run, size_t index, size_t rank, Contender rival);

}  // namespace minimove::driver
