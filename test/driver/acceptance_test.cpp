// The acceptance rules and a contract, on simulated machines.
#include <random>

#include "common/rocm/dialect.hpp"
#include "judge/rules/contract.hpp"
#include "judge/rules/summary.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

using Ranks = std::vector<size_t>;

Case simulated_case(const std::string& function, const std::string& keys = "") {
  const Scratch scratch;
  const std::string deck = fmt::format("cases: [{{function: {}, n: 1e8, {}}}]", function, keys);
  return load_any_deck({{scratch.write("deck.yaml", deck)}}).cases.at(0);
}

/// One case on GPUs, whose speeds are relative to one that takes `seconds`.
class SimulatedMachine {
 public:
  explicit SimulatedMachine(const std::vector<double>& speeds, const Case& c = simulated_case("swap"),
                            size_t per_host = 1, double seconds = 1e-3)
      : seconds_(seconds) {
    Names hosts;
    for (size_t rank = 0; rank < speeds.size(); ++rank) hosts.push_back(fmt::format("n{}", rank / per_host));
    run.shape({c}, hosts);
    run.stopped = false;
    for (size_t rank = 0; rank < speeds.size(); ++rank) {
      System& system = run.systems[rank].emplace();
      system.build.commit = "040e271f";
      system.device = {"simulated", std::to_string(rank), 1 << 30, 1 << 20, 0, 0, Gpu()};
      time(rank, speeds[rank]);
    }
  }

  /// `passes` are the times of a soak, relative to the first.
  void time(size_t rank, double speed, double noise = 0.01, const std::vector<double>& passes = {}) {
    Observed observed{State::passed};
    for (const double step : {-1.0, -0.5, 0.0, 0.5, 1.0})
      observed.samples.seconds.push_back(seconds_ / speed * (1 + step * noise));
    for (const double pass : passes) observed.soak.add(seconds_ / speed * pass);
    if (!passes.empty()) run.duration = 60;
    run.put(record_of(observed, run.cases[0], 0, rank, run.systems[rank].value()));
  }

  Ranks slow() const {
    const Summary summary = summarise(run);
    EXPECT_EQ(summary.acceptance.failed(), !summary.machine.value().slow.empty());
    return summary.machine.value().slow;
  }
  std::string remarks() const { return join(summarise(run).remarks, "; "); }

  driver::Run run;

 private:
  double seconds_;
};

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

TEST(Acceptance, OfTenThousandDevicesJustThoseThatAreATenthSlowAreNamed) {
  for (const size_t slow_in_ten : {0, 1, 5, 6}) {
    const auto [speeds, slow] = ten_thousand_speeds(slow_in_ten);
    for (const Case& c : {simulated_case("swap"), simulated_case("set_vector", "host_memory: pinned")})
      EXPECT_EQ(SimulatedMachine(speeds, c).slow(), slow) << slow_in_ten << ' ' << c.name;
  }
}

TEST(Acceptance, TenThousandDevicesOfThreeKindsAreJudgedAsSurely) {
  const auto [speeds, slow] = ten_thousand_speeds(1);
  SimulatedMachine machine(speeds);
  for (size_t rank = 0; rank < speeds.size(); ++rank) {
    const size_t kind = rank < 20 ? 2 : rank < 3000 ? 1 : 0;
    machine.run.systems[rank]->device.name = std::to_string(kind);
    machine.time(rank, speeds[rank] / static_cast<double>(1 + kind));
  }
  EXPECT_EQ(machine.slow(), slow);
}

TEST(Acceptance, AFewDevicesAreHeldAgainstTheHigherMedian) {
  EXPECT_EQ(SimulatedMachine({1, 0.96}).slow(), Ranks());
  EXPECT_EQ(SimulatedMachine({1, 0.94}).slow(), Ranks{1});
  EXPECT_EQ(SimulatedMachine({0.8, 1, 1.1}).slow(), Ranks{0});
  EXPECT_EQ(SimulatedMachine({0.9, 1, 0.9, 1}).slow(), (Ranks{0, 2}));
  const SimulatedMachine one_fast({1, 1.2, 1});
  EXPECT_EQ(one_fast.slow(), Ranks());
  EXPECT_NE(one_fast.remarks().find("may all be slow: rank 1 on n1"), std::string::npos);
}

