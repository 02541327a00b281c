#include <algorithm>
#include <iterator>

#include "bench/device/region.hpp"
#include "bench/host/host.hpp"
#include "bench/kernels/launch.hpp"
#include "bench/kernels/problems.hpp"
#include "bench/run/memory.hpp"
#include "bench/run/verify.hpp"
#include "bench/tune/choice.hpp"
#include "bench/tune/tuner.hpp"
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

/// Verifies and times candidates.
class Trials {
 public:
  Trials(const std::vector<Workload>& workloads, const Device& device, const Tamper& tamper)
      : workloads_(workloads), device_(device), tamper_(tamper) {}

  double deadline = 0;  ///< No candidate starts after it.
  Names left_out;       ///< The workloads that did not fit in memory.

  double elapsed() const { return watch_.seconds(); }

  /// The candidates' times on each workload that their parameters bear on, from up to `most_rounds` rounds
  /// where it is noisy. There are none if time ran out, or a signal came. The values in use stay as they are.
  Times time(const std::vector<LaunchValues>& candidates, size_t most_rounds) {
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
    } catch (const Interrupted&) {
      times.clear();
    }
    use_launch_values(held, Location("tune"));
    return times;
  }

  /// A workload's data is kept, with its reference, until this.
  void release() { problems_.clear(); }

 private:
  Problem& problem_of(const Workload& workload) {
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
  double time_one(const Workload& workload, const LaunchValues& values, bool verifies) {
    stop_if_asked();
    if (elapsed() > deadline) throw OutOfTime();
    const Case& c = workload.c;
    Problem& problem = problem_of(workload);
    use_launch_values(values, Location("tune"));
    Implementation candidate = in_phase(c, "plan", problem.candidates(Contender::tuned).at(0));
    if (verifies) {
      if (tamper_) tamper_(c, problem, candidate);
      candidate.with_device_scalars = nullptr;  // No launch parameter bears on where they lie.
      Result result(c);
      if (const Fault fault = in_phase(c, "verify", [&] { return verify(problem, candidate, result); })) {
        throw WrongCandidate(fmt::format("with {}, {} ({}) is wrong: {}", launch_text(values),
                                         c.function->name, describe(c), *fault));
      }
    }
    return in_phase(c, "timing", [&] { return seconds_a_call(candidate.call); });
  }

  /// The candidates take turns, so that all meet the same noise.
  CaseTimes time_in_turn(const Workload& workload, const std::vector<LaunchValues>& candidates,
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

  /// Empty if the workload does not fit in memory.
  CaseTimes time_on(const Workload& workload, const std::vector<LaunchValues>& candidates,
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

  const std::vector<Workload>& workloads_;
  const Device& device_;
  const Tamper& tamper_;
  Stopwatch watch_;
  std::map<const Workload*, std::unique_ptr<Problem>> problems_;
};

constexpr int most_sweeps = 3;
/// The rough trials need only tell far values from close ones.
constexpr size_t rough_rounds = 3, final_rounds = 11;

std::string kernel_of(const std::string& parameter) { return parameter.substr(0, parameter.find('.')); }

/// The parameters of the workloads that this one bears on. If none has changed, it needs no second trial.
LaunchValues setting_of(const std::string& parameter, const std::vector<Workload>& workloads) {
  const LaunchValues held = launch_in_use().parameters;
  LaunchValues related;
  for (const Workload& workload : workloads) {
    const LaunchValues own = workload.part_of(held);
    if (own.count(parameter) != 0) related.insert(own.begin(), own.end());
  }
  return related;
}

/// Leaves the best value in use. The times are empty if no workload could run.
LaunchTrial try_alone(Trials& trials, const std::string& parameter, const std::vector<double>& values) {
  std::vector<LaunchValues> candidates(values.size());
  for (size_t i = 0; i < values.size(); ++i) candidates[i][parameter] = values[i];
  const Times times = trials.time(candidates, rough_rounds);
  LaunchTrial trial{parameter, {}};
  if (times.empty()) return trial;
  const size_t best = best_candidate(candidates, times, launch_in_use().parameters);
  use_launch_values(candidates[best], Location("tune"));
  for (size_t i = 0; i < values.size(); ++i)
    trial.times.emplace_back(values[i], relative_time(times, i, best));
  return trial;
}

std::string trial_text(const LaunchTrial& trial) {
  const double chosen = launch_in_use().parameters.at(trial.parameter);
  Names parts;
  for (const auto& [value, time] : trial.times)
    parts.push_back(value == chosen ? fmt::format("[{}]", value)
                                    : fmt::format("{}: {:+.1f}%", value, 100 * (time - 1)));
  return fmt::format("{:<28} {}", trial.parameter, parts.empty() ? "not tried" : join(parts, "  "));
}

/// Two parameters may each be best beside the other, and yet both be beaten by changing together. Leaves the
/// best combination in use, and says after each of its two trials what that changes.
void try_together(Trials& trials, const std::vector<LaunchTrial>& alone,
                  const std::function<void(const char*, const std::string&)>& show) {
  const LaunchValues held = launch_in_use().parameters;
  std::vector<LaunchValues> candidates = close_combinations(alone, held);
  for (const auto& [name, rounds] : {std::pair{"combinations", rough_rounds}, {"finalists", final_rounds}}) {
    if (candidates.size() < 2) return;
    const Times times = trials.time(candidates, rounds);
    if (times.empty()) return show(name, "not tried");
    const LaunchValues& best = candidates[best_candidate(candidates, times, held)];
    use_launch_values(best, Location("tune"));
    LaunchValues changed;
    std::set_difference(best.begin(), best.end(), held.begin(), held.end(),
                        std::inserter(changed, changed.end()));
    show(name, changed.empty() ? "no change" : launch_text(changed));
    candidates = finalists(candidates, times);
  }
}

LaunchTrial against_value_in_use(LaunchTrial trial) {
  const double chosen = launch_in_use().parameters.at(trial.parameter);
  const double own = std::find_if(trial.times.begin(), trial.times.end(), [&](const auto& tried) {
                       return tried.first == chosen;
                     })->second;
  for (auto& tried : trial.times) tried.second /= own;
  return trial;
}

}  // namespace

std::string launch_text(const LaunchValues& values) {
  Names parts;
  for (const auto& [name, value] : values) parts.push_back(fmt::format("{} = {}", name, value));
  return join(parts, ", ");
}

Search search_launch_values(const std::vector<Workload>& workloads, const Device& device, double seconds,
                            const Tamper& tamper, const SearchProgress& progress) {
  Trials trials(workloads, device, tamper);
  const auto choices = launch_choices();
  const auto show = [&](size_t place, const std::string& text) {
    if (stop_signal() == 0)
      progress(fmt::format("[{:>2}/{}, {:3.0f} s] {}", place, choices.size(), trials.elapsed(), text));
  };
  Search search;
  for (size_t first = 0, end = 0; first < choices.size(); first = end) {
    const std::string kernel = kernel_of(choices[first].first);
    std::vector<LaunchTrial> alone;
    for (; end < choices.size() && kernel_of(choices[end].first) == kernel; ++end)
      alone.push_back({choices[end].first, {}});
    // Each kernel leaves those still to come their share of the time.
    trials.deadline = seconds * static_cast<double>(end) / static_cast<double>(choices.size());
    std::map<std::string, LaunchValues> tried_with;
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      for (size_t i = first; i < end; ++i) {
        const auto& [parameter, values] = choices[i];
        if (sweep > 0 &&
            (tried_with[parameter] == setting_of(parameter, workloads) || trials.elapsed() > trials.deadline))
          continue;
        const LaunchTrial trial = try_alone(trials, parameter, values);
        if (!trial.times.empty()) alone[i - first] = trial;
        tried_with[parameter] = setting_of(parameter, workloads);
        show(i + 1, trial_text(trial));
      }
    }
    try_together(trials, alone, [&](const char* name, const std::string& outcome) {
      show(end, fmt::format("{:<28} {}", kernel + " " + name, outcome));
    });
    trials.release();
    for (const LaunchTrial& trial : alone) {
      if (trial.times.empty()) {
        search.untried.push_back(trial.parameter);
      } else {
        search.trials.push_back(against_value_in_use(trial));
      }
    }
  }
  search.left_out = trials.left_out;
  return search;
}

}  // namespace minimove::driver
