#include "common/results/system.hpp"

#include <cmath>

namespace minimove::driver {
namespace {

Json or_unknown(const std::optional<bool>& fact) { return fact ? Json(*fact) : Json("unknown"); }
Json or_unknown(const std::string& fact) { return fact.empty() ? "unknown" : fact; }
Json or_unknown(const std::vector<int>& domains) { return domains.empty() ? Json("unknown") : Json(domains); }

template <class Number>
Json or_unavailable(Number value) {
  return value > 0 ? Json(value) : Json("unavailable");
}

std::optional<bool> known_flag(const Json& fact) {
  return fact.is_boolean() ? std::optional(fact.get<bool>()) : std::nullopt;
}
std::vector<int> known_domains(const Json& fact) {
  return fact.is_array() ? fact.get<std::vector<int>>() : std::vector<int>();
}

template <class Value>
Json object_of(const std::vector<std::pair<std::string, Value>>& pairs) {
  Json object = Json::object();
  for (const auto& [name, value] : pairs) object[name] = value;
  return object;
}

template <class Value>
std::vector<std::pair<std::string, Value>> pairs_of(const Json& object) {
  std::vector<std::pair<std::string, Value>> pairs;
  for (const auto& item : object.items()) pairs.emplace_back(item.key(), item.value().get<Value>());
  return pairs;
}

Json encode_counts(const EccCounts& counts) {
  return {{"corrected", counts.corrected}, {"uncorrected", counts.uncorrected}};
}

EccCounts decode_counts(const Json& fields) {
  const auto count = [&](const char* key) {
    const double value = fields.at(key);
    if (value < 0 || value > 0x1p53 || value != std::floor(value))
      throw std::invalid_argument(fmt::format("{:g} is no count of ECC errors", value));
    return static_cast<int64_t>(value);
  };
  return {count("corrected"), count("uncorrected")};
}

Json encode_device(const Device& device) {
  Json fields{{"kind", device.gpu ? "gpu" : "cpu"},
              {"name", device.name},
              {"id", device.id},
              {"memory_bytes", device.memory_bytes},
              {"cache_bytes", device.cache_bytes},
              {"clock_mhz", device.clock_mhz},
              {"memory_clock_mhz", or_unavailable(device.gpu ? device.gpu->memory_clock_mhz : 0)},
              {"ecc", device.gpu ? or_unknown(device.gpu->ecc) : Json("unavailable")},
              {"peak_gbytes_per_s", or_unavailable(device.peak_gbytes_per_s)}};
  if (!device.serial.empty()) fields["serial"] = device.serial;
  if (device.ecc_log) {
    fields["ecc_errors"] = encode_counts(device.ecc_log->errors);
    fields["ecc_errors"]["counters"] = encode_counts(device.ecc_log->counters);
  }
  if (!device.gpu) return fields;
  const Gpu& gpu = *device.gpu;
  if (gpu.visible > 0) fields.update({{"ordinal", gpu.ordinal}, {"visible", gpu.visible}});
  if (gpu.ordinal_at_mpi_start) fields["ordinal_at_mpi_start"] = *gpu.ordinal_at_mpi_start;
  if (!gpu.partition.empty()) fields["partition"] = gpu.partition;
  if (gpu.lanes > 0) fields.update({{"multiprocessors", gpu.multiprocessors}, {"lanes", gpu.lanes}});
  fields.update({{"pci_address", or_unknown(gpu.pci_address)},
                 {"numa_domains", or_unknown(gpu.numa_domains)},
                 {"far_from_cpus", or_unknown(gpu.far_from_cpus)},
                 {"shares_host_memory", or_unknown(gpu.shares_host_memory)},
                 {"architecture", or_unknown(gpu.architecture)},
                 {"tuning", gpu.tuning},
                 {"managed_memory", gpu.managed_memory},
                 {"runtime_version", or_unknown(gpu.runtime_version)},
                 {"driver_version", or_unknown(gpu.driver_version)},
                 {"kernel_driver", gpu.kernel_driver}});
  return fields;
}

Gpu decode_gpu(const Json& fields) {
  Gpu gpu;
  gpu.ordinal = fields.value("ordinal", 0);
  if (fields.contains("ordinal_at_mpi_start"))
    gpu.ordinal_at_mpi_start = fields["ordinal_at_mpi_start"].get<int>();
  gpu.partition = fields.value("partition", "");
  gpu.visible = fields.value("visible", 0);
  gpu.pci_address = fields.value("pci_address", "");
  gpu.numa_domains = known_domains(field_at(fields, "/numa_domains"));
  gpu.far_from_cpus = known_flag(field_at(fields, "/far_from_cpus"));
  gpu.ecc = known_flag(field_at(fields, "/ecc"));
  gpu.shares_host_memory = known_flag(field_at(fields, "/shares_host_memory"));
  gpu.memory_clock_mhz =
      field_at(fields, "/memory_clock_mhz").is_number() ? fields["memory_clock_mhz"].get<int>() : 0;
  gpu.multiprocessors = fields.value("multiprocessors", 0);
  gpu.lanes = fields.value("lanes", 0);
  gpu.architecture = fields.value("architecture", "");
  gpu.tuning = fields.value("tuning", "");
  gpu.managed_memory = fields.value("managed_memory", "");
  gpu.runtime_version = fields.value("runtime_version", "");
  gpu.driver_version = fields.value("driver_version", "");
  gpu.kernel_driver = fields.value("kernel_driver", "");
  return gpu;
}

Device decode_device(const Json& fields) {
  Device device{fields.value("name", ""),     fields.at("id"),
                fields.at("memory_bytes"),    fields.at("cache_bytes"),
                fields.value("clock_mhz", 0), number_or_zero(fields, "peak_gbytes_per_s")};
  if (fields.at("kind") == "gpu") device.gpu = decode_gpu(fields);
  device.serial = fields.value("serial", "");
  if (const Json& errors = field_at(fields, "/ecc_errors"); !errors.is_null())
    device.ecc_log = EccLog{decode_counts(errors.at("counters")), decode_counts(errors)};
  return device;
}

}  // namespace

Json encode(const LaunchValues& values) {
  Json fields = Json::object();
  for (const auto& [name, value] : values)
    fields[name] = value == std::floor(value) && std::abs(value) < 1e15 ? Json(static_cast<int64_t>(value))
                                                                        : Json(value);
  return fields;
}

Json encode(const std::optional<System>& system) {
  if (!system) return nullptr;
  const Build& build = system->build;
  const HostCpu& cpu = system->cpu;
  Json fields{{"version", build.version},
              {"commit", build.commit},
              {"dirty", build.dirty},
              {"compiler", build.compiler},
              {"flags", build.flags},
              {"peers", build.peers},
              {"kokkos", build.kokkos},
              {"kokkos_options", object_of(build.kokkos_options)},
              {"backend", build.backend},
              {"host", system->host},
              {"os", system->os},
              {"cpu",
               {{"model", cpu.model},
                {"backend", cpu.backend},
                {"threads", cpu.threads},
                {"binding", cpu.binding},
                {"numa_domains", or_unknown(cpu.numa_domains)},
                {"memory_bytes", cpu.memory_bytes}}},
              {"device", encode_device(system->device)},
              {"sensors", system->sensors},
              {"environment", object_of(system->environment)}};
  if (!build.loose_arithmetic.empty()) fields["loose_arithmetic"] = build.loose_arithmetic;
  if (system->dies_per_energy_counter > 1)
    fields["dies_per_energy_counter"] = system->dies_per_energy_counter;
  if (!system->launch.tuning_sha256.empty()) fields["tuning_sha256"] = system->launch.tuning_sha256;
  if (system->launch.partial) fields["tuning_is_partial"] = true;
  if (!system->launch.parameters.empty()) fields["launch_parameters"] = encode(system->launch.parameters);
  fields["warnings"] = system->warnings;
  const Ceilings& ceilings = system->ceilings;
  fields["copy_gbytes_per_s"] = ceilings.copy;
  if (ceilings.has_all_patterns()) {
    fields.update({{"read_gbytes_per_s", ceilings.read},
                   {"update_gbytes_per_s", ceilings.update},
                   {"ceiling_gbytes_per_s", ceilings.best()},
                   {"ceiling_pattern", ceilings.best_pattern()}});
  }
  if (ceilings.to_host > 0) fields["to_host_gbytes_per_s"] = ceilings.to_host;
  if (ceilings.to_device > 0) fields["to_device_gbytes_per_s"] = ceilings.to_device;
  return fields;
}

std::optional<System> decode_system(const Json& fields) {
  if (fields.is_null()) return std::nullopt;
  const Json cpu = fields.value("cpu", Json::object());
  System system;
  system.build = {fields.value("version", ""),
                  fields.value("commit", ""),
                  fields.value("dirty", false),
                  fields.value("compiler", ""),
                  fields.value("flags", ""),
                  fields.value("peers", ""),
                  fields.value("kokkos", ""),
                  fields.value("backend", ""),
                  pairs_of<bool>(field_at(fields, "/kokkos_options")),
                  fields.value("loose_arithmetic", Names())};
  system.host = fields.at("host");
  system.os = fields.value("os", "");
  system.cpu = {cpu.value("model", ""),
                cpu.value("backend", ""),
                cpu.value("threads", 0),
                cpu.value("binding", ""),
                known_domains(field_at(cpu, "/numa_domains")),
                cpu.value("memory_bytes", int64_t{0})};
  system.device = decode_device(fields.at("device"));
  system.sensors = fields.value("sensors", "");
  system.dies_per_energy_counter = fields.value("dies_per_energy_counter", 1);
  system.environment = pairs_of<std::string>(field_at(fields, "/environment"));
  system.warnings = fields.value("warnings", Names());
  system.launch = {fields.value("tuning_sha256", ""), fields.value("launch_parameters", LaunchValues()),
                   fields.value("tuning_is_partial", false)};
  system.ceilings = {
      number_or_zero(fields, "copy_gbytes_per_s"), number_or_zero(fields, "to_device_gbytes_per_s"),
      number_or_zero(fields, "to_host_gbytes_per_s"), number_or_zero(fields, "read_gbytes_per_s"),
      number_or_zero(fields, "update_gbytes_per_s")};
  return system;
}

}  // namespace minimove::driver
