#include "bench/device/sampler.hpp"

#include <algorithm>

#include "common/model/statistics.hpp"
#include "common/support/clock.hpp"
#include "common/support/signals.hpp"

namespace minimove::driver {
namespace {

constexpr double warm_up_seconds = 0.02;
constexpr double least_sample_seconds = 250e-6;  // Thousands of ticks of the clock, and dozens of fences.
constexpr int64_t most_batch = 1024;
constexpr size_t least_samples = 5, usual_samples = 15, most_samples = 100;
constexpr double usual_seconds = 0.1, most_seconds = 1;
constexpr double wanted_uncertainty = 0.005;
constexpr size_t turn_samples = most_samples / most_rounds;
constexpr double turn_seconds = most_seconds / most_rounds;
constexpr size_t hopeless_samples = 3;
constexpr double hopeless_ratio = 1.5;

/// The samples of one kernel.
class Series {
 public:
  /// Warms up, and chooses the batch.
  Series(const SampleCounts& counts, TimeCalls time_calls)
      : wanted_(counts.samples), agreed_(counts.agreed), time_calls_(std::move(time_calls)) {
    if (counts.warm_up_calls == unset) {
      // By the wall clock too, for a caller that spends long between its calls.
      const Stopwatch watch;
      double spent = warm_up(1);
      for (int64_t calls = 1;
           calls <= most_batch && std::max(spent, agreed_(watch.seconds())) < warm_up_seconds; calls *= 2)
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
  }

  void sample() { taken.seconds.push_back(time_batch() / static_cast<double>(taken.calls_per_sample)); }

  void take_turn() {
    const double began = spent_;
    // The first turn follows the warm-up, if there was one.
    if (++taken.turns > 1 || taken.warm_up_calls == 0) {
      time_batch();
      taken.warm_up_calls += taken.calls_per_sample;
    }
    const bool fixed = wanted_ != unset;
    size_t left = fixed ? static_cast<size_t>((wanted_ + most_rounds - 1) / most_rounds) : turn_samples;
    do {
      sample();
    } while (--left > 0 && !is_at_limit() && (fixed || spent_ - began < turn_seconds));
  }

  /// Whether it may have no more samples.
  bool is_at_limit() const {
    const size_t count = taken.seconds.size();
    if (wanted_ != unset) return static_cast<int64_t>(count) >= wanted_;
    return count >= most_samples || (count >= least_samples && spent_ >= most_seconds);
  }

  bool has_enough() const {
    return is_at_limit() ||
           (wanted_ == unset && taken.seconds.size() >= usual_samples && spent_ >= usual_seconds &&
            statistics_of(taken.seconds).uncertainty <= wanted_uncertainty);
  }

  Samples taken;

 private:
  double warm_up(int64_t calls) {
    stop_if_asked();
    taken.warm_up_calls += calls;
    return time_calls_(calls);
  }

  double time_batch() {
    stop_if_asked();
    const Stopwatch watch;
    const double seconds = time_calls_(taken.calls_per_sample);
    spent_ += std::max(seconds, agreed_(watch.seconds()));
    return seconds;
  }

  int64_t wanted_;
  std::function<double(double)> agreed_;
  TimeCalls time_calls_;
  double spent_ = 0;
};

}  // namespace

Samples take_samples(const SampleCounts& counts, const TimeCalls& time_calls, double to_beat) {
  Series series(counts, time_calls);
  const std::vector<double>& seconds = series.taken.seconds;
  for (double fastest = HUGE_VAL; !series.has_enough();) {
    series.sample();
    fastest = std::min(fastest, seconds.back());
    if (seconds.size() >= hopeless_samples && fastest > hopeless_ratio * to_beat) break;
  }
  return std::move(series.taken);
}

std::vector<Samples> take_samples_in_turn(const SampleCounts& counts, const std::vector<TimeCalls>& kernels,
                                          const HoldTurn& hold_turn) {
  std::vector<std::optional<Series>> all(kernels.size());
  const auto wants_more = [](const std::optional<Series>& series) { return series && !series->has_enough(); };
  // One that has enough goes on beside those that have not, so that all span the same stretch of time.
  for (int round = 0; round < most_rounds && (round == 0 || std::any_of(all.begin(), all.end(), wants_more));
       ++round) {
    for (size_t i = 0; i < kernels.size(); ++i) {
      std::optional<Series>& series = all[i];
      std::function<void()> turn;
      if (kernels[i] && !(series && series->is_at_limit()))
        turn = [&] { (series ? *series : series.emplace(counts, kernels[i])).take_turn(); };
      hold_turn(i, turn);
    }
  }
  std::vector<Samples> taken;
  taken.reserve(all.size());
  for (std::optional<Series>& series : all) taken.push_back(series ? std::move(series->taken) : Samples());
  return taken;
}

}  // namespace minimove::driver
