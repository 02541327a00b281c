// What the verdicts make of sensors and builds, on simulated machines.

#include <sstream>

#include "bench/run/collector.hpp"
#include "common/deck/deck.hpp"
#include "common/deck/sweep.hpp"
#include "common/results/run_file.hpp"
#include "judge/output/summary.hpp"
#include "judge/rules/audit.hpp"
#include "simulated_machine.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

/// Two swaps, and then two transfers.
std::vector<Case> health_cases() {
  std::vector<Case> cases = cases_of("function: [swap, set_vector], n: [1000, 2000]");
  std::stable_partition(cases.begin(), cases.end(), [](const Case& c) { return c.function->name == "swap"; });
  return cases;
}

System healthy_system() {
  System system;
  system.device = {"GPU", "id", int64_t{64} << 30};
  system.device.gpu.emplace().ecc = true;
  system.device.ecc_log = EccLog{{10, 4}};
  return system;
}

Observed healthy_case() {
  Observed observed{State::passed};
  observed.samples = {{1e-3}, 1, 1};
  observed.moved_bytes = 1e5;
  observed.throttling = "none";
  observed.under_load = {16, 32, 60, 50, 2000, 1600};
  return observed;
}

using Ailment = std::function<void(size_t index, Observed&, Device&)>;

/// The last rank has the ailment.
Run run_with(const Ailment& ailment, size_t ranks = 5) {
  driver::Run run;
  run.shape(health_cases(), Names(ranks, "node"));
  run.stopped = false;
  for (size_t rank = 0; rank < ranks; ++rank) {
    System& system = run.systems[rank].emplace(healthy_system());
    system.device.id = std::to_string(rank);
    for (size_t index = 0; index < run.cases.size(); ++index) {
      Observed observed = healthy_case();
      if (rank + 1 == ranks) ailment(index, observed, system.device);
      run.put(record_of(observed, run.cases[index], index, rank, system));
    }
  }
  return run;
}

/// Each note's rank, code, value and standard.
Names notes_on(const driver::Run& run) {
  Names notes;
  for (const Finding& f : judge(run).verdict.findings) {
    if (!f.fails)
      notes.push_back(fmt::format("{} {} {:g} {:g}", f.rank.value(), name_of(f.code), f.value.value_or(0),
                                  f.standard.value_or(0)));
  }
  return notes;
}

TEST(Health, EachAilmentIsNamedOnItsDeviceAlone) {
  const std::pair<const char*, Ailment> ailments[] = {
      {"unusual 8 16", [](size_t, Observed& o, Device&) { o.under_load.link_lanes = 8; }},
      {"unusual 16 32", [](size_t, Observed& o, Device&) { o.under_load.link_gt_per_s = 16; }},
      {"unusual 1700 2000", [](size_t, Observed& o, Device&) { o.under_load.clock_mhz = 1700; }},
      {"unusual 1500 1600", [](size_t, Observed& o, Device&) { o.under_load.memory_clock_mhz = 1500; }},
      {"unusual 80 60", [](size_t, Observed& o, Device&) { o.under_load.celsius = 80; }},
      {"unusual 66 50", [](size_t, Observed& o, Device&) { o.under_load.memory_celsius = 66; }},
      {"throttled 0 0", [](size_t, Observed& o, Device&) { o.throttling = "power cap"; }},
      {"unusual 48 64", [](size_t, Observed&, Device& d) { d.memory_bytes = int64_t{48} << 30; }},
      {"ecc_off 0 0", [](size_t, Observed&, Device& d) { d.gpu.value().ecc = false; }},
      {"ecc_errors 3 0", [](size_t, Observed&, Device& d) { d.ecc_log.value().errors.corrected = 3; }}};
  for (const auto& [finding, ailment] : ailments) {
    for (const size_t ranks : {2, 5})
      EXPECT_EQ(notes_on(run_with(ailment, ranks)), Names{fmt::format("{} {}", ranks - 1, finding)});
  }
}

TEST(Health, IdlenessScatterAndOtherKindsAreNoFault) {
  const Ailment harmless[] = {
      [](size_t index, Observed& o, Device&) { o.under_load.link_gt_per_s = index < 3 ? 2.5 : 32; },
      [](size_t index, Observed& o, Device&) { o.under_load.clock_mhz = index > 0 ? 2000 : 500; },
      [](size_t index, Observed& o, Device&) { o.under_load.clock_mhz = index == 1 ? 2000 : 500; },
      [](size_t, Observed& o, Device&) { o.under_load = {16, 32, 70, 60, 1900, 1600}; },
      [](size_t, Observed& o, Device&) { o.under_load = {}; },
      [](size_t, Observed& o, Device& d) {
        d.name = "another GPU";
        o.under_load.link_lanes = 8;
      }};
  for (const Ailment& ailment : harmless) EXPECT_EQ(ranks_with(Code::unusual, run_with(ailment)), Ranks());
}

