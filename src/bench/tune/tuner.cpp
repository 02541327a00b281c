#include "bench/tune/tuner.hpp"

#include <algorithm>
#include <iterator>

#include "bench/kernels/launch.hpp"

namespace minimove::driver {
namespace {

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

Search search_launch_values(const std::vector<Workload>& workloads, const Device& device, double seconds,
                            const Tamper& tamper, const SearchProgress& progress) {
  Trials trials(workloads, device, tamper);
  const auto choices = launch_choices();
  const auto show = [&](size_t place, const std::string& text) {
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
