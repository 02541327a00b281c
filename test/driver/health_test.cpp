// What the verdicts make of sensors and builds, on simulated machines.
#include "judge/rules/health.hpp"

#include <sstream>

#include "bench/run/collector.hpp"
#include "common/deck/deck.hpp"
#include "common/deck/sweep.hpp"
#include "judge/output/mismatches.hpp"
#include "judge/output/summary.hpp"
#include "judge/rules/summary.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

using Unusual = std::map<size_t, Names>;

/// Two swaps, and then two transfers.
std::vector<Case> health_cases() {
  const NodePtr entry =
      parse_yaml(source_from("{function: [swap, set_vector], n: [1000, 2000]}", Location("test"))).at(0);
  std::vector<Case> cases = expand_entries({{entry}}, map_node(entry->where), false);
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
  for (size_t rank = 0; rank < ranks; ++rank) {
    System& system = run.systems[rank].emplace(healthy_system());
    for (size_t index = 0; index < run.cases.size(); ++index) {
      Observed observed = healthy_case();
      if (rank + 1 == ranks) ailment(index, observed, system.device);
      run.put(record_of(observed, run.cases[index], index, rank, system));
    }
  }
  return run;
}

TEST(Health, EachAilmentIsNamedOnItsDeviceAlone) {
  const std::pair<const char*, Ailment> ailments[] = {
      {"its link has 8 lanes, against 16", [](size_t, Observed& o, Device&) { o.under_load.link_lanes = 8; }},
      {"its link runs at 16 GT/s, against 32",
       [](size_t, Observed& o, Device&) { o.under_load.link_gt_per_s = 16; }},
      {"its clock is 1700 MHz, against 2000",
       [](size_t, Observed& o, Device&) { o.under_load.clock_mhz = 1700; }},
      {"its memory clock is 1500 MHz, against 1600",
       [](size_t, Observed& o, Device&) { o.under_load.memory_clock_mhz = 1500; }},
      {"its temperature is 80 C, against 60",
       [](size_t, Observed& o, Device&) { o.under_load.celsius = 80; }},
      {"its memory temperature is 66 C, against 50",
       [](size_t, Observed& o, Device&) { o.under_load.memory_celsius = 66; }},
      {"it is throttled: power cap", [](size_t, Observed& o, Device&) { o.throttling = "power cap"; }},
      {"its memory is 48.0 GiB, against 64.0 GiB",
       [](size_t, Observed&, Device& d) { d.memory_bytes = int64_t{48} << 30; }},
      {"its ECC is off", [](size_t, Observed&, Device& d) { d.gpu.value().ecc = false; }},
      {"it had 3 corrected and 0 uncorrected ECC errors",
       [](size_t, Observed&, Device& d) { d.ecc_log.value().errors.corrected = 3; }}};
  for (const auto& [finding, ailment] : ailments) {
    for (const size_t ranks : {2, 5})
      EXPECT_EQ(unusual_devices(run_with(ailment, ranks)), (Unusual{{ranks - 1, {finding}}}));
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
  for (const Ailment& ailment : harmless) EXPECT_EQ(unusual_devices(run_with(ailment)), Unusual());
}

TEST(Health, FindingsStandBesideASlowDeviceAndFailNoOther) {
  for (const bool slow : {true, false}) {
    driver::Run run = run_with([&](size_t, Observed& o, Device&) {
      o.under_load.link_lanes = 8;
      if (slow) o.samples.seconds = {2e-3};
    });
    run.stopped = false;
    const Summary summary = summarise(run);
    std::ostringstream out;
    print_summary(out, run, summary);
    const std::string line = fmt::format("\n{}: rank 4 on node (id): its link has 8 lanes, against 16\n",
                                         slow ? "Slow" : "Unusual");
    EXPECT_NE(out.str().find(line), std::string::npos) << out.str();
    EXPECT_EQ(summary.acceptance.failed(), slow);
    EXPECT_EQ(encode(run, summary)["machine"]["unusual"].dump(),
              R"([{"rank":4,"host":"node","device":"id","findings":["its link has 8 lanes, against 16"]}])");
  }
}

/// Runs the cases from `first` on, with the device's counters after each, and returns the audited file.
Audit run_with_counters(const std::string& path, size_t first, const std::vector<EccCounts>& counters) {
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
  const Audit found = run_with_counters(scratch.path() + "/a.json", 0, {{10, 4}, {12, 4}, {12, 4}, {13, 4}});
  EXPECT_EQ(found.summary.exit_status, exit_ok);
  EXPECT_EQ(found.run.system().value().device.ecc_log.value().errors.corrected, 3);
  EXPECT_EQ(found.summary.remarks, Names{"there were corrected ECC errors during the run"});
}

TEST(Health, AnUncorrectedEccErrorFailsEveryLaterCaseEvenAfterAReboot) {
  const Scratch scratch;
  const std::string path = scratch.path() + "/a.json";
  EXPECT_EQ(run_with_counters(path, 0, {{10, 4}, {10, 5}}).summary.failed, 1U);
  const Audit found = run_with_counters(path, 2, {{0, 0}, {0, 0}});
  EXPECT_EQ(found.summary.failed, 3U);
  EXPECT_EQ(found.summary.exit_status, exit_wrong);
  EXPECT_EQ(found.run.record(3, 0).reason,
            "the device's count of uncorrected ECC errors has risen by 1 during the run");
}

TEST(Remarks, LooseFlagsAreFoundHoweverTheyAreWritten) {
  const std::pair<const char*, const char*> flags[] = {
      {"-O3 -ffast-math Kokkos_ARCH=", "-ffast-math"},
      {"-Ofast Kokkos_ARCH=ZEN3", "-Ofast"},
      {"--use_fast_math -Xcompiler=-ffinite-math-only,-O2", "--use_fast_math -ffinite-math-only"},
      {"-Xcompiler \"-O2 -freciprocal-math\"", "-freciprocal-math"},
      {"-fp-model fast --prec-div false", "-fp-model=fast --prec-div=false"},
      {"-O3 -fno-fast-math -munsafe-fp-atomics -ffp-contract=fast -I/opt/fast -ftz=false --ftz false -", ""}};
  for (const auto& [given, named] : flags) {
    driver::Run run;
    run.shape({}, {"a", "b"});
    run.systems[0].emplace();
    run.systems[1].emplace(healthy_system()).build.flags = given;
    const std::string remark =
        fmt::format("the build's flags allow arithmetic that is not IEEE's: {}, on rank 1 on b (id)", named);
    EXPECT_EQ(remarks_on(run), *named != 0 ? Names{remark} : Names());
  }
}

}  // namespace
}  // namespace minimove::driver::test
