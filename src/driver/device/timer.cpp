#include "driver/device/timer.hpp"

#include <map>

#include "driver/device/traffic.hpp"

namespace minimove::driver {

double time_calls(const Call& call, int64_t calls) {
  const Queue& queue = device::queue();
  device::fence();
  const Stopwatch watch;
  for (int64_t i = 0; i < calls; ++i) call(queue);
  device::fence();
  return watch.seconds();
}

Samples time_case(const Case& c, Problem& problem, const Call& call, int64_t cache_bytes) {
  const bool cold = c.cache == Cache::cold;
  const bool graph = c.launch == Launch::graph;
  const int64_t flush_bytes = std::max<int64_t>(4 * cache_bytes, 64 << 20);
  const auto flush = cold ? device::allocate(device::Space::device, "flush", flush_bytes) : nullptr;
  if (cold) scramble(flush.get(), flush_bytes);

  std::map<int64_t, std::function<void()>> graphs;  // By the number of calls that each holds.
  const auto time_replay = [&](int64_t calls) {
    if (graphs.count(calls) == 0) {
      graphs[calls] = device::record(call, calls).replay;
      graphs[calls]();  // The first replay also instantiates the graph.
    }
    return time_calls([&replay = graphs[calls]](const Queue&) { replay(); }, 1);
  };

  // What must happen between calls happens between runs of them, outside the clock.
  const int64_t stable = graph ? std::max<int64_t>(1, problem.stable_calls() / 2) : problem.stable_calls();
  const int64_t longest_run = cold ? 1 : std::min<int64_t>(stable, graph ? 256 : INT64_MAX);
  int64_t since_refresh = 0;
  const auto time_sample = [&](int64_t calls) {
    double seconds = 0;
    for (int64_t left = calls; left > 0; left -= longest_run) {
      const int64_t run = std::min(left, longest_run);
      if (run > stable - since_refresh) {
        problem.refresh();
        since_refresh = 0;
      }
      since_refresh += run;
      if (cold) read_through(flush.get(), flush_bytes);
      seconds += graph ? time_replay(run) : time_calls(call, run);
    }
    return seconds;
  };
  return take_samples({c.iters, c.cold_iters, cold && c.calls_per_sample == unset ? 1 : c.calls_per_sample},
                      time_sample);
}

}  // namespace minimove::driver
