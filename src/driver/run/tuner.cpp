#include "driver/run/tuner.hpp"

#include <algorithm>

#include "driver/device/region.hpp"
#include "driver/host/host.hpp"
#include "driver/kernels/launch.hpp"
#include "driver/kernels/registry.hpp"
#include "driver/model/settings.hpp"
#include "driver/model/sizing.hpp"
#include "driver/run/memory.hpp"
#include "driver/run/verify.hpp"
#include "driver/support/signals.hpp"

namespace minimove::driver {
namespace {

constexpr int most_sweeps = 3;
constexpr int rounds = 9;
constexpr double least_sample_seconds = 1e-3;
constexpr double least_gain = 0.003;
/// Fewer samples say little of their own noise, which is then taken to be at least this.
constexpr size_t few_samples = 5;
constexpr double unknown_noise = 0.05;

struct OutOfTime {};

std::string kernel_of(const std::string& parameter) { return parameter.substr(0, parameter.find('.')); }

bool bears_on(const std::string& parameter, const Workload& workload) {
  return std::any_of(workload.prefixes.begin(), workload.prefixes.end(),
                     [&](const std::string& prefix) { return parameter.rfind(prefix, 0) == 0; });
}

class Tuner {
 public:
  Tuner(const std::vector<Workload>& workloads, const Device& device, const Tamper& tamper)
      : workloads_(workloads), device_(device), tamper_(tamper) {}

  double deadline = 0;  ///< No candidate starts after it.
  Names left_out;       ///< The workloads that did not fit in memory.

  double elapsed() const { return watch_.seconds(); }

  /// The data of one kernel's workloads is kept, with its reference, until another kernel's turn.
  void release() { problems_.clear(); }

  /// Leaves the best value in use. The times are empty if no workload could run.
  LaunchTrial try_values(const std::string& parameter, const std::vector<double>& values) {
    const double held = launch_in_use().parameters.at(parameter);
    const auto use = [&](double value) { use_launch_values({{parameter, value}}, Location("tune")); };
    std::vector<CandidateTimes> times(values.size());
    try {
      for (const Workload& workload : workloads_) {
        if (bears_on(parameter, workload)) time_on(workload, parameter, values, times);
      }
    } catch (const OutOfTime&) {
      times[0] = {};
    }
    LaunchTrial trial{parameter, {}};
    use(held);
    if (times[0].seconds.empty()) return trial;
    const size_t best = best_candidate(times, std::find(values.begin(), values.end(), held) - values.begin());
    use(values[best]);
    for (size_t i = 0; i < values.size(); ++i)
      trial.times.emplace_back(values[i], relative_time(times[i], times[best]));
    return trial;
  }

  /// The parameters of the workloads that this one bears on. If none has changed, it needs no second trial.
  LaunchValues setting_of(const std::string& parameter) const {
    LaunchValues related;
    for (const auto& [name, value] : launch_in_use().parameters) {
      for (const Workload& workload : workloads_) {
        if (bears_on(parameter, workload) && bears_on(name, workload)) related[name] = value;
      }
    }
    return related;
  }

 private:
  void require_time() const {
    stop_if_asked();
    if (elapsed() > deadline) throw OutOfTime();
  }

  Problem& problem_of(const Workload& workload) {
    require_time();
    std::unique_ptr<Problem>& problem = problems_[&workload];
    if (problem) return *problem;
    require_fit(expected_work(workload.c), workload.c.memory,
                {static_cast<double>(host::available_bytes()), static_cast<double>(device::free_bytes()),
                 device_.one_pool()});
    problem = in_phase(workload.c, "set-up", [&] { return workload.c.own->make(workload.c); });
    return *problem;
  }

  Implementation verified(const Case& c, Problem& problem, const std::string& parameter, double value) {
    require_time();
    use_launch_values({{parameter, value}}, Location("tune"));
    Implementation candidate = in_phase(c, "plan", problem.candidates(Contender::tuned).at(0));
    if (tamper_) tamper_(c, problem, candidate);
    candidate.with_device_scalars = nullptr;  // No launch parameter bears on where they lie.
    Result result(c);
    if (const Fault fault = in_phase(c, "verify", [&] { return verify(problem, candidate, result); })) {
      throw WrongCandidate(fmt::format("with {} = {}, {} ({}) is wrong: {}", parameter, value,
                                       c.function->name, describe(c), *fault));
    }
    return candidate;
  }

