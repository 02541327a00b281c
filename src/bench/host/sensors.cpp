// The sensors that Linux shows as files, and the choice of a vendor's library for the rest.
#include <dlfcn.h>
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <vector>

#include "bench/host/amd_sensors.hpp"
#include "bench/host/sensors.hpp"
#include "common/support/input_file.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {
namespace {

using Path = std::filesystem::path;

std::vector<Path> entries_of(const Path& folder) {
  std::error_code absent;
  return {std::filesystem::directory_iterator(folder, absent), {}};
}

/// The number that a file starts with, or 0.
double number_in(const Path& file) { return std::max(0.0, std::strtod(system_file(file).c_str(), nullptr)); }

/// Firmware that has no number gives words, such as "Not Specified", or zeros.
std::string serial_in(const Path& file) {
  const std::string text = system_file(file);
  return text.find_first_of("123456789") != std::string::npos ? std::string(trim(text)) : "";
}

/// Adds up `read` of each source. A sum that lacked one would pass for a counter that was reset.
void count_ecc(Sensors& sensors, std::vector<Path> sources, std::optional<EccCounts> (*read)(const Path&)) {
  const auto unreadable = [&](const Path& source) { return !read(source); };
  sources.erase(std::remove_if(sources.begin(), sources.end(), unreadable), sources.end());
  if (sources.empty()) return;
  sensors.ecc_counts = [=]() -> std::optional<EccCounts> {
    EccCounts sum;
    for (const Path& source : sources) {
      const std::optional<EccCounts> counts = read(source);
      if (!counts) return std::nullopt;
      sum.corrected += counts->corrected;
      sum.uncorrected += counts->uncorrected;
    }
    return sum;
  };
}

std::optional<EccCounts> edac_counts(const Path& controller) {
  EccCounts counts;
  std::ifstream corrected(controller / "ce_count"), uncorrected(controller / "ue_count");
  if (corrected >> counts.corrected && uncorrected >> counts.uncorrected) return counts;
  return std::nullopt;
}

/// From the lines "ue: N", "ce: N" and perhaps "de: N". A deferred error is an uncorrected one in data that
/// nothing has used yet.
std::optional<EccCounts> amdgpu_counts(const Path& block) {
  std::map<std::string, std::int64_t> lines;
  std::ifstream file(block);
  std::string name;
  for (std::int64_t count = 0; file >> name >> count;) lines[name] = count;
  if (lines.count("ue:") == 0) return std::nullopt;
  return EccCounts{lines["ce:"], lines["ue:"] + lines["de:"]};
}

/// One file for each part of the die, which is PART_err_count or aca_PART.
std::vector<Path> amdgpu_blocks(const Path& ras) {
  std::vector<Path> blocks;
  for (const Path& file : entries_of(ras)) {
    const std::string name = file.filename();
    if (ends_with(name, "_err_count") ||
        (name.rfind("aca_", 0) == 0 && !amdgpu_counts(ras / (name.substr(4) + "_err_count"))))
      blocks.push_back(file);
  }
  return blocks;
}

void read_amdgpu(const Path& hwmon, Gauges& gauges) {
  gauges.clock_mhz = number_in(hwmon / "freq1_input") / 1e6;
  gauges.memory_clock_mhz = number_in(hwmon / "freq2_input") / 1e6;
  // The die's edge, its hottest spot, and the memory. A GPU may lack any of them.
  gauges.celsius = std::max(number_in(hwmon / "temp1_input"), number_in(hwmon / "temp2_input")) / 1e3;
  gauges.memory_celsius = number_in(hwmon / "temp3_input") / 1e3;
}

/// A device's folder lies within those of the bridges above it. A GPU's own link may end at a bridge on its
/// own board, and look sound whatever the slot does.
void read_link(const Path& device, Gauges& gauges) {
  for (Path hop = device; hop.has_relative_path(); hop = hop.parent_path()) {
    const double lanes = number_in(hop / "current_link_width");
    const double speed = number_in(hop / "current_link_speed");
    if (lanes * speed == 0) continue;
    if (gauges.link_lanes > 0 && lanes * speed >= gauges.link_lanes * gauges.link_gt_per_s) continue;
    gauges.link_lanes = lanes;
    gauges.link_gt_per_s = speed;
  }
}

}  // namespace

