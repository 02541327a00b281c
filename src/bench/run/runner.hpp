// Cases on this rank's device: set up, verify, time.
#pragma once

#include "bench/device/timer.hpp"
#include "bench/host/sensors.hpp"
#include "common/model/result.hpp"
#include "common/model/system.hpp"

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
    bool surveys = false;  ///< Whether a tuned product records what explains its speed.
    int64_t host_bytes_at_start = host::available_bytes();  ///< Before any of those ranks has run a case.
  };

  Runner(Device device, Sensors sensors, Options options)
      : device_(std::move(device)), sensors_(std::move(sensors)), options_(std::move(options)) {}

  /// More of the calls that were just timed, whose times are dropped. A rank that waits makes them, so that
  /// the others are still timed on a busy machine. It is null if there are none to make.
  using Load = std::function<void()>;

  /// Keeps the ranks in step, as Control::meet does.
  using Meet = std::function<void(const Load&)>;

  /// before_timing is called before each implementation is timed, and after_timing after the last of them.
  /// A fault of the case goes into the result.
  Result run(
      const Case& c, const std::function<void()>& before_timing = [] {},
      const Meet& after_timing = [](const Load&) {});

  /// As run(), with one meeting before a timed case and one after, whatever becomes of it.
  Result run_in_step(const Case& c, const Meet& meet);

  /// Runs the timed variants of one problem, and samples them in turn. If they cannot be held ready together,
  /// runs them one at a time; their results then say why. It ends with one call of wait_for_all.
  std::vector<Result> run_interleaved(const std::vector<Case>& variants, const Meet& meet,
                                      const Meet& wait_for_all);

  /// Every rank calls this with the same joint case, or with several variants of one that are to be sampled
  /// in turn.
  std::vector<Result> run_jointly(const std::vector<Case>& variants, Team& team);

 private:
  Problem& problem_for(const Case& c);
  void require_memory(const Work& work, const Case& c) const;
  void require_memory_together(const std::vector<Result>& results);

  /// Verifies each candidate, and leaves the fastest in `result`. If they are interleaved, that one is
  /// returned if it is to be timed, and a sole candidate is not timed here.
  std::optional<Implementation> try_candidates(Result& result, Sampling sampling,
                                               const std::function<void()>& before_timing,
                                               const Meet& after_timing);
  /// Checks candidate `which` on the problem's exact twin, if it has one.
  Fault check_twin(size_t which, Sampling sampling, Result& result);
  void time(CaseTimer& timer, const Call& call, double to_beat, Result& result) const;
  static Load load_of(const TimeCalls& clock, int64_t calls);
  void finish_timing(CaseTimer& timer, const Implementation& implementation, Result& result) const;

  /// `current` follows the variant at work, so that it names the one that threw.
  void time_together(std::vector<Result>& results, const std::vector<std::optional<Implementation>>& ready,
                     size_t& current, const Meet& meet, const Meet& wait_for_all);
  void interleave(std::vector<Result>& results, size_t& current, const Meet& meet, const Meet& wait_for_all);
  std::optional<Implementation> prepare(Result& result, const Meet& meet);

  void make_joint_problem(std::vector<Result>& results, Team& team);
  void run_links(Result& result, Team& team);
  /// Returns the candidate that is to be timed, if any is. Throws if the variant is wrong or cannot run.
  std::optional<Implementation> prepare_jointly(Result& result);

  /// Ends a case that an exception has stopped.
  void end_by(const std::exception& error, Result& result);

  Device device_;
  Sensors sensors_;
  Options options_;
  /// Kept from one case to the next, so that the variants of a problem share its data and its reference.
  std::unique_ptr<Problem> problem_;
  Case problem_case_;
  double host_bytes_checked_ = 0;  ///< For that problem.
};

}  // namespace minimove::driver
