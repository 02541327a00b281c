// The part of the Runner that holds the variants of a problem ready together, and samples them in turn.
#include <algorithm>
#include <utility>

#include "bench/device/region.hpp"
#include "bench/kernels/problems.hpp"
#include "bench/run/memory.hpp"
#include "bench/run/runner.hpp"
#include "common/model/sizing.hpp"

namespace minimove::driver {

void Runner::require_memory_together(const std::vector<Result>& results) {
  std::vector<Case> wanted;
  for (const Result& result : results) {
    if (result.resolved.skip.empty()) wanted.push_back(result.resolved);
  }
  problem_.reset();
  if (!wanted.empty()) require_memory(memory_together(wanted), wanted[0]);
}

/// The ranks meet before and after a peer's algorithms are compared, so that --timeout means what it does for
/// a case alone.
std::optional<Implementation> Runner::prepare(Result& result, const Meet& meet) {
  bool met = false;
  const auto meet_once = [&] {
    if (!std::exchange(met, true)) meet({});
  };
  std::optional<Implementation> ready;
  try {
    if (!result.resolved.skip.empty()) throw Skip(result.resolved.skip);
    ready = try_candidates(result, Sampling::interleaved, meet_once, [](const Load&) {});
  } catch (const OutOfMemory&) {
    throw;
  } catch (const Skip& cause) {
    end_by(cause, result);
  }
  meet_once();
  meet({});
  return ready;
}

void Runner::time_together(std::vector<Result>& results,
                           const std::vector<std::optional<Implementation>>& ready, size_t& current,
                           const Meet& meet, const Meet& wait_for_all) {
  std::vector<size_t> timed;
  for (size_t i = 0; i < ready.size(); ++i) {
    if (ready[i]) timed.push_back(i);
  }
  current = timed.at(0);
  CaseTimer timer(results[current].resolved, *problem_, device_.cache_bytes);
  if (timed.size() == 1) {
    Result& result = results[current];
    meet({});
    // A peer that had a choice of algorithms has been timed already.
    if (!result.sampling)
      in_phase(result.resolved, "timing",
               [&] { time(timer, ready[current].value().call, HUGE_VAL, result); });
    if (results.size() > 1) result.sampling_reason = "no other variant ran";
  } else {
    std::vector<TimeCalls> clocks(results.size());
    Load load;  // The latest batch, which is of the variant `current`.
    for (const size_t i : timed) {
      clocks[i] = [&load, clock = timer.clock_of(ready[i].value().call)](int64_t calls) {
        load = load_of(clock, calls);
        return clock(calls);
      };
    }
    sensors_.throttling();  // Some sensors count from the last call.
    std::vector<Samples> samples =
        take_samples_in_turn(timer.counts(), clocks, [&](size_t i, const std::function<void()>& turn) {
          meet(load);
          if (turn) in_phase(results[current = i].resolved, "timing", turn);
        });
    const std::string throttling = sensors_.throttling();
    for (const size_t i : timed) {
      results[i].throttling = throttling;
      results[i].samples = std::move(samples[i]);
      results[i].sampling = Sampling::interleaved;
      results[i].watts.reset();  // The energy counters tick too seldom to tell one turn from the next.
    }
  }
  for (const size_t i : timed) finish_timing(timer, ready[i].value(), results[current = i]);
  wait_for_all(
      load_of(timer.clock_of(ready[current].value().call), results[current].samples.calls_per_sample));
}

void Runner::interleave(std::vector<Result>& results, size_t& current, const Meet& meet,
                        const Meet& wait_for_all) {
  for (Result& result : results) {
    if (result.resolved.skip.empty()) result.resolved = resolve_size(result.resolved, device_);
  }
  require_memory_together(results);
  std::vector<std::optional<Implementation>> ready;
  for (current = 0; current < results.size(); ++current) ready.push_back(prepare(results[current], meet));
  if (std::none_of(ready.begin(), ready.end(), [](const auto& one) { return one.has_value(); })) return;
  // A variant that was wrong may have spoilt the inputs.
  if (std::any_of(results.begin(), results.end(), [](const Result& r) { return r.state == State::failed; }))
    problem_->reset();
  time_together(results, ready, current, meet, wait_for_all);
}

std::vector<Result> Runner::run_interleaved(const std::vector<Case>& variants, const Meet& meet,
                                            const Meet& wait_for_all) {
  bool waited = false;
  const Meet wait_once = [&](const Load& load) {
    if (!std::exchange(waited, true)) wait_for_all(load);
  };
  std::vector<Result> results(variants.begin(), variants.end());
  size_t current = 0;
  std::string obstacle;
  try {
    interleave(results, current, meet, wait_once);
  } catch (const MachineError&) {
    throw;
  } catch (const std::exception& error) {
    const bool memory = dynamic_cast<const OutOfMemory*>(&error) != nullptr || is_out_of_memory(error);
    end_by(error, results[current]);
    problem_.reset();
    obstacle = memory ? "the variants do not fit in memory together" : "another variant could not be timed";
  }
  for (size_t i = 0; i < variants.size() && !obstacle.empty() && !waited; ++i) {
    // A failure stands, even if a second try would pass.
    if (results[i].state != State::failed) results[i] = run_in_step(variants[i], meet);
    if (results[i].sampling) results[i].sampling_reason = obstacle;
    meet({});
  }
  wait_once({});
  return results;
}

}  // namespace minimove::driver
