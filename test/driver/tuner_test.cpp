#include "driver/run/tuner.hpp"

#include <gtest/gtest.h>

namespace minimove::driver {
namespace {

TEST(Tuner, TakesTheBestGeometricMean) {
  const std::vector<CandidateTimes> times{{{4, 1}, {0, 0}}, {{2, 1.5}, {0, 0}}, {{1, 3.5}, {0, 0}}};
  for (size_t held = 0; held < times.size(); ++held) EXPECT_EQ(best_candidate(times, held), 1U);
  EXPECT_DOUBLE_EQ(relative_time({{8, 2}, {}}, {{1, 1}, {}}), 4);
}

TEST(Tuner, KeepsWhatItHoldsAgainstALeadWithinTheNoise) {
  EXPECT_EQ(best_candidate({{{1}, {0.1}}, {{0.95}, {0.1}}}, 0), 0U);
  EXPECT_EQ(best_candidate({{{1}, {0.01}}, {{0.95}, {0.01}}}, 0), 1U);
  EXPECT_EQ(best_candidate({{{1}, {0}}, {{0.999}, {0}}}, 0), 0U);
}

}  // namespace
}  // namespace minimove::driver
