// The rules and a contract, on simulated machines.
#include <gtest/gtest.h>
#include <random>

#include "simulated_machine.hpp"

namespace minimove::driver::test {
namespace {

Ranks slow(const SimulatedMachine& machine) {
  Ranks ranks = ranks_with(Code::slow, machine.run);
  EXPECT_EQ(judge(machine.run).verdict.passed(), ranks.empty());
  return ranks;
}

/// Speeds with 1% scatter, of which `slow_in_ten` in every ten are a tenth slow; and the ranks of those.
std::pair<std::vector<double>, Ranks> ten_thousand_speeds(size_t slow_in_ten) {
  std::mt19937 random(slow_in_ten);
  std::normal_distribution<double> scatter(1, 0.01);
  std::vector<double> speeds;
  Ranks slow;
  for (size_t rank = 0; rank < 10'000; ++rank) {
    if (rank % 10 < slow_in_ten) slow.push_back(rank);
    speeds.push_back(scatter(random) * (rank % 10 < slow_in_ten ? 0.9 : 1));
  }
  return {speeds, slow};
}

TEST(SlowDevices, OfTenThousandJustThoseThatAreATenthSlowAreNamed) {
  for (const size_t slow_in_ten : {0, 1, 5, 6, 7, 8, 9}) {
    const auto [speeds, ranks] = ten_thousand_speeds(slow_in_ten);
    for (const auto& cases : {large("swap"), large("set_vector", "host_memory: pinned")})
      EXPECT_EQ(slow(SimulatedMachine(speeds, cases)), ranks) << slow_in_ten << ' ' << cases[0].name;
  }
}

TEST(SlowDevices, TenThousandOfThreeModelsAreJudgedAsSurely) {
  const auto [speeds, ranks] = ten_thousand_speeds(1);
  SimulatedMachine machine(speeds);
  for (size_t rank = 0; rank < speeds.size(); ++rank) {
    const size_t model = rank < 20 ? 2 : rank < 3000 ? 1 : 0;
    machine.run.systems[rank]->device.name = std::to_string(model);
    machine.time(rank, speeds[rank] / static_cast<double>(1 + model));
  }
  EXPECT_EQ(slow(machine), ranks);
}

TEST(SlowDevices, AFewAreHeldAgainstTheFastOnes) {
  EXPECT_EQ(slow(SimulatedMachine({1, 0.96})), Ranks());
  EXPECT_EQ(slow(SimulatedMachine({1, 0.94})), Ranks{1});
  EXPECT_EQ(slow(SimulatedMachine({0.9, 1, 0.9, 1})), (Ranks{0, 2}));
  EXPECT_EQ(slow(SimulatedMachine({0.8, 1, 0.8})), (Ranks{0, 2}));
  std::vector<double> speeds(20, 1);
  speeds[7] = 1.2;
  EXPECT_EQ(slow(SimulatedMachine(speeds)), Ranks());
  EXPECT_EQ(ranks_with(Code::fast, SimulatedMachine(speeds).run), Ranks{7});
}

TEST(SlowDevices, NeitherNoiseNorAnotherBackEndIsAnExcuse) {
  SimulatedMachine machine({1, 1, 1, 1, 0.5});
  machine.time(3, 0.93, 0.08);
  machine.run.systems[4]->build.backend = "Serial";
  EXPECT_EQ(slow(machine), (Ranks{3, 4}));
}

TEST(SlowDevices, CasesThatTheHostBoundsOrThatMayBeNoisyGetMoreRoom) {
  const std::vector<double> speeds{1, 1, 1, 1, 1, 0.9, 0.8, 0.7, 0.5};
  const auto slow_in = [&](const std::vector<Case>& cases, double seconds = 1e-3) {
    return slow(SimulatedMachine(speeds, cases, 1, seconds));
  };
  EXPECT_EQ(slow_in(large("swap")), (Ranks{5, 6, 7, 8}));
  EXPECT_EQ(slow_in(large("swap"), 5e-6), (Ranks{6, 7, 8}));
  EXPECT_EQ(slow_in(large("set_vector")), (Ranks{6, 7, 8}));
  EXPECT_EQ(slow_in(large("set_vector", "host_memory: pinned")), (Ranks{5, 6, 7, 8}));
  EXPECT_EQ(slow_in(large("get_vector", "host_memory: pinned, incy: 2")), (Ranks{6, 7, 8}));
  EXPECT_EQ(slow_in(large("swap", "max_noise: 25%")), (Ranks{7, 8}));
  EXPECT_EQ(slow_in(large("swap", "max_noise: 900%")), (Ranks{7, 8}));
  EXPECT_EQ(slow_in(large("swap", "max_below_median: 60%")), Ranks());
}

TEST(Rules, TheSpreadIsOneMoreRuleAndReplacesNone) {
  EXPECT_EQ(failures(SimulatedMachine({0.98, 1, 1.02}).run), Names());
  EXPECT_EQ(failures(SimulatedMachine({0.98, 1, 1.02}, large("swap", "max_spread: 3%")).run),
            Names{"spread n0"});
  EXPECT_EQ(failures(SimulatedMachine({0.9, 1, 1}, large("swap", "max_spread: 50%")).run), Names{"slow n0"});
  Contract contract;
  contract.max_spread = 0.03;
  EXPECT_EQ(failures(SimulatedMachine({0.98, 1, 1.02}).run, contract), Names{"spread n0"});
}

TEST(Rules, ASoakFailsIfItSlowsEvenWhereAllDevicesDo) {
  SimulatedMachine machine({1});
  const auto failures_after = [&](const std::vector<double>& passes) {
    machine.time(0, 1, 0.01, passes);
    return failures(machine.run);
  };
  EXPECT_EQ(failures_after({1, 1, 1, 1.04}), Names());
  EXPECT_EQ(failures_after({1.3, 1, 1, 1}), Names());
  EXPECT_EQ(failures_after({1, 1, 1, 1.07}), Names{"drift n0"});
  EXPECT_EQ(failures_after({0.9, 1.1, 1, 1, 1, 1, 0.97, 1.17}), Names{"drift n0"});
  machine.run.cases[0].max_noise = 100;
  EXPECT_EQ(failures_after({1, 1.1, 1.2, 1.3}), Names{"drift n0"});
  Contract contract;
  contract.max_drift = 0.31;
  EXPECT_EQ(failures(machine.run, contract), Names());
  EXPECT_EQ(failures(SimulatedMachine({1}).run, contract), Names{"no_soak"});
}

TEST(Rules, ASoakFailsIfItSlowsEarlyAndStaysSlow) {
  SimulatedMachine machine({1});
  const auto findings = [&](double late) {
    std::vector<double> passes(1000, late);
    std::fill_n(passes.begin(), 10, 1);
    machine.time(0, 1, 0.01, passes);
    EXPECT_LT(machine.run.record(0, 0).soak.drift(), 0.02);
    return judge(machine.run).verdict.findings;
  };
  EXPECT_TRUE(findings(1.09).empty());
  const Finding drift = findings(1.3).at(0);
  EXPECT_EQ(drift.code, Code::drift);
  EXPECT_NEAR(drift.value.value(), 0.3, 1e-9);
  EXPECT_NEAR(drift.limit.value(), 0.1, 1e-9);
}

TEST(Rules, AHostThatLacksADeviceIsNamed) {
  SimulatedMachine machine(std::vector<double>(15, 1), large("swap"), 4);
  EXPECT_EQ(failures(machine.run), Names{"few_devices n3"});
  machine.run.systems[5]->device.id = "4";
  EXPECT_EQ(failures(machine.run), (Names{"few_devices n1", "few_devices n3"}));
  Contract contract;
  contract.devices_per_host = 3;
  EXPECT_EQ(failures(machine.run, contract), Names());
  contract.devices_per_host = 5;
  EXPECT_EQ(failures(machine.run, contract).size(), 4U);
  for (const size_t rank : {12, 13, 14}) machine.run.systems[rank]->device.name = "larger";
  EXPECT_EQ(failures(machine.run), Names{"few_devices n1"});
}

TEST(Rules, RanksWhoseCpusOverlapAreOneDevice) {
  Contract contract;
  contract.devices_per_host = 3;
  const auto with = [&](const Names& bindings) {
    SimulatedMachine machine({1, 1, 1}, large("swap"), 3);
    for (size_t rank = 0; rank < 3; ++rank) {
      machine.run.systems[rank]->device.gpu.reset();
      machine.run.systems[rank]->cpu.binding = bindings[rank];
    }
    return failures(machine.run, contract);
  };
  EXPECT_EQ(with({"0-3", "4-7", "8,10"}), Names());
  EXPECT_EQ(with({"0-3", "4-7", "7-9"}), Names{"few_devices n0"});
}

TEST(Rules, OnlyAGpuWithAUuidCanBeOnTwoHosts) {
  const auto with = [](const std::string& one, const std::string& other) {
    SimulatedMachine machine({1, 1});
    machine.run.systems[0]->device.id = one;
    machine.run.systems[1]->device.id = other;
    return failures(machine.run, Contract());
  };
  EXPECT_EQ(with("0000:10:00.0 b673e0e04fef7b45", "0000:20:00.0 b673e0e04fef7b45"),
            (Names{"duplicate_device n0", "duplicate_device n1"}));
  for (const char* id :
       {"0000:10:00.0", "device 1", "0000:10:00.0 0000000000000000", "0000:10:00.0 5858000000000000"})
    EXPECT_EQ(with(id, id), Names()) << id;
}

TEST(Rules, TheBadHostsAreThoseThatAFailingFindingNames) {
  SimulatedMachine machine({1, 1, 0.5, 1, 1, 1});
  machine.put(0, 3, {State::failed});
  machine.run.lost[4] = "it hung";
  machine.drop(0, 5);
  machine.run.systems[1]->device.gpu->far_from_cpus = true;
  machine.run.expected_hosts = {"n0", "n6"};
  EXPECT_EQ(failures(machine.run), (Names{"incomplete", "lost n4", "missing_host n6", "slow n2",
                                          "unfinished n5", "wrong_result n3"}));
  EXPECT_EQ(judge(machine.run).verdict.bad_hosts(), (Names{"n2", "n3", "n4", "n5", "n6"}));
}

TEST(Rules, NoRankIsBlamedForRecordsThatALostRank0DidNotCollect) {
  SimulatedMachine machine({1, 1});
  machine.run.lost[0] = "it stood still";
  machine.drop(0, 1);
  EXPECT_EQ(failures(machine.run), (Names{"incomplete", "lost n0"}));
}

TEST(Rules, AContractHoldsEveryRankToItsCommit) {
  SimulatedMachine machine({1, 1, 1});
  Contract contract;
  contract.commit = "040e271";
  EXPECT_EQ(failures(machine.run, contract), Names());
  machine.run.systems[1]->build.dirty = true;
  machine.run.systems[2]->build.commit = "unknown";
  EXPECT_EQ(failures(machine.run), Names());
  EXPECT_EQ(failures(machine.run, contract), (Names{"modified_build n1", "other_commit n2"}));
}

TEST(Rules, OnlyTheBuyerMayWidenAnAllowance) {
  const SimulatedMachine loosened({1, 1, 0.9}, large("swap", "max_noise: 30%, max_below_median: 30%"));
  EXPECT_EQ(failures(loosened.run), Names());
  Contract contract;
  EXPECT_EQ(failures(loosened.run, contract), Names{"slow n2"});
  contract.cases = large("swap");
  EXPECT_EQ(failures(loosened.run, contract), Names{"slow n2"});
  contract.cases = large("swap", "max_noise: 25%");
  EXPECT_EQ(failures(SimulatedMachine({1, 1, 0.9}).run, contract), Names());
}

TEST(Findings, EachCodeHasASentence) {
  for (int code = 0; code <= static_cast<int>(Code::narrow_factor); ++code) {
    Verdict verdict;
    const std::string sentence = sentence_of(verdict.add(static_cast<Code>(code)).at(1, 2, 3).with("{x}"));
    EXPECT_GT(sentence.size(), 9U) << code;
  }
}

}  // namespace
}  // namespace minimove::driver::test