TEST(Acceptance, OnlyDevicesOfOneKindAreCompared) {
  SimulatedMachine machine({1, 1, 0.5, 0.5, 0.4, 0.1});
  for (const size_t rank : {2, 3, 4}) machine.run.systems[rank]->device.name = "older";
  machine.run.systems[5]->build.backend = "Serial";
  EXPECT_EQ(machine.slow(), Ranks{4});
  EXPECT_NE(machine.remarks().find("against no other: rank 5 on n5"), std::string::npos);
}

TEST(Acceptance, NoiseExcusesALittleAndIsRemarkedOn) {
  SimulatedMachine machine({1, 1, 1, 1, 1, 0.93});
  machine.time(3, 0.93, 0.08);
  machine.time(4, 0.89, 0.9);
  EXPECT_EQ(machine.slow(), (Ranks{4, 5}));
  EXPECT_NE(machine.remarks().find("test it again: rank 3 on n3"), std::string::npos);
}

TEST(Acceptance, CasesThatTheHostBoundsOrThatMayBeNoisyGetMoreRoom) {
  const std::vector<double> speeds{1, 1, 1, 1, 1, 0.9, 0.8, 0.7, 0.5};
  Case c = simulated_case("swap");
  EXPECT_EQ(SimulatedMachine(speeds, c).slow(), (Ranks{5, 6, 7, 8}));
  EXPECT_EQ(SimulatedMachine(speeds, c, 1, 5e-6).slow(), (Ranks{6, 7, 8}));
  EXPECT_EQ(SimulatedMachine(speeds, simulated_case("set_vector")).slow(), (Ranks{6, 7, 8}));
  EXPECT_EQ(SimulatedMachine(speeds, simulated_case("set_vector", "host_memory: pinned")).slow(),
            (Ranks{5, 6, 7, 8}));
  EXPECT_EQ(SimulatedMachine(speeds, simulated_case("get_vector", "host_memory: pinned, incy: 2")).slow(),
            (Ranks{6, 7, 8}));
  c.max_noise = 0.25;
  EXPECT_EQ(SimulatedMachine(speeds, c).slow(), (Ranks{7, 8}));
  c.max_noise = 100;
  EXPECT_EQ(SimulatedMachine(speeds, c).slow(), Ranks{8});
  c.max_below_median = 0.6;
  EXPECT_EQ(SimulatedMachine(speeds, c).slow(), Ranks());
}

TEST(Acceptance, TheSpreadRulesADeckThatStatesItAndVersionOneButNoContract) {
  SimulatedMachine machine({0.97, 1, 1.03});
  EXPECT_EQ(machine.slow(), Ranks());
  machine.run.version = 1;
  EXPECT_EQ(machine.slow(), Ranks{0});
  EXPECT_EQ(summarise(machine.run, Contract()).exit_status, exit_ok);
  machine.run.version = 2;
  machine.run.cases[0].max_spread = 0.05;
  EXPECT_EQ(machine.slow(), Ranks{0});
  Contract contract;
  EXPECT_EQ(summarise(machine.run, contract).exit_status, exit_ok);
  contract.max_below_median = 0.02;
  EXPECT_EQ(summarise(machine.run, contract).bad_hosts, Names{"n0"});
  machine.run.cases[0].max_spread = 0.5;
  EXPECT_EQ(machine.slow(), Ranks());
  machine.run.cases[0].max_below_median = 0.02;
  EXPECT_EQ(machine.slow(), Ranks{0});
}

TEST(Acceptance, ASoakFailsIfItSlowsEvenWhereAllDevicesDo) {
  SimulatedMachine machine({1});
  const auto verdict = [&](const std::vector<double>& passes) {
    machine.time(0, 1, 0.01, passes);
    return std::string(summarise(machine.run).acceptance_name());
  };
  EXPECT_EQ(verdict({1, 1, 1, 1.04}), "passed");
  EXPECT_EQ(verdict({1.3, 1, 1, 1}), "passed");
  EXPECT_EQ(verdict({0.9, 1.1, 1, 1, 1, 1, 0.97, 1.17}), "passed");
  EXPECT_EQ(verdict({1, 1, 1, 1.07}), "failed");
  machine.run.cases[0].max_noise = 100;
  EXPECT_EQ(verdict({1, 1.1, 1.2, 1.3}), "failed");
  EXPECT_EQ(summarise(machine.run).bad_hosts, Names{"n0"});
  machine.run.version = 1;
  EXPECT_EQ(summarise(machine.run).exit_status, exit_ok);
  Contract contract;
  EXPECT_EQ(summarise(machine.run, contract).exit_status, exit_wrong);
  contract.max_drift = 0.31;
  EXPECT_EQ(summarise(machine.run, contract).exit_status, exit_ok);
}

