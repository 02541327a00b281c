// AMD machines that no test can have, made up.
#include <thread>

#include "bench/device/team.hpp"
#include "bench/host/amd_sensors.hpp"
#include "bench/host/warnings.hpp"
#include "bench/run/memory.hpp"
#include "minimove/core/gpu_models.hpp"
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

TEST(AmdSensors, AnMi300IsThrottledIfAResidencyHasGrownSinceTheLastCase) {
  struct Metrics {
    std::uint32_t throttle_status = UINT32_MAX;
    std::uint64_t ppt_residency_acc = 900, socket_thm_residency_acc = 0, hbm_thm_residency_acc = 7,
                  vr_thm_residency_acc = UINT64_MAX, prochot_residency_acc = 0;
  } metrics;
  AmdDie whole = die(0xc1, 0x74A1, "a", 1);
  whole.sensors.throttling = amd_throttling([&] { return AmdThrottle::of(metrics, 0); });
  const Sensors partition = amd_sensors({whole}, "0000:c1:00.5");
  EXPECT_EQ(partition.throttling(), "none");
  ++metrics.ppt_residency_acc, ++metrics.hbm_thm_residency_acc;
  EXPECT_EQ(partition.throttling(), "power cap, memory temperature");
  EXPECT_EQ(partition.throttling(), "none");
  EXPECT_EQ(partition.joules(), std::nullopt);
}

TEST(AmdSensors, AnOlderGpuIsThrottledIfItsStatusSaysSo) {
  struct Metrics {
    std::uint32_t throttle_status;
  };
  const auto throttling = [](std::uint32_t status) {
    return amd_throttling([=] { return AmdThrottle::of(Metrics{status}, 0); })();
  };
  EXPECT_EQ(throttling(0), "none");
  EXPECT_EQ(throttling(0x20), "status 0x20");
  EXPECT_EQ(throttling(UINT32_MAX), "unavailable");
}

struct CudaProperties {
  const char* name;
  int multiProcessorCount, l2CacheSize, integrated = 0, pageableMemoryAccess = 0,
                                        pageableMemoryAccessUsesHostPageTables = 0;
};
struct HipProperties : CudaProperties {
  const char* gcnArchName;
};

TEST(GpuModels, TheLastCacheIsTheOneBehindTheL2) {
  constexpr int mib = 1 << 20;
  EXPECT_EQ(detail::last_level_cache(HipProperties{{"W7900", 48, 6 * mib}, "gfx1100"}), 96 * mib);
  EXPECT_EQ(detail::last_level_cache(HipProperties{{"W6800", 30, 4 * mib}, "gfx1030"}), 128 * mib);
  EXPECT_EQ(detail::last_level_cache(HipProperties{{"MI300X", 304, 4 * mib}, "gfx942:sramecc+:xnack-"}),
            256 * mib);
  EXPECT_EQ(detail::last_level_cache(HipProperties{{"MI250X", 110, 0}, "gfx90a"}), 8 * mib);
  EXPECT_EQ(detail::last_level_cache(CudaProperties{"H100", 132, 50 * mib}), 50 * mib);
}

TEST(GpuModels, DiesAndMemoriesAreThoseOfTheModel) {
  const HipProperties apu{{"AMD Instinct MI300A", 228, 0, 0, 1}, "gfx942:xnack+"},
      card{{"AMD Instinct MI300X", 304, 0, 0, 1, 1}, "gfx942:xnack+"};
  EXPECT_EQ(detail::dies_of(apu), 6);
  EXPECT_EQ(detail::dies_of(card), 8);
  EXPECT_EQ(detail::dies_of(HipProperties{{"A partition", 38}, "gfx942"}), 1);
  EXPECT_EQ(detail::dies_of(CudaProperties{"H100", 132}), 1);
  EXPECT_TRUE(detail::addresses_pageable(apu));
  EXPECT_FALSE(detail::addresses_pageable(card));
  EXPECT_TRUE(detail::addresses_pageable(CudaProperties{"GH200", 132, 0, 0, 1, 1}));
  EXPECT_FALSE(detail::addresses_pageable(CudaProperties{"H100 with HMM", 132, 0, 0, 1, 0}));
}

TEST(Route, AutoTakesTheOneThatWorksAndIsFaster) {
  struct OneRank : Team {
    explicit OneRank(bool direct_works) : Team(0, {"node"}), works(direct_works) {}
    Routes routes() override { return works ? Routes::both : Routes::staged; }
    bool works;
  };
  const auto goes_direct = [](MpiRoute route, bool works, double direct_seconds) {
    return OneRank(works).goes_direct(route, [&](bool direct) {
      EXPECT_TRUE(works) << "a route that may abort was tried";
      return direct ? direct_seconds : 1;
    });
  };
  EXPECT_TRUE(goes_direct(MpiRoute::automatic, true, 0.5));
  EXPECT_TRUE(goes_direct(MpiRoute::automatic, true, 1.05));
  EXPECT_FALSE(goes_direct(MpiRoute::automatic, true, 4));
  EXPECT_FALSE(goes_direct(MpiRoute::automatic, false, 0.5));
  EXPECT_TRUE(goes_direct(MpiRoute::direct, false, 4));
}

TEST(Threads, OneThatStepsAsideLeavesItsMakersCpu) {
  const Cpus granted = host::granted_cpus(), before = host::thread_cpus();
  if (granted.count() < 2) GTEST_SKIP() << "there is only one CPU";
  std::thread([&] {
    const int first = sched_getcpu();
    cpu_set_t cpus{};
    CPU_SET(first, &cpus);
    ASSERT_EQ(sched_setaffinity(0, sizeof cpus, &cpus), 0);
    host::step_aside();
    sched_getaffinity(0, sizeof cpus, &cpus);
    EXPECT_FALSE(CPU_ISSET(first, &cpus));
    EXPECT_EQ(static_cast<size_t>(CPU_COUNT(&cpus)), granted.count() - 1);
    EXPECT_EQ(host::thread_cpus(), before);
  }).join();
}

TEST(Memory, TheRanksOfAHostShareTheLimitOfTheirJob) {
  const Scratch root;
  EXPECT_EQ(host::usable_bytes(root.path()), host::memory_bytes());
  root.write("proc/self/cgroup", "0::/job/step/task\n");
  root.write("sys/fs/cgroup/job/step/task/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/memory.max", "8000000\n");
  root.write("sys/fs/cgroup/job/memory.stat", "anon 5000\n");
  EXPECT_EQ(host::usable_bytes(root.path()), 8000000);
  root.write("proc/self/cgroup", "5:cpu,memory:/job\n");
  root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "6000000\n");
  EXPECT_EQ(host::usable_bytes(root.path()), 6000000);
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
      {"network card", [](System&, Gpu& gpu) { gpu.ordinal_at_mpi_start = 3; }},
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
