// Sensors that no test can have: made-up files of Linux, and a mock of NVML.
#include <array>
#include <cstdio>
#include <map>

#include "bench/host/sensors.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

using Readings = std::array<double, 6>;
using CountPair = std::pair<int64_t, int64_t>;

Readings readings_of(const Sensors& sensors) {
  const Gauges g = sensors.gauges();
  return {g.link_lanes, g.link_gt_per_s, g.celsius, g.memory_celsius, g.clock_mhz, g.memory_clock_mhz};
}

/// Corrected and uncorrected, or -1 if they are not told.
CountPair counts_of(const Sensors& sensors) {
  const EccCounts counts = sensors.ecc_counts().value_or(EccCounts{-1, -1});
  return {counts.corrected, counts.uncorrected};
}

/// A GPU behind a bridge on its own board, in a slot that has lost half its lanes.
class SysfsGpu : public testing::Test {
 protected:
  SysfsGpu() {
    link(port, "8", "16.0 GT/s PCIe");
    link(port + "0000:c1:00.0/", "0", "Unknown");
    link(gpu, "16", "32.0 GT/s PCIe");
    std::filesystem::create_directories(sysfs.path() + "/bus/pci/devices");
    std::filesystem::create_symlink("../../../" + gpu, sysfs.path() + "/bus/pci/devices/0000:c3:00.0");
  }
  void link(const std::string& folder, const std::string& lanes, const std::string& speed) const {
    sysfs.write(folder + "current_link_width", lanes + "\n");
    sysfs.write(folder + "current_link_speed", speed + "\n");
  }
  Sensors opened(Sensors sensors = {}, const char* address = "0000:c3:00.0") const {
    add_gpu_files(sensors, sysfs.path(), address);
    return sensors;
  }

  Scratch sysfs;
  std::string port = "devices/pci0000:c0/0000:c0:01.1/", gpu = port + "0000:c1:00.0/0000:c3:00.0/";
};

TEST_F(SysfsGpu, TheSlowestLinkToTheHostCountsAsItIsNow) {
  const Sensors sensors = opened();
  EXPECT_EQ(readings_of(sensors), (Readings{8, 16}));
  link(gpu, "16", "2.5 GT/s");
  EXPECT_EQ(readings_of(sensors), (Readings{16, 2.5}));
  EXPECT_EQ(counts_of(sensors), CountPair(-1, -1));
  EXPECT_EQ(readings_of(opened({}, "0000:00:00.0")), Readings{});
}

TEST_F(SysfsGpu, APartitionHasTheFilesOfItsGpu) {
  sysfs.write(gpu + "current_compute_partition", "CPX\n");
  sysfs.write(gpu + "current_memory_partition", "NPS4\n");
  sysfs.write(gpu + "ras/umc_err_count", "ue: 1\nce: 2\n");
  const Sensors sensors = opened({}, "0000:c3:00.6");
  EXPECT_EQ(sensors.partition, "CPX, NPS4");
  EXPECT_EQ(counts_of(sensors), CountPair(2, 1));
}

TEST_F(SysfsGpu, AmdgpuTellsTheRest) {
  const std::pair<const char*, const char*> files[] = {{"name", "amdgpu"},
                                                       {"temp2_input", "71000"},
                                                       {"temp3_input", "64000"},
                                                       {"freq1_input", "1700000000"},
                                                       {"freq2_input", "1600000000"}};
  for (const auto& [name, text] : files) sysfs.write(gpu + "hwmon/hwmon4/" + name, text);
  sysfs.write(gpu + "serial_number", "692251001124\n");
  sysfs.write(gpu + "ras/features", "feature mask: 0x3fff\n");
  sysfs.write(gpu + "ras/umc_err_count", "ue: 1\nce: 20\nde: 2\n");
  sysfs.write(gpu + "ras/aca_umc", "ue: 1\nce: 20\nde: 2\n");
  sysfs.write(gpu + "ras/aca_gfx", "ue: 0\nce: 5\nde: 0\n");
  const Sensors sensors = opened();
  EXPECT_EQ(readings_of(sensors), (Readings{8, 16, 71, 64, 1700, 1600}));
  EXPECT_EQ(sensors.serial, "692251001124");
  EXPECT_EQ(counts_of(sensors), CountPair(25, 3));
  sysfs.write(gpu + "ras/aca_gfx", "Query currently inaccessible\n");
  EXPECT_EQ(counts_of(sensors), CountPair(-1, -1));
}

