// What the runtime says of the GPU.
#include "bench/device/device.hpp"
#include "common/model/system.hpp"
#include "common/support/errors.hpp"
#include "common/support/text.hpp"
#include "minimove/core/gpu_api.hpp"
#include "minimove/core/gpu_models.hpp"
#include "minimove/core/runtime.hpp"

namespace minimove::driver::device {
namespace {

#if MINIMOVE_GPU_RUNTIME

std::string hexadecimal(const char (&bytes)[16]) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

#if defined(KOKKOS_ENABLE_CUDA)

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

void query_vendor(int device, const detail::GpuProperties& gpu, Device& facts) {
  facts.gpu->architecture = fmt::format("sm_{}{}", gpu.major, gpu.minor);
  facts.id += " " + hexadecimal(gpu.uuid.bytes);
  facts.gpu->ecc = gpu.ECCEnabled != 0;
  int kilohertz = 0;
  MINIMOVE_GPU_CALL(DeviceGetAttribute, &kilohertz, cudaDevAttrClockRate, device);
  facts.clock_mhz = kilohertz / 1000;
  MINIMOVE_GPU_CALL(DeviceGetAttribute, &kilohertz, cudaDevAttrMemoryClockRate, device);
  facts.gpu->memory_clock_mhz = kilohertz / 1000;
  facts.peak_gbytes_per_s = 2e-6 * kilohertz * gpu.memoryBusWidth / 8;
}

#else

std::string version_text(int version) {
  return fmt::format("{}.{}.{}", version / 10000000, version / 100000 % 100, version % 100000);
}

// No peak rate: the transfers in a memory clock differ between AMD's generations, and the runtime does not
// say. No ECC: the runtime says "off" of every GPU.
void query_vendor(int device, const detail::GpuProperties& gpu, Device& facts) {
  facts.gpu->architecture = gpu.gcnArchName;
  hipUUID uuid{};
  if (hipDeviceGetUuid(&uuid, device) == hipSuccess) facts.id += " " + hexadecimal(uuid.bytes);
  static_cast<void>(hipGetLastError());
  facts.clock_mhz = gpu.clockRate / 1000;
  facts.gpu->memory_clock_mhz = gpu.memoryClockRate / 1000;
}

#endif

void query_backend(Device& facts) {
  const int device = detail::device_of(Exec());
  const detail::GpuProperties gpu = detail::gpu_properties(device);
  const Names gpus = visible_gpus();
  int version = 0;
  MINIMOVE_GPU_CALL(RuntimeGetVersion, &version);
  facts.gpu->runtime_version = version_text(version);
  MINIMOVE_GPU_CALL(DriverGetVersion, &version);
  facts.gpu->driver_version = version_text(version);
  facts.name = gpu.name;
  facts.id = gpus.at(device);
  facts.gpu->pci_address = lower(facts.id);
  facts.gpu->ordinal = device;
  facts.gpu->visible = static_cast<int>(gpus.size());
  facts.memory_bytes = static_cast<int64_t>(gpu.totalGlobalMem);
  facts.cache_bytes = detail::last_level_cache(gpu);
  facts.gpu->multiprocessors = detail::device_traits(Exec()).multiprocessors;  // Refuses other lane counts.
  facts.gpu->lanes = gpu.warpSize;
  facts.gpu->shares_host_memory = detail::shares_host_memory(gpu);
  const TuningInfo row = tuning_in_use();
  facts.gpu->tuning = fmt::format("{}{}", row.architecture, row.measured ? "" : Gpu::unmeasured);
  query_vendor(device, gpu, facts);
}

#else

/// As much as Kokkos's back end hands out. Without the sizes, a case that the machine sizes is skipped.
void query_backend(Device& facts) {
  facts.name = Exec::name();
  facts.gpu->tuning = tuning_in_use().architecture;
  facts.gpu->ordinal = detail::default_device();
  facts.id = fmt::format("device {}", facts.gpu->ordinal);
#if defined(KOKKOS_ENABLE_SYCL)
  const sycl::device gpu = Exec().sycl_queue().get_device();
  facts.name = gpu.get_info<sycl::info::device::name>();
  facts.memory_bytes = static_cast<int64_t>(gpu.get_info<sycl::info::device::global_mem_size>());
  facts.cache_bytes = static_cast<int64_t>(gpu.get_info<sycl::info::device::global_mem_cache_size>());
#elif MINIMOVE_ON_GPU
#if defined(KOKKOS_ENABLE_CUDA)
  const auto gpu = Exec().cuda_device_prop();
#else
  const auto gpu = Exec::hip_device_prop();
#endif
  facts.name = gpu.name;
  facts.memory_bytes = static_cast<int64_t>(gpu.totalGlobalMem);
  facts.cache_bytes = detail::last_level_cache(gpu);
  facts.gpu->shares_host_memory = detail::shares_host_memory(gpu);
#endif
}

#endif

}  // namespace

#if MINIMOVE_GPU_RUNTIME
Names visible_gpus() {
  int count = 0;
  const auto code = MINIMOVE_GPU(GetDeviceCount)(&count);
  if (code != MINIMOVE_GPU(Success) || count == 0)
    throw MachineError(fmt::format("this build runs on a GPU, but none is usable here: {}",
                                   MINIMOVE_GPU(GetErrorString)(code)));
  Names addresses;
  for (int device = 0; device < count; ++device) {
    char address[32] = {};
    MINIMOVE_GPU_CALL(DeviceGetPCIBusId, address, sizeof address, device);
    addresses.emplace_back(address);
  }
  return addresses;
}
#else
Names visible_gpus() { return {}; }
#endif

Device query_gpu() {
  Device facts;
  facts.gpu.emplace().managed_memory = has_managed_space ? "available" : "unavailable";
  query_backend(facts);
  return facts;
}

}  // namespace minimove::driver::device