void add_cpu_files(Sensors& sensors, const std::string& sysfs, const Cpus& cpus) {
  const Path root = sysfs;
  sensors.serial = serial_in(root / "class/dmi/id/product_serial");
  count_ecc(sensors, entries_of(root / "devices/system/edac/mc"), edac_counts);
  std::vector<Path> packages;
  for (const Path& hwmon : entries_of(root / "class/hwmon")) {
    if (contains({"coretemp", "k10temp"}, system_file(hwmon / "name")))
      packages.push_back(hwmon / "temp1_input");
  }
  size_t cpu = 0;
  while (cpu < cpus.size() && !cpus[cpu]) ++cpu;
  const Path clock = root / fmt::format("devices/system/cpu/cpu{}/cpufreq/scaling_cur_freq", cpu);
  sensors.gauges = [=] {
    Gauges gauges;
    gauges.clock_mhz = number_in(clock) / 1e3;
    for (const Path& package : packages) gauges.celsius = std::max(gauges.celsius, number_in(package) / 1e3);
    return gauges;
  };
}

void add_gpu_files(Sensors& sensors, const std::string& sysfs, const std::string& pci_address) {
  std::error_code absent;
  const Path devices = Path(sysfs) / "bus/pci/devices";
  Path device = std::filesystem::canonical(devices / pci_address, absent);
  // ROCm numbers a GPU's partitions as its PCI functions, but Linux knows only the first.
  if (absent) device = std::filesystem::canonical(devices / Path(pci_address).replace_extension("0"), absent);
  if (absent) return;
  for (const char* mode : {"current_compute_partition", "current_memory_partition"}) {
    if (const std::string name(trim(system_file(device / mode))); !name.empty())
      sensors.partition += (sensors.partition.empty() ? "" : ", ") + name;
  }
  if (sensors.serial.empty()) sensors.serial = serial_in(device / "serial_number");
  count_ecc(sensors, amdgpu_blocks(device / "ras"), amdgpu_counts);
  Path amdgpu;
  for (const Path& hwmon : entries_of(device / "hwmon")) {
    if (system_file(hwmon / "name") == "amdgpu") amdgpu = hwmon;
  }
  sensors.gauges = [=, from_library = sensors.gauges] {
    Gauges gauges = from_library();
    if (!amdgpu.empty()) read_amdgpu(amdgpu, gauges);
    read_link(device, gauges);
    return gauges;
  };
}

Sensors open_rapl(const std::string& folder) {
  struct Package {
    std::string counter;
    double range, last, wraps;
  };
  std::vector<Package> packages;
  for (int index = 0;; ++index) {
    const std::string zone = fmt::format("{}/intel-rapl:{}/", folder, index);
    if (system_file(zone + "energy_uj").empty()) break;
    if (system_file(zone + "name").rfind("package", 0) != 0) continue;
    packages.push_back({zone + "energy_uj", 1e-6 * number_in(zone + "max_energy_range_uj"), 0, 0});
  }
  Sensors sensors;
  if (packages.empty()) return sensors;
  sensors.source = "RAPL";
  sensors.joules = [=]() mutable {
    double total = 0;
    for (Package& package : packages) {
      const double now = 1e-6 * number_in(package.counter);
      if (now < package.last) ++package.wraps;
      package.last = now;
      total += now + package.wraps * package.range;
    }
    return total;
  };
  return sensors;
}

Sensors open_cpu_sensors(const Cpus& cpus) {
  Sensors sensors = open_rapl("/sys/class/powercap");
  add_cpu_files(sensors, "/sys", cpus);
  return sensors;
}

Sensors open_gpu_sensors(const std::string& pci_address) {
  Sensors sensors;
#ifdef MINIMOVE_HAVE_SMI
  sensors = amd_sensors(list_amd_dies(), pci_address);
#endif
  // NVML comes with the driver, not the toolkit, so it is opened when the program runs.
  void* nvml = sensors.source == "unavailable" ? dlopen("libnvidia-ml.so.1", RTLD_NOW) : nullptr;
  if (nvml != nullptr)
    sensors = nvml_sensors([nvml](const char* name) { return dlsym(nvml, name); }, pci_address);
  add_gpu_files(sensors, "/sys", pci_address);
  return sensors;
}

}  // namespace minimove::driver
