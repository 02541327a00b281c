#include "driver/device/sampler.hpp"

#include "driver/model/statistics.hpp"
#include "driver/support/clock.hpp"
#include "driver/support/signals.hpp"

namespace minimove::driver {
namespace {

constexpr double warm_up_seconds = 0.02;
constexpr double least_sample_seconds = 250e-6;  // Thousands of ticks of the clock, and dozens of fences.
constexpr int64_t most_batch = 1024;
constexpr size_t least_samples = 5, usual_samples = 15, most_samples = 100;
constexpr double usual_seconds = 0.1, most_seconds = 1;
constexpr double wanted_uncertainty = 0.005;

bool has_enough(const std::vector<double>& samples, double seconds) {
  if (samples.size() < least_samples) return false;
  if (samples.size() >= most_samples || seconds >= most_seconds) return true;
  return samples.size() >= usual_samples && seconds >= usual_seconds &&
         statistics_of(samples).uncertainty <= wanted_uncertainty;
}

}  // namespace

Samples take_samples(const SampleCounts& counts, const std::function<double(int64_t)>& time_calls) {
  Samples taken;
  const auto warm_up = [&](int64_t calls) {
    stop_if_asked();
    taken.warm_up_calls += calls;
    return time_calls(calls);
  };
  if (counts.warm_up_calls == unset) {
    // By the wall clock too, for a caller that spends long between its calls.
    const Stopwatch watch;
    double spent = warm_up(1);
    for (int64_t calls = 1; calls <= most_batch && std::max(spent, watch.seconds()) < warm_up_seconds;
         calls *= 2)
      spent += warm_up(calls);
  } else if (counts.warm_up_calls > 0) {
    warm_up(counts.warm_up_calls);
  }

  // A deck that fixes a count gets exactly that many calls, so none is spent on choosing a batch.
  const bool adapts =
      counts.calls_per_sample == unset && counts.samples == unset && counts.warm_up_calls == unset;
  int64_t batch = counts.calls_per_sample != unset ? counts.calls_per_sample : 1;
  // The faster of two tries, so that one hiccup does not leave the batch short.
  const auto too_short = [&] {
    const double first = warm_up(batch);
    return std::min(first, warm_up(batch)) < least_sample_seconds;
  };
  while (adapts && batch < most_batch && too_short()) batch *= 2;
  taken.calls_per_sample = batch;

  const Stopwatch watch;
  double spent = 0;
  while (counts.samples != unset ? static_cast<int64_t>(taken.seconds.size()) < counts.samples
                                 : !has_enough(taken.seconds, std::max(spent, watch.seconds()))) {
    stop_if_asked();
    const double seconds = time_calls(batch);
    spent += seconds;
    taken.seconds.push_back(seconds / static_cast<double>(batch));
  }
  return taken;
}

}  // namespace minimove::driver
