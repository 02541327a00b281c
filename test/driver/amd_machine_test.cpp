// AMD machines that no test can have, made up.
#include "bench/host/amd_sensors.hpp"
#include "bench/host/warnings.hpp"
#include "bench/run/memory.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

AmdDie die(unsigned bus, std::uint16_t model, const std::string& serial, double joules) {
  AmdDie made{bus << 8, model, serial};
  made.sensors.source = "test";
  made.sensors.joules = [=] { return joules; };
  return made;
}

TEST(AmdSensors, EachDieOfAnMi250xGetsHalfOfItsModulesEnergy) {
  const std::vector<AmdDie> dies{die(0xc1, 0x7408, "a", 100), die(0xc6, 0x7408, "a", 0),
                                 die(0xc9, 0x7408, "b", 0),   die(0xce, 0x7408, "b", 300),
                                 die(0xd1, 0x7408, "", 500),  die(0xd6, 0x7408, "", 0)};
  const auto joules = [&](const char* address) { return amd_sensors(dies, address).joules(); };
  EXPECT_EQ(joules("0000:c1:00.0"), 50);
  EXPECT_EQ(joules("0000:C6:00.0"), 50);
  EXPECT_EQ(joules("0000:c9:00.0"), 150);
  EXPECT_EQ(joules("0000:d1:00.0"), 250);
  EXPECT_EQ(joules("0000:d6:00.0"), std::nullopt);  // Nothing says which module it is on.
  EXPECT_EQ(amd_sensors(dies, "0000:c6:00.0").dies, 2);
}

TEST(AmdSensors, AOneDieGpuKeepsAllOfItsEnergy) {
  const Sensors sensors = amd_sensors({die(0xc1, 0x740F, "a", 100)}, "0000:c1:00.0");
  EXPECT_EQ(sensors.joules(), 100);
  EXPECT_EQ(sensors.dies, 1);
  EXPECT_EQ(amd_sensors({die(0xc1, 0x740F, "a", 100)}, "0001:c1:00.0").source, "unavailable");
}

TEST(AmdSensors, EccIsKnownOnlyWhereTheLibrarySaysSomething) {
  const auto ecc = [](std::uint64_t blocks) {
    AmdDie gpu = die(0xc1, 0x74A1, "a", 1);
    gpu.ecc_blocks = blocks;
    return amd_sensors({gpu}, "0000:c1:00.0").ecc;
  };
  EXPECT_EQ(ecc(0x3F), true);
  EXPECT_EQ(ecc(0x3E), false);
  EXPECT_EQ(ecc(0), std::nullopt);
}

TEST(Memory, OnAnApuTheHostAndDeviceArraysMustFitTogether) {
  Work work;
  work.host_bytes = work.device_bytes = 70e9;
  EXPECT_NO_THROW(require_fit(work, DeviceMemory::device, {120e9, 120e9, false}));
  EXPECT_TRUE(fails_with(
      [&] {
        require_fit(work, DeviceMemory::device, {120e9, 120e9, true});
      },
      "needs about 130"));
  EXPECT_TRUE(fails_with(
      [&] {
        require_fit(work, DeviceMemory::managed, {120e9, 120e9, false});
      },
      "managed"));
}

using Change = std::function<void(System&, Gpu&)>;

/// The warnings about a healthy rank, once one of its facts is changed.
std::string warned(const Change& change, int local_ranks = 8) {
  System system;
  system.build.kokkos_options = {{"IMPL_HIP_MALLOC_ASYNC", false}, {"DEBUG_BOUNDS_CHECK", false}};
  system.cpu = {"", "OpenMP", 7, "", {0}};
  change(system, system.device.gpu.emplace(Gpu{0, 8, "", {0}, false}));
  return join(warnings_about(system, local_ranks), "\n");
}

TEST(Warnings, EachBrokenSetUpIsGivenItsRemedy) {
  const std::pair<const char*, Change> broken[] = {
      {"-DKokkos_ENABLE_IMPL_HIP_MALLOC_ASYNC=OFF",
       [](System& s, Gpu&) { s.build.kokkos_options[0].second = true; }},
      {"-DKokkos_ENABLE_DEBUG_BOUNDS_CHECK=OFF",
       [](System& s, Gpu&) { s.build.kokkos_options[1].second = true; }},
      {"-DKokkos_ENABLE_OPENMP=ON", [](System& s, Gpu&) { s.cpu.backend = "Serial"; }},
      {"--cpus-per-task", [](System& s, Gpu&) { s.cpu.threads = 1; }},
      {"--cpu-bind", [](System& s, Gpu&) { s.cpu.numa_domains.push_back(1); }},
      {"a NUMA domain that has a GPU", [](System&, Gpu& gpu) { gpu.far_from_cpus = true; }},
      {"hwloc", [](System&, Gpu& gpu) { gpu.far_from_cpus.reset(); }}};
  for (const auto& [remedy, change] : broken)
    EXPECT_NE(warned(change).find(remedy), std::string::npos) << remedy;
}

TEST(Warnings, AHealthySetUpGetsNone) {
  EXPECT_EQ(warned([](System&, Gpu&) {}), "");
  EXPECT_EQ(warned([](System& s, Gpu&) { s.cpu.numa_domains.push_back(1); }, 1), "");
  EXPECT_EQ(warned([](System&, Gpu& gpu) { gpu.far_from_cpus.reset(); }, 1), "");
}

}  // namespace
}  // namespace minimove::driver::test