TEST(Acceptance, ASoakFailsIfItSlowsEarlyAndStaysSlow) {
  SimulatedMachine machine({1});
  const auto reasons = [&](double late) {
    std::vector<double> passes(1000, late);
    std::fill_n(passes.begin(), 10, 1);
    machine.time(0, 1, 0.01, passes);
    EXPECT_LT(machine.run.record(0, 0).soak.drift(), 0.02);
    return summarise(machine.run).acceptance.reasons;
  };
  EXPECT_EQ(reasons(1.09), Names());
  EXPECT_EQ(reasons(1.3),
            Names{"swap (f64_r, tuned, n=100000000) slowed during the soak, with a drift of 30.0% "
                  "since its first pass, over 10%"});
  machine.run.cases[0].max_noise = 0.25;
  EXPECT_EQ(reasons(1.3).size(), 1U);
}

TEST(Acceptance, AHostThatLacksADeviceIsNamed) {
  SimulatedMachine machine(std::vector<double>(15, 1), simulated_case("swap"), 4);
  EXPECT_EQ(summarise(machine.run).acceptance.reasons, Names{"hosts are short of devices: n3 has 3 of 4"});
  machine.run.systems[5]->device.id = "4";
  EXPECT_EQ(summarise(machine.run).bad_hosts, (Names{"n1", "n3"}));
  Contract contract;
  contract.devices_per_host = 3;
  EXPECT_EQ(summarise(machine.run, contract).exit_status, exit_ok);
  contract.devices_per_host = 5;
  EXPECT_EQ(summarise(machine.run, contract).bad_hosts.size(), 4U);
  for (const size_t rank : {12, 13, 14}) machine.run.systems[rank]->device.name = "larger";
  EXPECT_EQ(summarise(machine.run).bad_hosts, Names{"n1"});
}

TEST(Acceptance, TheBadHostsAreTheSlowWrongLostUnfinishedAndMissing) {
  SimulatedMachine machine({1, 1, 0.5, 1, 1, 1});
  Record wrong = machine.run.record(0, 3);
  wrong.state = State::failed;
  machine.run.put(wrong);
  machine.run.lost[4] = "it hung";
  Record absent;
  absent.rank = 5;
  machine.run.put(absent);
  machine.run.expected_hosts = {"n0", "n6"};
  EXPECT_EQ(summarise(machine.run).bad_hosts, (Names{"n2", "n3", "n4", "n5", "n6"}));
}

TEST(Acceptance, AContractHoldsEveryRankToItsCommit) {
  SimulatedMachine machine({1, 1, 1});
  Contract contract;
  contract.commit = "040e271";
  EXPECT_EQ(summarise(machine.run, contract).exit_status, exit_ok);
  machine.run.systems[1]->build.dirty = true;
  machine.run.systems[2]->build.commit = "unknown";
  EXPECT_EQ(summarise(machine.run, contract).acceptance.reasons,
            (Names{"the revision is 'unknown', not the contract's commit 040e271, on rank 2 on n2 (2)",
                   "the source was modified after its commit, on rank 1 on n1 (1)"}));
}

TEST(Acceptance, OnlyTheBuyersDeckMayWidenAnAllowance) {
  Contract contract;
  contract.cases = {simulated_case("swap")};
  Case loosened = contract.cases[0];
  loosened.max_noise = loosened.max_below_median.emplace(0.3);
  EXPECT_EQ(summarise(SimulatedMachine({1, 1, 0.9}, loosened).run, contract).bad_hosts, Names{"n2"});
  contract.cases[0].max_noise = 0.25;
  EXPECT_EQ(summarise(SimulatedMachine({1, 1, 0.9}).run, contract).exit_status, exit_ok);
}

}  // namespace
}  // namespace minimove::driver::test
