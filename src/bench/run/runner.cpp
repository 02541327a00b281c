#include "bench/run/runner.hpp"

#include <utility>

#include "bench/device/region.hpp"
#include "bench/host/host.hpp"
#include "bench/kernels/problems.hpp"
#include "bench/run/memory.hpp"
#include "bench/run/verify.hpp"
#include "common/model/settings.hpp"
#include "common/model/sizing.hpp"

namespace minimove::driver {

void Runner::require_memory(const Work& work, const Case& c) const {
  if (work.device_bytes + work.host_bytes < 64 << 20) return;  // Asking would take longer than the case.
  // A case that takes nearly all would pass on each rank, and then get them killed together.
  const int64_t shared = c.function->must_run ? options_.host_bytes_at_start : host::usable_bytes();
  const int64_t host_share = std::min(host::available_bytes(), shared / options_.local_ranks);
  require_fit(
      work, c.memory,
      {static_cast<double>(host_share), static_cast<double>(device::free_bytes()), device_.one_pool()});
}

Problem& Runner::problem_for(const Case& c) {
  const Work work = expected_work(c);
  if (!problem_ || c.directory != problem_case_.directory || !same_problem(c, problem_case_)) {
    problem_.reset();
    require_memory(work, c);
    problem_ = make_problem(c);
    problem_case_ = c;
    host_bytes_checked_ = work.host_bytes;
  } else if (work.host_bytes > host_bytes_checked_) {
    // A peer may add to the data that the variants share.
    Work more;
    more.host_bytes = work.host_bytes - host_bytes_checked_;
    require_memory(more, c);
    host_bytes_checked_ = work.host_bytes;
  }
  return *problem_;
}

void Runner::finish_timing(CaseTimer& timer, const Implementation& implementation, Result& result) const {
  const Case& c = result.resolved;
  result.under_load = sensors_.gauges();
  result.moved_bytes = implementation.moved_bytes ? implementation.moved_bytes() : c.work(result.shape).bytes;
  if (implementation.phases && result.share) result.share->seconds = implementation.phases();
  if (!implementation.without_plan) return;
  const ProfilerRegion region(c, "without plan");
  const auto briefly = [&](int64_t samples, int64_t most_calls, const Call& call) {
    const SampleCounts counts{samples, 1, std::min(result.samples.calls_per_sample, most_calls)};
    return statistics_of(take_samples(counts, timer.clock_of(call)).seconds).median;
  };
  result.seconds_without_plan = briefly(3, 16, implementation.without_plan);
  if (!options_.surveys || !implementation.survey) return;
  result.survey = std::make_shared<Survey>(
      implementation.survey([&](const Call& call) { return briefly(9, 1024, call); }));
}

void Runner::time(CaseTimer& timer, const Call& call, double to_beat, Result& result) const {
  const std::optional<double> joules_before = sensors_.joules();
  sensors_.throttling();  // Some sensors count from the last call.
  const Stopwatch watch;
  result.samples = take_samples(timer.counts(), timer.clock_of(call), to_beat);
  const double seconds = watch.seconds();
  const std::optional<double> joules_after = sensors_.joules();
  result.throttling = sensors_.throttling();
  result.sampling = Sampling::sequential;
  // The counters tick only every few tens of milliseconds.
  if (joules_before && joules_after && *joules_after > *joules_before && seconds >= 0.1)
    result.watts = (*joules_after - *joules_before) / seconds;
}

Runner::Load Runner::load_of(const TimeCalls& clock, int64_t calls) {
  return [clock, calls] { clock(calls); };
}

Fault Runner::check_twin(size_t which, Sampling sampling, Result& result) {
  const Case& c = result.resolved;
  try {
    Problem* twin = problem_->exact_twin([&] { require_memory(expected_work(c), c); });
    if (twin == nullptr) return std::nullopt;
    const ProfilerRegion region(c, "verify");
    Implementation implementation = twin->candidates(c.variant).at(which)();
    if (options_.tamper) options_.tamper(c, *twin, implementation);
    return verify_exactly(c, *twin, implementation);
  } catch (const std::exception& error) {
    const bool memory = dynamic_cast<const OutOfMemory*>(&error) != nullptr || is_out_of_memory(error);
    if (!memory || sampling == Sampling::interleaved) throw;
    result.state = State::unverified;
    result.reason =
        fmt::format("it is within the bound, but there is no room for the exact check: {}", error.what());
    return std::nullopt;
  }
}

std::optional<Implementation> Runner::try_candidates(Result& result, Sampling sampling,
                                                     const std::function<void()>& before_timing,
                                                     const Meet& after_timing) {
  const Case c = result.resolved;
  const bool alone = sampling == Sampling::sequential;
  const Candidates candidates = in_phase(c, "set-up", [&] {
    result.shape = problem_for(c).shape;
    result.share = problem_->share;
    return problem_->candidates(c.variant);
  });
  Problem& problem = *problem_;
  const bool timed = c.timing && problem.is_work();
  const Result blank = result;
  std::vector<std::pair<std::string, double>> medians;
  double best = HUGE_VAL;
  std::optional<Implementation> kept;
  std::string doubt;
  for (size_t which = 0; which < candidates.size(); ++which) {
    Result trial = blank;
    const auto fail = [&](const std::string& fault) {
      result = trial;
      result.state = State::failed;
      result.reason = fault;
      result.samples = {};
      result.sampling.reset();
      return std::nullopt;
    };
    try {
      Implementation implementation = in_phase(c, "plan", candidates[which]);
      if (options_.tamper) options_.tamper(c, problem, implementation);
      if (c.launch == Launch::graph && !implementation.recordable && problem.is_work()) {
        throw Skip(
            "this call cannot be recorded as a graph: only miniMove's own kernels can, and none that uses "
            "the host");
      }
      trial.algorithm = implementation.algorithm;
      trial.plan_bytes = implementation.plan_bytes;
      trial.plan_parts = implementation.plan_parts;
      trial.plan_seconds = implementation.plan_seconds;
      for (int64_t call = 0; call < problem.checked_calls(); ++call) {
        if (const Fault fault = in_phase(c, "verify", [&] { return verify(problem, implementation, trial); }))
          return fail(*fault);
      }
      if (trial.state == State::unverified) doubt = trial.reason;
      trial.reference_seconds = problem.reference_seconds;
      if (options_.saves || c.team != nullptr) problem.save();
      double median = 0;
      if (timed && (alone || candidates.size() > 1)) {
        before_timing();
        CaseTimer timer(c, problem, device_.cache_bytes);
        in_phase(c, alone ? "timing" : "selection", [&] { time(timer, implementation.call, best, trial); });
        if (alone) finish_timing(timer, implementation, trial);
        if (which + 1 == candidates.size())
          after_timing(load_of(timer.clock_of(implementation.call), trial.samples.calls_per_sample));
        median = statistics_of(trial.samples.seconds).median;
        medians.emplace_back(trial.algorithm, median);
      }
      if (median >= best) continue;
      // This builds the candidate a second time, so one that has lost already is spared.
      if (const Fault fault = check_twin(which, sampling, trial)) return fail(*fault);
      best = median;
      result = trial;
      if (timed && !alone) kept = std::move(implementation);
    } catch (const Skip& cause) {
      // A peer must not lose its best algorithm to the memory that other variants hold.
      if (!alone && dynamic_cast<const OutOfMemory*>(&cause) != nullptr) throw;
      if (!result.ran()) result.reason = cause.what();
    }
  }
  // As one wrong candidate fails the case, so one in doubt leaves it unverified.
  if (result.ran() && !doubt.empty()) {
    result.state = State::unverified;
    result.reason = doubt;
  }
  if (medians.size() > 1) result.candidates = medians;
  return kept;
}

void Runner::end_by(const std::exception& error, Result& result) {
  Result ended(result.resolved);
  ended.shape = result.shape;
  ended.reason = error.what();
  ended.no_peer = dynamic_cast<const NoPeer*>(&error) != nullptr;
  if (dynamic_cast<const Skip*>(&error) == nullptr) {
    problem_.reset();
    const bool memory = is_out_of_memory(error);
    ended.state = memory ? State::skipped : State::failed;
    if (memory) ended.reason.insert(0, "out of memory: ");
  }
  result = std::move(ended);
}

Result Runner::run(const Case& c, const std::function<void()>& before_timing, const Meet& after_timing) {
  Result result(c);
  try {
    if (!c.skip.empty()) throw Skip(c.skip);
    result.resolved = resolve_size(c, device_);
    try_candidates(result, Sampling::sequential, before_timing, after_timing);
  } catch (const MachineError&) {
    throw;
  } catch (const std::exception& error) {
    end_by(error, result);
  }
  if (c.function->must_run && c.skip.empty() && result.state == State::skipped) {
    result.state = State::failed;
    result.reason.insert(0, "not checked: ");
  }
  return result;
}

Result Runner::run_in_step(const Case& c, const Meet& meet) {
  int held = 0;
  const auto hold = [&](int meetings, const Load& load) {
    while (held < meetings) {
      ++held;
      meet(load);
    }
  };
  Result result = run(
      c, [&] { hold(1, {}); }, [&](const Load& load) { hold(2, load); });
  if (c.timing) hold(2, {});
  return result;
}

}  // namespace minimove::driver
