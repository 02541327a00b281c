#include "driver/system/device_query.hpp"

#include "driver/support/text.hpp"
#include "minimove/core/gpu_api.hpp"
#include "minimove/core/runtime.hpp"
#include "minimove/core/tuning.hpp"

namespace minimove::driver::device {
namespace {

#if MINIMOVE_ON_GPU

std::string hexadecimal(const char (&bytes)[16]) {
  std::string text;
  for (const char byte : bytes) text += printed("%02x", static_cast<unsigned char>(byte));
  return text;
}

#if defined(KOKKOS_ENABLE_CUDA)

std::string version_text(int version) { return cat(version / 1000, ".", version % 1000 / 10); }

void query_vendor(int device, const detail::GpuProperties& gpu, Facts& facts) {
  facts.architecture = cat("sm_", gpu.major, gpu.minor);
  facts.uuid = hexadecimal(gpu.uuid.bytes);
  int kilohertz = 0;
  MINIMOVE_GPU_CALL(DeviceGetAttribute, &kilohertz, cudaDevAttrClockRate, device);
  facts.clock_mhz = kilohertz / 1000;
  MINIMOVE_GPU_CALL(DeviceGetAttribute, &kilohertz, cudaDevAttrMemoryClockRate, device);
  facts.memory_clock_mhz = kilohertz / 1000;
  facts.peak_gbytes_per_s = 2e-6 * kilohertz * gpu.memoryBusWidth / 8;
}

#else

std::string version_text(int version) {
  return cat(version / 10000000, ".", version / 100000 % 100, ".", version % 100000);
}

// No peak rate: the transfers in a memory clock differ between AMD's generations, and the runtime does not
// say.
void query_vendor(int device, const detail::GpuProperties& gpu, Facts& facts) {
  facts.architecture = gpu.gcnArchName;
  hipUUID uuid{};
  if (hipDeviceGetUuid(&uuid, device) == hipSuccess) facts.uuid = hexadecimal(uuid.bytes);
  static_cast<void>(hipGetLastError());
  facts.clock_mhz = gpu.clockRate / 1000;
  facts.memory_clock_mhz = gpu.memoryClockRate / 1000;
  // The runtime reports the L2, but from MI300 on a 256 MiB Infinity Cache stands behind it.
  if (facts.architecture.rfind("gfx94", 0) == 0 || facts.architecture.rfind("gfx95", 0) == 0)
    facts.cache_bytes = 256 << 20;
}

#endif

void query_gpu(Facts& facts) {
  const detail::GpuProperties& gpu = detail::gpu_properties();
  int device = 0;
  int version = 0;
  char bus[32] = {};
  MINIMOVE_GPU_CALL(GetDevice, &device);
  MINIMOVE_GPU_CALL(DeviceGetPCIBusId, bus, sizeof bus, device);
  MINIMOVE_GPU_CALL(RuntimeGetVersion, &version);
  facts.runtime_version = version_text(version);
  MINIMOVE_GPU_CALL(DriverGetVersion, &version);
  facts.driver_version = version_text(version);
  facts.name = gpu.name;
  facts.pci_bus_id = bus;
  facts.memory_bytes = static_cast<int64_t>(gpu.totalGlobalMem);
  facts.cache_bytes = detail::device_traits().cache_bytes;
  facts.multiprocessors = gpu.multiProcessorCount;
  facts.lanes = gpu.warpSize;
  facts.ecc = gpu.ECCEnabled != 0;
  constexpr detail::Tuning row = detail::tuning_for(hardware_lanes);
  facts.tuning = cat(row.architecture, row.measured ? "" : " (unmeasured)");
  query_vendor(device, gpu, facts);
}

#endif

}  // namespace

Facts query() {
  Facts facts;
  facts.backend = Exec::name();
  facts.host_backend = HostExec::name();
  facts.host_threads = HostExec().concurrency();
  facts.kokkos_version =
      printed("%d.%d.%02d", KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100, KOKKOS_VERSION % 100);
  facts.managed_memory = has_managed_space ? "available" : "unavailable";
#if MINIMOVE_ON_GPU
  query_gpu(facts);
#endif
  return facts;
}

}  // namespace minimove::driver::device
