// One case on this rank's device: set up, verify, time.
#pragma once

#include "driver/device/problem.hpp"
#include "driver/host/sensors.hpp"
#include "driver/model/result.hpp"
#include "driver/model/system.hpp"

namespace minimove::driver {

/// Lets a test build of the driver spoil an implementation before it is checked. The program passes none.
using Tamper = std::function<void(const Case&, Problem&, Implementation&)>;

/// What every subcommand that starts Kokkos is given.
struct Invocation {
  Names kokkos_flags;
  Tamper tamper;
};

class Runner {
 public:
  struct Options {
    int local_ranks = 1;  ///< How many ranks share the host's memory.
    bool saves = true;    ///< Whether this rank writes the files that cases name in `save`.
    Tamper tamper;
  };

  Runner(Device device, Sensors sensors, Options options)
      : device_(std::move(device)), sensors_(std::move(sensors)), options_(std::move(options)) {}

  /// before_timing is called before each implementation is timed. A fault of the case goes into the result.
  Result run(
      const Case& c, const std::function<void()>& before_timing = [] {});

 private:
  Problem& problem_for(const Case& c);
  void require_memory(const Case& c) const;
  void try_candidates(Result& result, const std::function<void()>& before_timing);
  void time(Problem& problem, const Implementation& implementation, Result& result) const;

  Device device_;
  Sensors sensors_;
  Options options_;
  /// Kept from one case to the next, so that the variants of a problem share its data and its reference.
  std::unique_ptr<Problem> problem_;
  Case problem_case_;
};

}  // namespace minimove::driver
