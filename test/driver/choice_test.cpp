#include "bench/tune/choice.hpp"

#include <gtest/gtest.h>

#include <set>

namespace minimove::driver {
namespace {

/// Among the values 0, 1, ... of one parameter.
size_t best_value(const Times& times, double held) {
  std::vector<LaunchValues> candidates(times[0].seconds.size());
  for (size_t i = 0; i < candidates.size(); ++i) candidates[i]["a"] = static_cast<double>(i);
  return best_candidate(candidates, times, {{"a", held}});
}

TEST(Choice, SmallGainsDoNotBuyOneLargeLoss) {
  const Times times{{{1, 1.03}}, {{1, 1.03}}, {{1, 1.03}}, {{1.08, 1}}};
  EXPECT_LT(relative_time(times, 0, 1), 1);
  for (const double held : {0, 1}) EXPECT_EQ(best_value(times, held), 1U);
}

TEST(Choice, RelativeTimeIsAGeometricMean) { EXPECT_DOUBLE_EQ(relative_time({{{8, 1}}, {{2, 1}}}, 0, 1), 4); }

TEST(Choice, KeepsWhatItHoldsAgainstALeadWithinTheNoise) {
  EXPECT_EQ(best_value({{{1, 0.95}, 0.1}}, 0), 0U);
  EXPECT_EQ(best_value({{{1, 0.95}, 0.01}}, 0), 1U);
  EXPECT_EQ(best_value({{{1, 0.999}, 0}}, 0), 0U);
}

TEST(Choice, ANoisyCaseDoesNotOutvoteAQuietOne) {
  EXPECT_EQ(best_value({{{1, 1.08}, 0.1}, {{1.03, 1}, 0.002}}, 0), 1U);
  EXPECT_EQ(best_value({{{1, 1.3}, 0.1}, {{1.03, 1}, 0.002}}, 1), 0U);
}

TEST(Choice, FinalistsAreThoseNearTheBestAndTheFastestOnEachCase) {
  const std::vector<LaunchValues> all{{{"a", 0}}, {{"a", 1}}, {{"a", 2}}, {{"a", 3}}, {{"a", 4}}};
  const Times times{{{1.02, 1, 1.1, 1.01, 1.1}, 0}, {{1, 1.2, 1.1, 1.5, 0.99}, 0.2}};
  EXPECT_EQ(finalists(all, times), (std::vector<LaunchValues>{all[0], all[1], all[4]}));
}

TEST(Choice, CombinesTheTwoClosestRivalsOfEachParameter) {
  const std::vector<LaunchTrial> trials{{"many", {{1, 1.03}, {2, 1}, {3, 1.01}, {4, 0.99}}},
                                        {"none", {{1, 1}, {2, 1.2}}},
                                        {"one", {{1, 1.02}, {2, 1.5}, {3, 1}}},
                                        {"untried", {}}};
  const auto all = close_combinations(trials, {{"many", 2}, {"none", 1}, {"one", 3}, {"untried", 1}});
  std::set<LaunchValues> expected;
  for (const double many : {2, 3, 4}) {
    for (const double one : {1, 3}) expected.insert({{"many", many}, {"one", one}});
  }
  EXPECT_EQ(all.size(), expected.size());
  EXPECT_EQ(std::set<LaunchValues>(all.begin(), all.end()), expected);
}

TEST(Choice, ChangesTwoParametersThatOnlyPayTogetherAndNoThird) {
  const LaunchValues held{{"a", 0}, {"b", 0}, {"idle", 0}};
  const auto all = close_combinations(
      {{"a", {{0, 1}, {1, 1.02}}}, {"b", {{0, 1}, {1, 1.02}}}, {"idle", {{0, 1}, {1, 1}}}}, held);
  CaseTimes times;
  for (const LaunchValues& one : all)
    times.seconds.push_back((one.at("a") != one.at("b") ? 1.02 : 1 - 0.03 * one.at("a")) -
                            0.001 * one.at("idle"));
  EXPECT_EQ(all[best_candidate(all, {times}, held)], (LaunchValues{{"a", 1}, {"b", 1}, {"idle", 0}}));
}

}  // namespace
}  // namespace minimove::driver
