// The sampler is given a made-up clock, so nothing here depends on how fast the machine is.
#include <utility>

#include "bench/device/sampler.hpp"
#include "bench/host/sensors.hpp"
#include "common/model/statistics.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

TEST(Statistics, QuantilesInterpolate) {
  const Statistics s = statistics_of({4, 1, 10, 2});
  EXPECT_EQ(s.median, 3);
  EXPECT_EQ(s.min, 1);
  EXPECT_EQ(s.max, 10);
  EXPECT_EQ(s.mean, 4.25);
  EXPECT_EQ(s.spread, (5.5 - 1.75) / 3);
  EXPECT_EQ(statistics_of({2}).spread, 0);
}

TEST(Statistics, ATrendStaysBoundedAndKeepsItsDrift) {
  Soak trend;
  for (int i = 0; i < 65536; ++i) trend.add(i < 32768 ? 1 : 1.25);
  EXPECT_EQ(trend.points.size(), Soak::most_points);
  EXPECT_EQ(trend.count, 65536);
  EXPECT_DOUBLE_EQ(trend.drift(), 0.25);
}

TEST(Sampler, AShortKernelIsBatchedUntilTheFencesDoNotMatter) {
  const Samples samples =
      take_samples({}, [](int64_t calls) { return 5e-6 + 1e-6 * static_cast<double>(calls); });
  EXPECT_EQ(samples.calls_per_sample, 256);
  EXPECT_NEAR(samples.seconds[0], 1e-6, 0.03e-6);
}

TEST(Sampler, ASlowKernelGetsFewSamplesAndANoisyOneMany) {
  EXPECT_EQ(take_samples({}, [](int64_t) { return 2.0; }).seconds.size(), 5U);
  const size_t steady = take_samples({}, [](int64_t) { return 0.008; }).seconds.size();
  int call = 0;
  EXPECT_GT(take_samples({}, [&](int64_t) { return 0.008 + 0.002 * (++call % 3); }).seconds.size(), steady);
}

TEST(Sampler, FixedCountsAreExact) {
  int64_t made = 0;
  const Samples samples = take_samples({7, 3}, [&](int64_t calls) { return made += calls, 1e-7; });
  EXPECT_EQ(samples.seconds.size(), 7U);
  EXPECT_EQ(made, 10);
}

TEST(Sampler, ACandidateIsDroppedOnlyIfItIsFarBehindInEverySample) {
  const auto samples = [](double seconds) {
    return take_samples(
               {40}, [=](int64_t) { return seconds; }, 1e-3)
        .seconds.size();
  };
  EXPECT_EQ(samples(2e-3), 3U);
  EXPECT_EQ(samples(1.4e-3), 40U);
  int call = 0;
  EXPECT_EQ(take_samples(
                {40, 0}, [&](int64_t) { return ++call == 2 ? 1e-3 : 9e-3; }, 1e-3)
                .seconds.size(),
            40U);
}

std::vector<Samples> in_turn(const SampleCounts& counts, const std::vector<TimeCalls>& kernels) {
  return take_samples_in_turn(counts, kernels, [](size_t, const std::function<void()>& turn) {
    if (turn) turn();
  });
}

TEST(Sampler, TurnsKeepARatioWhileTheMachineSlowsDown) {
  double now = 0;
  const auto kernel = [&](double seconds) -> TimeCalls {
    return [&now, seconds](int64_t calls) {
      const double took = seconds * static_cast<double>(calls) * (1 + 2 * now);
      now += took;
      return took;
    };
  };
  const auto ratio = [](const std::vector<Samples>& both) {
    return statistics_of(both[1].seconds).median / statistics_of(both[0].seconds).median;
  };
  EXPECT_GT(ratio({take_samples({}, kernel(1e-3)), take_samples({}, kernel(2e-3))}), 2.5);
  now = 0;
  EXPECT_NEAR(ratio(in_turn({}, {kernel(1e-3), kernel(2e-3)})), 2, 0.06);
}

TEST(Sampler, NoSamplePaysForTheKernelBeforeIt) {
  int last = -1;
  int64_t made = 0;
  const auto kernel = [&](int self) -> TimeCalls {
    return [&, self](int64_t calls) { return made += calls, std::exchange(last, self) == self ? 1e-3 : 1; };
  };
  const std::vector<Samples> taken = in_turn({45, 0}, {kernel(0), nullptr, kernel(2)});
  EXPECT_EQ(taken[0].seconds, std::vector<double>(45, 1e-3));
  EXPECT_EQ(taken[2].seconds, taken[0].seconds);
  EXPECT_TRUE(taken[1].seconds.empty());
  EXPECT_EQ(taken[0].turns, 15);
  EXPECT_EQ(made, 2 * (45 + taken[0].warm_up_calls));
}

TEST(Sampler, RoundsEndOnceAllHaveEnoughAndASlowKernelSitsOut) {
  const TimeCalls steady = [](int64_t) { return 0.008; };
  const TimeCalls slow = [](int64_t) { return 2.0; };
  int call = 0;
  const TimeCalls noisy = [&](int64_t) { return 0.001 * (1 + ++call % 3); };
  EXPECT_EQ(in_turn({}, {steady, steady})[0].turns, 3);
  const std::vector<Samples> taken = in_turn({}, {steady, slow, noisy});
  EXPECT_EQ(taken[0].turns, most_rounds);
  EXPECT_EQ(taken[1].seconds.size(), 5U);
  EXPECT_EQ(taken[2].seconds.size(), 100U);
}

TEST(Sensors, RaplAddsThePackagesAndSurvivesAWrap) {
  const Scratch scratch;
  for (const std::string zone : {"intel-rapl:0/", "intel-rapl:1/"}) {
    scratch.write(zone + "name", "package-0\n");
    scratch.write(zone + "max_energy_range_uj", "10000000\n");
    scratch.write(zone + "energy_uj", "9000000\n");
  }
  const Sensors sensors = open_rapl(scratch.path());
  EXPECT_EQ(sensors.joules(), 18);
  scratch.write("intel-rapl:1/energy_uj", "2000000\n");
  EXPECT_EQ(sensors.joules(), 21);
  EXPECT_EQ(open_rapl(scratch.path() + "/none").source, "unavailable");
}

}  // namespace
}  // namespace minimove::driver::test