TEST(Health, FindingsStandBesideASlowDeviceAndFailNoOther) {
  for (const bool slow : {true, false}) {
    const driver::Run run = run_with([&](size_t, Observed& o, Device&) {
      o.under_load.link_lanes = 8;
      if (slow) o.samples.seconds = {2e-3};
    });
    EXPECT_EQ(failures(run), slow ? Names{"slow node"} : Names());
    const Json unusual = summary_of(run, judge(run))["machine"]["unusual"];
    EXPECT_EQ(unusual.size(), 1U);
    EXPECT_EQ(unusual[0]["rank"], 4);
  }
}

/// Runs the cases from `first` on, with the device's counters after each, and returns the audited file.
Run run_with_counters(const std::string& path, size_t first, const std::vector<EccCounts>& counters) {
  Deck deck;
  deck.cases = health_cases();
  RunOptions options{path};
  options.resume = first > 0;
  System system = healthy_system();
  system.host = "node";
  testing::internal::CaptureStdout();
  Collector collector(deck, describe_deck(deck), options, {"node"});
  collector.welcome(0, system);
  for (const EccCounts& counts : counters) {
    collector.add(0, unpack<Report>(pack(Report{first++, healthy_case(), counts})));
    collector.checkpoint();
  }
  if (first == deck.cases.size()) collector.finish(true);
  testing::internal::GetCapturedStdout();
  return read_audited(path);
}

TEST(Health, EccErrorsFromBeforeTheRunAndCorrectedOnesFailNothing) {
  const Scratch scratch;
  const driver::Run run =
      run_with_counters(scratch.path() + "/a.json", 0, {{10, 4}, {12, 4}, {12, 4}, {13, 4}});
  EXPECT_EQ(failures(run), Names());
  EXPECT_EQ(run.system().value().device.ecc_log.value().errors.corrected, 3);
  EXPECT_EQ(notes_on(run), Names{"0 ecc_errors 3 0"});
}

TEST(Health, AnUncorrectedEccErrorFailsTheRunThoughEveryCasePassed) {
  const auto ailment = [](size_t, Observed&, Device& d) { d.ecc_log.value().errors.uncorrected = 1; };
  EXPECT_FALSE(judge(run_with(ailment)).verdict.passed());
  EXPECT_TRUE(judge(run_with([](size_t, Observed&, Device&) {})).verdict.passed());
}

TEST(Health, AnUncorrectedEccErrorFailsEveryLaterCaseEvenAfterAReboot) {
  const Scratch scratch;
  const std::string path = scratch.path() + "/a.json";
  EXPECT_EQ(counts_of(run_with_counters(path, 0, {{10, 4}, {10, 5}})).failed, 1U);
  const driver::Run run = run_with_counters(path, 2, {{0, 0}, {0, 0}});
  EXPECT_EQ(counts_of(run).failed, 3U);
  EXPECT_EQ(failures(run), (Names{"ecc_errors node", "wrong_result node"}));
  EXPECT_EQ(run.record(3, 0).reason,
            "the device's count of uncorrected ECC errors has risen by 1 during the run");
}

TEST(Builds, LooseFlagsAreFoundHoweverTheyAreWritten) {
  const std::pair<const char*, const char*> flags[] = {
      {"-O3 -ffast-math Kokkos_ARCH=", "-ffast-math"},
      {"-Ofast Kokkos_ARCH=ZEN3", "-Ofast"},
      {"--use_fast_math -Xcompiler=-ffinite-math-only,-O2", "--use_fast_math, -ffinite-math-only"},
      {"-Xcompiler \"-O2 -freciprocal-math\"", "-freciprocal-math"},
      {"-fp-model fast --prec-div false", "-fp-model=fast, --prec-div=false"},
      {"-O3 -fno-fast-math -munsafe-fp-atomics -ffp-contract=fast -I/opt/fast -ftz=false --ftz false -", ""}};
  for (const auto& [given, named] : flags) {
    SimulatedMachine machine({1, 1});
    machine.run.systems[1]->build.flags = given;
    Names details;
    for (const Finding& finding : judge(machine.run).verdict.findings) {
      if (finding.code == Code::loose_arithmetic) details.push_back(finding.detail);
    }
    EXPECT_EQ(details, *named != 0 ? Names{named} : Names());
    EXPECT_EQ(failures(machine.run, Contract()), *named != 0 ? Names{"loose_arithmetic n1"} : Names());
  }
}

}  // namespace
}  // namespace minimove::driver::test