  /// The candidates take turns, so that all meet the same noise. A workload that does not fit is left out.
  void time_on(const Workload& workload, const std::string& parameter, const std::vector<double>& values,
               std::vector<CandidateTimes>& times) {
    std::vector<Implementation> candidates;
    try {
      Problem& problem = problem_of(workload);
      for (const double value : values) candidates.push_back(verified(workload.c, problem, parameter, value));
    } catch (const std::exception& error) {
      if (dynamic_cast<const Skip*>(&error) == nullptr && !is_out_of_memory(error)) throw;
      candidates.clear();
      const bool crowded = problems_.size() > 1;
      release();
      if (crowded) return time_on(workload, parameter, values, times);
      const std::string name = workload.c.function->name + " (" + describe(workload.c) + ")";
      if (!contains(left_out, name)) left_out.push_back(name);
      return;
    }
    const ProfilerRegion region(workload.c, "timing");
    const double once = time_calls(candidates[0].call, 1);
    const auto batch = static_cast<int64_t>(std::clamp(least_sample_seconds / once, 1.0, 1024.0));
    std::vector<std::vector<double>> samples(values.size());
    // Calls that are slow anyway, as on an emulator, get fewer rounds.
    const Stopwatch watch;
    for (int round = 0; round < rounds && (round == 0 || watch.seconds() < 2); ++round) {
      for (size_t i = 0; i < values.size(); ++i) {
        if (once < 0.05) time_calls(candidates[i].call, 1);
        samples[i].push_back(time_calls(candidates[i].call, batch) / static_cast<double>(batch));
      }
    }
    for (size_t i = 0; i < values.size(); ++i) {
      const Statistics statistics = statistics_of(samples[i]);
      times[i].seconds.push_back(statistics.median);
      times[i].uncertainty.push_back(
          std::max(statistics.uncertainty, samples[i].size() < few_samples ? unknown_noise : 0));
    }
  }

  const std::vector<Workload>& workloads_;
  const Device& device_;

  const Tamper& tamper_;
  Stopwatch watch_;
  std::map<const Workload*, std::unique_ptr<Problem>> problems_;
};

std::string trial_text(const LaunchTrial& trial, double chosen) {
  Names parts;
  for (const auto& [value, time] : trial.times)
    parts.push_back(value == chosen ? fmt::format("[{}]", value)
                                    : fmt::format("{}: {:+.1f}%", value, 100 * (time - 1)));
  return fmt::format("{:<28} {}", trial.parameter, parts.empty() ? "not tried" : join(parts, "  "));
}

}  // namespace

double relative_time(const CandidateTimes& candidate, const CandidateTimes& other) {
  double logs = 0;
  for (size_t i = 0; i < candidate.seconds.size(); ++i)
    logs += std::log(candidate.seconds[i] / other.seconds[i]);
  return std::exp(logs / static_cast<double>(candidate.seconds.size()));
}

size_t best_candidate(const std::vector<CandidateTimes>& candidates, size_t held) {
  size_t best = held;
  double best_time = 1;
  for (size_t i = 0; i < candidates.size(); ++i) {
    double squares = 0;
    for (const size_t which : {i, held}) {
      for (const double uncertainty : candidates[which].uncertainty) squares += uncertainty * uncertainty;
    }
    const double noise = std::sqrt(squares) / static_cast<double>(candidates[i].seconds.size());
    const double time = relative_time(candidates[i], candidates[held]);
    if (time >= best_time || time * (1 + std::max(noise, least_gain)) >= 1) continue;
    best = i;
    best_time = time;
  }
  return best;
}

Search search_launch_values(const std::vector<Workload>& workloads, const Device& device, double seconds,
                            const Tamper& tamper, const std::function<void(const std::string&)>& progress) {
  Tuner tuner(workloads, device, tamper);
  const auto choices = launch_choices();
  std::vector<LaunchTrial> trials(choices.size());
  std::vector<LaunchValues> tried_with(choices.size());
  for (size_t first = 0, end = 0; first < choices.size(); first = end) {
    while (end < choices.size() && kernel_of(choices[end].first) == kernel_of(choices[first].first)) ++end;
    // Each kernel leaves those still to come their share of the time.
    tuner.deadline = seconds * static_cast<double>(end) / static_cast<double>(choices.size());
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      for (size_t i = first; i < end; ++i) {
        const auto& [parameter, values] = choices[i];
        if (sweep > 0 && (tried_with[i] == tuner.setting_of(parameter) || tuner.elapsed() > tuner.deadline))
          continue;
        const LaunchTrial trial = tuner.try_values(parameter, values);
        if (!trial.times.empty()) trials[i] = trial;
        tried_with[i] = tuner.setting_of(parameter);
        progress(fmt::format("[{:>2}/{}, {:3.0f} s] {}", i + 1, choices.size(), tuner.elapsed(),
                             trial_text(trial, launch_in_use().parameters.at(parameter))));
      }
    }
    tuner.release();
  }
  Search search;
  search.left_out = tuner.left_out;
  for (size_t i = 0; i < choices.size(); ++i) {
    if (trials[i].times.empty()) {
      search.untried.push_back(choices[i].first);
    } else {
      search.trials.push_back(trials[i]);
    }
  }
  return search;
}

}  // namespace minimove::driver