/// It answers only to the numbers of nvml.h.
void* mock_nvml(const char* name) {
  const auto as_symbol = [](auto function) { return reinterpret_cast<void*>(+function); };
  const std::map<std::string, void*> functions{
      {"nvmlInit_v2", as_symbol([] { return 0; })},
      {"nvmlDeviceGetHandleByPciBusId_v2", as_symbol([](const char*, void**) { return 0; })},
      {"nvmlDeviceGetSerial",
       as_symbol([](void*, char* text, unsigned size) { return std::snprintf(text, size, "1650") - 4; })},
      {"nvmlDeviceGetTemperature", as_symbol([](void*, int sensor, unsigned* out) {
         *out = 55;
         return sensor;
       })},
      {"nvmlDeviceGetClockInfo", as_symbol([](void*, int clock, unsigned* out) {
         *out = clock == 1 ? 1980 : clock == 2 ? 2619 : 1;
         return 0;
       })},
      {"nvmlDeviceGetTotalEccErrors", as_symbol([](void*, int type, int counter, unsigned long long* out) {
         *out = type == 0 ? 7 : 2;
         return counter;
       })},
      {"nvmlDeviceGetFieldValues", as_symbol([](void*, int, unsigned* field) {
         field[6] = 1;  // The type, the status and the value lie 24, 28 and 32 bytes in.
         field[7] = field[0] == 82 ? 0 : 3;
         field[8] = 61;
         return 0;
       })}};
  return functions.count(name) != 0 ? functions.at(name) : nullptr;
}

TEST_F(SysfsGpu, NvmlTellsTheRest) {
  const Sensors sensors = opened(nvml_sensors(mock_nvml, "0000:c3:00.0"));
  EXPECT_EQ(readings_of(sensors), (Readings{8, 16, 55, 61, 1980, 2619}));
  EXPECT_EQ(sensors.serial, "1650");
  EXPECT_EQ(counts_of(sensors), CountPair(7, 2));
}

TEST(NvmlSensors, WhatADriverLacksIsLeftOut) {
  const auto lookup = [](const char* name) { return ends_with(name, "_v2") ? mock_nvml(name) : nullptr; };
  const Sensors sensors = nvml_sensors(lookup, "0000:c3:00.0");
  EXPECT_EQ(sensors.source, "NVML");
  EXPECT_EQ(readings_of(sensors), Readings{});
  EXPECT_EQ(counts_of(sensors), CountPair(-1, -1));
}

TEST(SysfsCpu, AHostTellsWhatItHas) {
  const Scratch sysfs;
  const auto opened = [&] {
    Sensors sensors;
    add_cpu_files(sensors, sysfs.path(), Cpus().set(3).set(4));
    return sensors;
  };
  sysfs.write("class/dmi/id/product_serial", "Not Specified\n");
  sysfs.write("devices/system/edac/mc/power/control", "auto\n");
  EXPECT_EQ(opened().serial, "");
  EXPECT_EQ(readings_of(opened()), Readings{});
  EXPECT_EQ(counts_of(opened()), CountPair(-1, -1));

  const std::pair<const char*, const char*> files[] = {
      {"class/dmi/id/product_serial", "7XK2 \n"},
      {"devices/system/cpu/cpu3/cpufreq/scaling_cur_freq", "2450000\n"},
      {"class/hwmon/hwmon0/name", "nvme\n"},
      {"class/hwmon/hwmon0/temp1_input", "90000\n"},
      {"class/hwmon/hwmon1/name", "k10temp\n"},
      {"class/hwmon/hwmon1/temp1_input", "61500\n"},
      {"devices/system/edac/mc/mc0/ce_count", "3\n"},
      {"devices/system/edac/mc/mc0/ue_count", "0\n"},
      {"devices/system/edac/mc/mc1/ce_count", "4\n"},
      {"devices/system/edac/mc/mc1/ue_count", "1\n"}};
  for (const auto& [name, text] : files) sysfs.write(name, text);
  EXPECT_EQ(opened().serial, "7XK2");
  EXPECT_EQ(readings_of(opened()), (Readings{0, 0, 61.5, 0, 2450}));
  EXPECT_EQ(counts_of(opened()), CountPair(7, 1));
}

}  // namespace
}  // namespace minimove::driver::test
