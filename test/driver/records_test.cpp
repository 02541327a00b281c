// Records and systems on their way between ranks, and to and from a file.
#include "bench/ranks/messages.hpp"
#include "common/functions/swap.hpp"
#include "common/model/payback.hpp"
#include "common/results/record.hpp"
#include "common/results/system.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

System gpu_system() {
  System system;
  system.build = {"1", "c", true, "cc", "-O3", "peer", "4.6.01", "HIP", {{"DEBUG", true}}};
  system.host = "node";
  system.cpu = {"model", "OpenMP", 7, "0-6", {0, 1}, 1 << 30};
  system.device = {
      "name",
      "id",
      int64_t{1} << 36,
      1 << 20,
      1700,
      3000,
      Gpu{2, 8, "0000:c1:00.0", {3}, true, false, true, 1600, 110, 64, "gfx90a", "t", "m", "r", "d", "k"}};
  system.dies_per_energy_counter = 2;
  system.environment = {{"HSA_XNACK", "1"}};
  system.warnings = {"a warning"};
  system.ceilings = {2500, 50, 40, 2700, 2600};
  return system;
}

/// A swap of 3.2 GB, well past the cache.
Case large_swap() {
  Case c = default_case(*std::find_if(registry().begin(), registry().end(),
                                      [](const Function& f) { return f.name == "swap"; }));
  c.own.as<SwapParameters>().n = 100'000'000;
  return c;
}

Observed timed(double seconds, double moved_bytes) {
  Observed observed{State::passed};
  observed.samples = {{seconds}, 4, 2};
  observed.moved_bytes = moved_bytes;
  return observed;
}

TEST(Records, ASystemSurvivesTheWireAndTheFile) {
  const Json fields = encode(gpu_system());
  EXPECT_EQ(fields["device"]["ordinal"], 2);
  EXPECT_EQ(encode(unpack<System>(pack(gpu_system()))), fields);
  EXPECT_EQ(encode(decode_system(fields)), fields);
}

TEST(Records, ARecordSurvivesTheWireAndTheFile) {
  Observed observed = timed(2e-3, 3.2e9);
  observed.algorithm = "best";
  observed.candidates = {{"best", 2e-3}, {"other", 3e-3}};
  observed.samples.turns = 3;
  observed.sampling = Sampling::interleaved;
  observed.sampling_reason = "a reason";
  observed.watts = 400;
  observed.reproducible = false;
  observed.soak.add(2e-3);
  driver::Run run;
  run.shape({large_swap()}, {"node"});
  run.systems[0] = gpu_system();
  const auto fields_of = [&](const Observed& facts) {
    return encode(run, record_of(facts, run.cases[0], 0, 0, gpu_system()), run.cases[0]);
  };
  const Json fields = fields_of(observed);
  EXPECT_DOUBLE_EQ(fields["gbytes_per_s"].get<double>(), 1600);
  EXPECT_EQ(fields_of(unpack<Report>(pack(Report{0, observed})).observed), fields);
  EXPECT_EQ(fields_of(decode_facts(fields)), fields);
}

TEST(Records, AMessageKeepsBytesThatAreNotText) {
  const Names names{"caf\xE9", ""};
  EXPECT_EQ(unpack<Names>(pack(names)), names);
}

TEST(Records, TheCeilingIsTheBestPatternAndAnOldFileHasOnlyTheCopy) {
  System cpu = gpu_system();
  cpu.device.gpu.reset();
  cpu.device.peak_gbytes_per_s = 0;
  const auto figures = [&](double rate) {
    return record_of(timed(3.2 / rate, 3.2e9), large_swap(), 0, 0, cpu).figures;
  };
  cpu.ceilings = {20, 0, 0, 25, 40};
  EXPECT_EQ(encode(cpu)["ceiling_pattern"], "update");
  EXPECT_DOUBLE_EQ(figures(40).share, 1);
  EXPECT_FALSE(figures(59).beyond_hardware);
  EXPECT_TRUE(figures(61).beyond_hardware);
  cpu.ceilings = {20};
  EXPECT_FALSE(encode(cpu).contains("ceiling_pattern"));
  EXPECT_DOUBLE_EQ(figures(30).share, 1.5);
  EXPECT_FALSE(figures(39).beyond_hardware);
  EXPECT_TRUE(figures(41).beyond_hardware);
}

TEST(Records, APlanPaysAgainstTheFastestPeerOfItsOwnProblem) {
  std::vector<Case> cases(4, large_swap());
  cases[0].variant = cases[3].variant = Contender::vendor;
  cases[2].variant = Contender::kokkos_kernels;
  cases[3].name = "another";
  driver::Run run;
  run.shape(cases, {"node"});
  const auto put = [&](size_t index, double seconds) {
    Observed observed = timed(seconds, 1);
    observed.plan_seconds = 12;
    observed.seconds_without_plan = 7;
    run.put(record_of(observed, cases[index], index, 0, gpu_system()));
    const Payback payback = payback_of(run, run.record(1, 0));
    return std::pair(payback.against, payback.products.value_or(-1));
  };
  EXPECT_EQ(put(1, 1), std::pair(Contender::baseline, 2.0));
  EXPECT_EQ(put(3, 2), std::pair(Contender::baseline, 2.0));
  EXPECT_EQ(put(0, 13), std::pair(Contender::vendor, 1.0));
  EXPECT_EQ(put(2, 3.5), std::pair(Contender::kokkos_kernels, 5.0));
  EXPECT_EQ(put(0, 0.5), std::pair(Contender::vendor, -1.0));
}

TEST(Records, WhatTheLibrarySaysItMovedCannotHideARateBeyondTheHardware) {
  const auto beyond = [](double seconds, double moved_bytes) {
    return record_of(timed(seconds, moved_bytes), large_swap(), 0, 0, gpu_system()).figures.beyond_hardware;
  };
  EXPECT_TRUE(beyond(1e-3, 1));
  EXPECT_FALSE(beyond(2e-3, 1e12));
}

}  // namespace
}  // namespace minimove::driver::test
