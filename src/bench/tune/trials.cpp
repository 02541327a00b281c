#include "bench/tune/trials.hpp"

#include <algorithm>

#include "bench/device/region.hpp"
#include "bench/host/host.hpp"
#include "bench/kernels/launch.hpp"
#include "bench/kernels/problems.hpp"
#include "bench/run/memory.hpp"
#include "bench/run/verify.hpp"
#include "common/model/settings.hpp"
#include "common/model/sizing.hpp"
#include "common/support/signals.hpp"

namespace minimove::driver {
namespace {

/// Fewer rounds say little of their own noise, which is then taken to be `unknown_noise`.
constexpr size_t least_rounds = 3;
constexpr double unknown_noise = 0.07;
constexpr double wanted_noise = 0.005;
/// For one candidate on one workload, after the round that verifies it. It cuts the rounds where all is slow.
constexpr double most_candidate_seconds = 1.5;

struct OutOfTime {};

double seconds_a_call(const Call& call) {
  constexpr double slow_seconds = 0.1, least_sample_seconds = 1e-3;
  const double first = time_calls(call, 1);
  const double once = time_calls(call, 1);
  if (std::min(first, once) > slow_seconds) return once;
  const auto batch = static_cast<int64_t>(std::clamp(least_sample_seconds / once, 1.0, 1024.0));
  std::vector<double> samples(3);
  for (double& sample : samples) sample = time_calls(call, batch) / static_cast<double>(batch);
  return statistics_of(samples).median;
}

CaseTimes times_of(const std::vector<std::vector<double>>& samples) {
  CaseTimes times;
  std::vector<double> uncertainties;
  for (const std::vector<double>& own : samples) {
    const Statistics statistics = statistics_of(own);
    times.seconds.push_back(statistics.median);
    uncertainties.push_back(statistics.uncertainty);
  }
  times.noise = std::sqrt(2.0) * statistics_of(uncertainties).median;
  if (samples[0].size() < least_rounds) times.noise = std::max(times.noise, unknown_noise);
  return times;
}

}  // namespace

std::string launch_text(const LaunchValues& values) {
  Names parts;
  for (const auto& [name, value] : values) parts.push_back(fmt::format("{} = {}", name, value));
  return join(parts, ", ");
}

void Trials::require_time() const {
  stop_if_asked();
  if (elapsed() > deadline) throw OutOfTime();
}

Problem& Trials::problem_of(const Workload& workload) {
  std::unique_ptr<Problem>& problem = problems_[&workload];
  if (problem) return *problem;
  require_fit(expected_work(workload.c), workload.c.memory,
              {static_cast<double>(host::available_bytes()), static_cast<double>(device::free_bytes()),
               device_.one_pool()});
  problem = in_phase(workload.c, "set-up", [&] { return make_problem(workload.c); });
  return *problem;
}

/// Where a plan or a buffer lies moves a time by a few percent. So only one exists at a time, as in a run,
/// and each round makes it anew.
double Trials::time_one(const Workload& workload, const LaunchValues& values, bool verifies) {
  require_time();
  const Case& c = workload.c;
  Problem& problem = problem_of(workload);
  use_launch_values(values, Location("tune"));
  Implementation candidate = in_phase(c, "plan", problem.candidates(Contender::tuned).at(0));
  if (verifies) {
    if (tamper_) tamper_(c, problem, candidate);
    candidate.with_device_scalars = nullptr;  // No launch parameter bears on where they lie.
    Result result(c);
    if (const Fault fault = in_phase(c, "verify", [&] { return verify(problem, candidate, result); })) {
      throw WrongCandidate(fmt::format("with {}, {} ({}) is wrong: {}", launch_text(values), c.function->name,
                                       describe(c), *fault));
    }
  }
  return in_phase(c, "timing", [&] { return seconds_a_call(candidate.call); });
}

/// The candidates take turns, so that all meet the same noise.
CaseTimes Trials::time_in_turn(const Workload& workload, const std::vector<LaunchValues>& candidates,
                               size_t most_rounds) {
  Stopwatch watch;
  std::vector<std::vector<double>> samples(candidates.size());
  for (size_t round = 1;; ++round) {
    for (size_t i = 0; i < candidates.size(); ++i)
      samples[i].push_back(time_one(workload, candidates[i], round == 1));
    if (round == 1) watch = {};
    CaseTimes times = times_of(samples);
    if (times.noise <= wanted_noise || round == most_rounds ||
        watch.seconds() > most_candidate_seconds * static_cast<double>(candidates.size()))
      return times;
  }
}

CaseTimes Trials::time_on(const Workload& workload, const std::vector<LaunchValues>& candidates,
                          size_t most_rounds) {
  try {
    return time_in_turn(workload, candidates, most_rounds);
  } catch (const std::exception& error) {
    if (dynamic_cast<const Skip*>(&error) == nullptr && !is_out_of_memory(error)) throw;
  }
  const bool crowded = problems_.size() > 1;
  release();
  if (crowded) return time_on(workload, candidates, most_rounds);
  const std::string name = workload.c.function->name + " (" + describe(workload.c) + ")";
  if (!contains(left_out, name)) left_out.push_back(name);
  return {};
}

Times Trials::time(const std::vector<LaunchValues>& candidates, size_t most_rounds) {
  const LaunchValues held = launch_in_use().parameters;
  Times times;
  try {
    for (const Workload& workload : workloads_) {
      // Candidates that differ only in what does not bear on this workload share a time.
      std::vector<LaunchValues> distinct;
      std::vector<size_t> places;
      for (const LaunchValues& candidate : candidates) {
        const LaunchValues own = workload.part_of(candidate);
        places.push_back(std::find(distinct.begin(), distinct.end(), own) - distinct.begin());
        if (places.back() == distinct.size()) distinct.push_back(own);
      }
      if (distinct.size() < 2) continue;
      use_launch_values(held, Location("tune"));
      const CaseTimes measured = time_on(workload, distinct, most_rounds);
      if (measured.seconds.empty()) continue;
      times.push_back({{}, measured.noise});
      for (const size_t place : places) times.back().seconds.push_back(measured.seconds[place]);
    }
  } catch (const OutOfTime&) {
    times.clear();
  }
  use_launch_values(held, Location("tune"));
  return times;
}

}  // namespace minimove::driver
