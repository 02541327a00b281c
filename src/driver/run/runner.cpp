#include "driver/run/runner.hpp"

#include "driver/device/timer.hpp"
#include "driver/host/host.hpp"
#include "driver/kernels/registry.hpp"
#include "driver/model/settings.hpp"
#include "driver/model/sizing.hpp"
#include "driver/run/memory.hpp"
#include "driver/run/verify.hpp"

namespace minimove::driver {

void Runner::require_memory(const Case& c) const {
  const Work work = expected_work(c);
  if (work.device_bytes + work.host_bytes < 64 << 20) return;  // Asking would take longer than the case.
  const int64_t host_share = std::min(host::available_bytes(), host::memory_bytes() / options_.local_ranks);
  require_fit(
      work, c.memory,
      {static_cast<double>(host_share), static_cast<double>(device::free_bytes()), device_.one_pool()});
}

Problem& Runner::problem_for(const Case& c) {
  if (!problem_ || c.directory != problem_case_.directory || !same_problem(c, problem_case_)) {
    problem_.reset();
    require_memory(c);
    problem_ = c.own->make(c);
    problem_case_ = c;
  }
  return *problem_;
}

void Runner::time(Problem& problem, const Implementation& implementation, Result& result) const {
  const Case& c = result.resolved;
  const std::optional<double> joules_before = sensors_.joules();
  const Stopwatch watch;
  result.samples = time_case(c, problem, implementation.call, device_.cache_bytes);
  const double seconds = watch.seconds();
  const std::optional<double> joules_after = sensors_.joules();
  result.throttling = sensors_.throttling();
  // The counters tick only every few tens of milliseconds.
  if (joules_before && joules_after && *joules_after > *joules_before && seconds >= 0.1)
    result.watts = (*joules_after - *joules_before) / seconds;
  result.moved_bytes = implementation.moved_bytes ? implementation.moved_bytes() : c.work(result.shape).bytes;
  if (!implementation.without_plan) return;
  Case brief = c;
  brief.iters = 3;
  brief.cold_iters = 1;
  brief.calls_per_sample = std::min<int64_t>(result.samples.calls_per_sample, 16);
  result.seconds_without_plan =
      statistics_of(time_case(brief, problem, implementation.without_plan, device_.cache_bytes).seconds)
          .median;
}

void Runner::try_candidates(Result& result, const std::function<void()>& before_timing) {
  const Case c = result.resolved;
  Problem& problem = problem_for(c);
  result.shape = problem.shape;
  const Result blank = result;
  std::vector<std::pair<std::string, double>> medians;
  for (const auto& candidate : problem.candidates(c.variant)) {
    Result trial = blank;
    try {
      Implementation implementation = candidate();
      if (options_.tamper) options_.tamper(c, problem, implementation);
      if (c.launch == Launch::graph && !implementation.recordable && problem.is_work()) {
        throw Skip(
            "this call cannot be recorded as a graph: only miniMove's own kernels can, and none that uses "
            "the host");
      }
      trial.algorithm = implementation.algorithm;
      trial.plan_bytes = implementation.plan_bytes;
      trial.plan_seconds = implementation.plan_seconds;
      if (const Fault fault = verify(problem, implementation, trial)) {
        result = trial;
        result.state = State::failed;
        result.reason = *fault;
        return;
      }
      trial.state = c.verify ? State::passed : State::unverified;
      trial.reference_seconds = problem.reference_seconds;
      if (options_.saves) problem.save();
      if (c.timing && problem.is_work()) {
        before_timing();
        time(problem, implementation, trial);
        medians.emplace_back(trial.algorithm, statistics_of(trial.samples.seconds).median);
      }
      if (!result.ran() ||
          statistics_of(trial.samples.seconds).median < statistics_of(result.samples.seconds).median)
        result = trial;
    } catch (const Skip& cause) {
      if (!result.ran()) result.reason = cause.what();
    }
  }
  if (medians.size() > 1) result.candidates = medians;
}

Result Runner::run(const Case& c, const std::function<void()>& before_timing) {
  Result result(c);
  const auto end_as = [&](State state, const std::string& reason) {
    Result ended(result.resolved);
    ended.state = state;
    ended.reason = reason;
    ended.shape = result.shape;
    result = std::move(ended);
  };
  try {
    if (!c.skip.empty()) throw Skip(c.skip);
    result.resolved = resolve_size(c, device_);
    try_candidates(result, before_timing);
  } catch (const Skip& cause) {
    end_as(State::skipped, cause.what());
  } catch (const MachineError&) {
    throw;
  } catch (const std::exception& error) {
    problem_.reset();
    const bool memory = is_out_of_memory(error);
    end_as(memory ? State::skipped : State::failed,
           fmt::format("{}{}", memory ? "out of memory: " : "", error.what()));
  }
  return result;
}

}  // namespace minimove::driver
