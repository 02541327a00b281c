#include "bench/device/timer.hpp"

#include <cmath>
#include <map>

#include "bench/device/ceilings.hpp"

namespace minimove::driver {

double time_calls(const Call& call, int64_t calls) {
  const Queue& queue = device::queue();
  device::fence();
  const Stopwatch watch;
  for (int64_t i = 0; i < calls; ++i) call(queue);
  device::fence();
  return watch.seconds();
}

double least_seconds(Team& team, const Call& call) {
  double least = HUGE_VAL;
  for (int sample = 0; sample < 5; ++sample) {
    team.meet();
    least = std::min(least, time_calls(call, 2));
  }
  return least;
}

CaseTimer::CaseTimer(const Case& c, Problem& problem, int64_t cache_bytes)
    : problem_(problem),
      team_(c.team),
      counts_{c.iters, c.cold_iters, c.calls_per_sample},
      graph_(c.launch == Launch::graph),
      flush_bytes_(std::max<int64_t>(4 * cache_bytes, 64 << 20)),
      stable_calls_(graph_ ? std::max<int64_t>(1, problem.stable_calls() / 2) : problem.stable_calls()),
      // Data that drifts is restored first, since earlier calls may have taken it to the end of its range.
      since_refresh_(problem.stable_calls() == INT64_MAX ? 0 : stable_calls_) {
  if (team_ != nullptr) counts_.agreed = [this](double seconds) { return team_->largest(seconds); };
  if (c.cache != Cache::cold) return;
  if (counts_.calls_per_sample == unset) counts_.calls_per_sample = 1;
  flush_ = device::allocate(device::Space::device, "flush", flush_bytes_);
  scramble(flush_.get(), flush_bytes_);
}

TimeCalls CaseTimer::clock_of(const Call& call) {
  // By the number of calls that each holds.
  const auto graphs = std::make_shared<std::map<int64_t, std::function<void()>>>();
  const auto time_replay = [graphs, call](int64_t calls) {
    std::function<void()>& replay = (*graphs)[calls];
    if (!replay) {
      replay = device::record(call, calls).replay;
      replay();  // The first replay also instantiates the graph.
    }
    return time_calls([&replay](const Queue&) { replay(); }, 1);
  };

  // What must happen between calls happens between runs of them, outside the clock.
  const int64_t longest_run = flush_ ? 1 : std::min<int64_t>(stable_calls_, graph_ ? 256 : INT64_MAX);
  return [this, call, time_replay, longest_run](int64_t calls) {
    double seconds = 0;
    for (int64_t left = calls; left > 0; left -= longest_run) {
      const int64_t run = std::min(left, longest_run);
      if (run > stable_calls_ - since_refresh_) {
        problem_.refresh();
        since_refresh_ = 0;
      }
      since_refresh_ += run;
      if (flush_) read_through(flush_.get(), flush_bytes_);
      if (team_ != nullptr) team_->meet();
      seconds += graph_ ? time_replay(run) : time_calls(call, run);
    }
    if (team_ == nullptr) return seconds;
    own_seconds.push_back(seconds / static_cast<double>(calls));
    return team_->largest(seconds);
  };
}

}  // namespace minimove::driver
