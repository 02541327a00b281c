// The state machine that keeps the ranks in step, with no MPI and a made-up clock.
#include <gtest/gtest.h>

#include "bench/ranks/coordinator.hpp"

namespace minimove::driver::test {
namespace {

using RankList = std::vector<int>;

/// Three ranks, which may be silent for 10 seconds.
struct Coordination : testing::Test, RunLog {
  Welcome welcome(int, const System& system) override { return {system, {4}}; }
  void add(int rank, const Report& report) override { records.emplace_back(rank, report.index); }
  void lose(int rank, const std::string&) override { lost.push_back(rank); }
  std::string progress_of(int) const override { return ""; }
  void checkpoint() override { ++checkpoints; }
  bool wants_another_pass() override { return more_passes-- > 0; }
  int finish(bool) override { return 0; }

  void send(const RankList& ranks, Message kind, const std::string& text = "") {
    for (const int rank : ranks) coordinator.receive(rank, kind, text);
  }
  void wait(double seconds) {
    for (int ticks = static_cast<int>(8 * seconds); ticks > 0; --ticks) {
      coordinator.pass_time(0.125);
      coordinator.check_silence();
    }
  }
  /// Those that have had an answer since this was last asked.
  RankList answered() { return std::exchange(answers, {}); }
  Release release() const { return unpack<Release>(last_answer); }

  RankList lost, answers, notices;
  std::vector<std::pair<int, size_t>> records;
  std::string last_answer;
  int checkpoints = 0, more_passes = 0;
  Coordinator coordinator{*this, 3, 10, [this](int rank, Message kind, const std::string& text) {
                            (kind == Message::notice ? notices : answers).push_back(rank);
                            if (kind == Message::answer) last_answer = text;
                          }};
};

TEST_F(Coordination, AMeetingEndsWhenAllHaveComeAndTheirRecordsAreWritten) {
  send({1}, Message::join, pack(System()));
  EXPECT_EQ(answered(), RankList{1});
  EXPECT_EQ(unpack<Welcome>(last_answer).done, std::vector<size_t>{4});
  send({2}, Message::record, pack(Report{7}));
  send({2, 0}, Message::meet);
  EXPECT_EQ(answered(), RankList());
  EXPECT_EQ(checkpoints, 0);
  send({1}, Message::meet);
  EXPECT_EQ(answered(), (RankList{0, 1, 2}));
  EXPECT_EQ(checkpoints, 1);
  EXPECT_EQ(records, (decltype(records){{2, 7}}));
}

TEST_F(Coordination, ARankThatIsDoneMeetsAgainWhileAnotherHasWork) {
  send({0, 1}, Message::done);
  send({2}, Message::meet);
  EXPECT_TRUE(release().again);
  send({0, 1, 2}, Message::done);
  EXPECT_FALSE(release().again);
}

TEST_F(Coordination, TheLogSaysWhetherThereIsAnotherPass) {
  more_passes = 1;
  for (const bool again : {true, false}) {
    send({0, 1, 2}, Message::end_of_pass);
    EXPECT_EQ(release().again, again);
  }
  send({0, 1}, Message::close);
  EXPECT_FALSE(coordinator.finished());
  send({2}, Message::close);
  EXPECT_TRUE(coordinator.finished() && lost.empty() && !coordinator.has_silent_ranks());
}

TEST_F(Coordination, ASilentRankIsLeftBehindAndDismissedIfItWakes) {
  send({0, 2}, Message::meet);
  wait(9.5);
  EXPECT_EQ(lost, RankList());
  wait(1);
  EXPECT_EQ(lost, RankList{1});
  EXPECT_EQ(answered(), (RankList{0, 2}));
  EXPECT_TRUE(coordinator.has_silent_ranks());
  send({1}, Message::record, pack(Report()));
  send({1}, Message::meet);
  EXPECT_TRUE(records.empty());
  EXPECT_EQ(last_answer, dismissed);
}

TEST_F(Coordination, ASignOfLifeRestartsTheLimit) {
  send({0}, Message::meet);
  wait(8);
  send({1}, Message::working);
  wait(8);
  EXPECT_EQ(lost, RankList{2});
}

TEST_F(Coordination, TimeForWhichRankZeroStoodStillIsHeldAgainstItAlone) {
  coordinator.pass_time(60);
  coordinator.check_silence();
  EXPECT_EQ(lost, RankList());
  send({0, 1}, Message::meet);
  wait(11);
  EXPECT_EQ(lost, RankList{0});
}

TEST_F(Coordination, TwoMeetingsAfterStandingStillRankZeroIsTrustedAgain) {
  coordinator.pass_time(60);
  send({0, 1, 2, 0, 1, 2, 0, 1}, Message::meet);
  wait(11);
  EXPECT_EQ(lost, RankList{2});
}

TEST_F(Coordination, TheFirstRankToEndAStepEndsItForThoseStillInIt) {
  send({0, 1, 2}, Message::begin_step);
  EXPECT_EQ(release().step, 1);
  send({0}, Message::meet);
  send({2}, Message::end_step, pack(Ending{2, "wrong"}));
  send({1}, Message::end_step, pack(Ending{1, "later"}));
  EXPECT_EQ(notices, (RankList{1, 2}));
  send({1, 2}, Message::meet);
  EXPECT_EQ(release().ending.value().cause, "wrong");
  send({0, 1, 2}, Message::begin_step);
  EXPECT_TRUE(release().step == 2 && !release().ending && lost.empty());
}

TEST_F(Coordination, NoStepBeginsOnceARankIsLost) {
  send({1}, Message::close, "out of memory");
  send({0, 2}, Message::begin_step);
  EXPECT_EQ(lost, RankList{1});
  EXPECT_EQ(release().ending.value().rank, 1U);
  EXPECT_EQ(release().step, 0);
}

TEST_F(Coordination, ARankThatIsStuckWaitingForTheCulpritIsNotBlamed) {
  send({0, 1, 2}, Message::begin_step);
  send({2}, Message::end_step, pack(Ending{2, "wrong"}));
  send({1}, Message::stuck, "in a peer's call");
  send({0, 2}, Message::meet);
  EXPECT_EQ(lost, RankList());
  EXPECT_EQ(release().ending.value().rank, 2U);
}

TEST_F(Coordination, AKilledJobBlamesOnlyTheRanksThatOthersWaitedFor) {
  coordinator.lose_busy_ranks("killed");
  EXPECT_EQ(lost, RankList());
  send({0}, Message::waiting);
  send({1}, Message::meet);
  coordinator.lose_busy_ranks("killed");
  EXPECT_EQ(lost, RankList{2});
}

}  // namespace
}  // namespace minimove::driver::test
