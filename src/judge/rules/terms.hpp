// What a run is held to.
#pragma once

#include "judge/rules/findings.hpp"
#include "judge/rules/host_keys.hpp"

namespace minimove::driver {

struct Floor {
  Location where;
  std::string name;                  ///< Of the cases that it is for, or "default".
  std::optional<Contender> variant;  ///< Nothing for all of them.
  double amount = 0;                 ///< In GB/s, or else a share of the reference's rate.
  bool is_share = false;
};

/// A buyer's terms. What it leaves open is empty, or 0.
struct Contract {
  std::vector<Case> cases;  ///< Of its deck, or else of its reference.
  std::vector<FileHash> inputs;
  std::string commit;
  Names hosts, devices;
  size_t devices_per_host = 0;
  bool any_ecc = false, patches = false;
  std::optional<Run> reference;
  std::optional<std::vector<Floor>> floors;
  std::optional<double> max_below_median, max_drift, max_spread;
  std::vector<double> factors;             ///< Of a projection, for each of the reference's cases.
  std::map<Contender, double> min_scores;  ///< In GB/s.
  double soak = 0;                         ///< In seconds.
  std::string not_before;                  ///< A date, as a run's start begins.
  size_t max_attempts = 3;
  std::optional<Contender> waived;  ///< A tier whose floors and score this run need not reach.
  Names files;                      ///< Itself, and all that was read for it.
};

/// What one case is held to.
struct Limits {
  double floor = 0;
  double max_noise = usual_allowance, max_below_median = usual_allowance, max_drift = usual_allowance;
  std::optional<double> max_spread;
};

/// As the case's own deck has them.
Limits limits_of(const Case& c);

/// The max_noise of a case whose deck is not the buyer's, and so widens nothing.
double unwidened_noise(const Case& c);

/// What a run is held to: its own deck's terms, or a contract's in their place.
struct Terms {
  const Contract* contract;  ///< May be null.
  Names hosts;               ///< That must take part.
  HostKeys keys;             ///< Of those and of the run's.
  std::vector<Limits> cases;
};

/// The share by which a case may fall short: `plain`, or more where the host or the network bounds the case
/// or its deck expects noise. `seconds` is the time of a call on that system.
double allowance_for(double plain, const Case& c, const Limits& limits, const System& system, double seconds);

/// The limits of each case under a contract, with findings on where the run and the contract do not fit.
/// Throws InputError for a floor that names no case.
std::vector<Limits> limits_under(const Contract& contract, const Run& run, Findings& found);

}  // namespace minimove::driver
