#include "minimove/core/runtime.hpp"

#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "minimove/core/gpu_api.hpp"
#include "minimove/core/gpu_models.hpp"

#if defined(__x86_64__) && !MINIMOVE_ON_GPU && !defined(KOKKOS_ENABLE_SYCL)
#include <cpuid.h>
#endif

namespace minimove::detail {

void prefer_huge_pages(void* memory, int64_t bytes) {
  constexpr int64_t huge_page = 2 << 20;
  const auto skipped = static_cast<int64_t>(-reinterpret_cast<std::uintptr_t>(memory) % huge_page);
  if (on_gpu || bytes < skipped + huge_page) return;
  madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}

#if MINIMOVE_GPU_RUNTIME

GpuProperties gpu_properties(int device) {
  GpuProperties gpu{};
  MINIMOVE_GPU_CALL(GetDeviceProperties, &gpu, device);
  return gpu;
}

const DeviceTraits& device_traits(const Exec& exec) {
  static std::mutex mutex;
  static std::map<int, DeviceTraits> known;
  const std::lock_guard<std::mutex> lock(mutex);
  const int device = device_of(exec);
  if (const auto found = known.find(device); found != known.end()) return found->second;
  const GpuProperties gpu = gpu_properties(device);
  if (gpu.warpSize != hardware_lanes) {
    throw DeviceError("runtime", "built for ", hardware_lanes, " lanes, but the GPU has ", gpu.warpSize);
  }
  DeviceTraits traits{gpu.multiProcessorCount,
                      int64_t{gpu.multiProcessorCount} * gpu.maxThreadsPerMultiProcessor,
                      last_level_cache(gpu)};
  // The size steers only the choice between correct paths, so a common one serves where none is known.
  if (traits.cache_bytes == 0) traits.cache_bytes = 8 << 20;
  traits.dies = dies_of(gpu);
  traits.shares_host_memory = shares_host_memory(gpu);
  traits.addresses_pageable = addresses_pageable(gpu);
  return known[device] = traits;
}

std::string device_model(const Exec& exec) {
  const GpuProperties gpu = gpu_properties(device_of(exec));
  return std::string(gpu.name) + ", " + std::to_string(gpu.multiProcessorCount) + " multiprocessors";
}

int64_t allocatable_bytes() {
  size_t free = 0;
  size_t total = 0;
  MINIMOVE_GPU_CALL(MemGetInfo, &free, &total);
  return static_cast<int64_t>(free);
}

bool is_pinned(const void* host) {
#if defined(KOKKOS_ENABLE_CUDA)
  cudaPointerAttributes attributes{};
  MINIMOVE_GPU_CALL(PointerGetAttributes, &attributes, host);
  return attributes.type == cudaMemoryTypeHost && attributes.devicePointer == host;
#else
  // Pageable memory is a success with no device address.
  hipPointerAttribute_t attributes{};
  if (hipPointerGetAttributes(&attributes, host) == hipSuccess) {
    return attributes.devicePointer == host && attributes.isManaged == 0;
  }
  static_cast<void>(hipGetLastError());
  return false;
#endif
}

bool may_be_fine_grained([[maybe_unused]] const void* memory) {
#if defined(KOKKOS_ENABLE_CUDA)
  return false;
#else
  hipPointerAttribute_t attributes{};
  if (hipPointerGetAttributes(&attributes, memory) == hipSuccess) {
    return attributes.devicePointer != memory || attributes.hostPointer != nullptr ||
           attributes.isManaged != 0 || attributes.allocationFlags != 0;
  }
  static_cast<void>(hipGetLastError());
  return true;
#endif
}

const void* stream_id(const Exec& exec) { return stream_of(exec); }

void copy_bytes(const Exec& exec, void* to, const void* from, int64_t bytes) {
  if (bytes == 0) return;
  MINIMOVE_GPU_CALL(MemcpyAsync, to, from, bytes, MINIMOVE_GPU(MemcpyDefault), stream_of(exec));
}

bool copy_runs(const Exec& exec, void* to, int64_t to_pitch, const void* from, int64_t from_pitch,
               int64_t bytes, int64_t count) {
  if (std::max(to_pitch, from_pitch) > INT32_MAX) return false;
  MINIMOVE_GPU_CALL(Memcpy2DAsync, to, to_pitch, from, from_pitch, bytes, count, MINIMOVE_GPU(MemcpyDefault),
                    stream_of(exec));
  return true;
}

using GpuEvent = MINIMOVE_GPU(Event_t);

Event::~Event() {
  if (handle_ != nullptr) static_cast<void>(MINIMOVE_GPU(EventDestroy)(static_cast<GpuEvent>(handle_)));
}

void Event::record(const Exec& exec) {
  if (device_ != device_of(exec)) {
    unsigned flags = MINIMOVE_GPU(EventDisableTiming);
#if defined(KOKKOS_ENABLE_HIP)
    // Kokkos's pinned memory is not coherent, and the host reads what kernels wrote.
    flags |= hipEventReleaseToSystem;
#endif
    GpuEvent event{};
    MINIMOVE_GPU_CALL(SetDevice, device_of(exec));  // As each of Kokkos's own calls does.
    MINIMOVE_GPU_CALL(EventCreateWithFlags, &event, flags);
    device_ = device_of(exec);
    if (void* old = std::exchange(handle_, event))
      MINIMOVE_GPU_CALL(EventDestroy, static_cast<GpuEvent>(old));
  }
  MINIMOVE_GPU_CALL(EventRecord, static_cast<GpuEvent>(handle_), stream_of(exec));
}

void Event::wait() const {
  if (handle_ != nullptr) MINIMOVE_GPU_CALL(EventSynchronize, static_cast<GpuEvent>(handle_));
}

#else

const DeviceTraits& device_traits(const Exec&) {
  // The C library reports 0 on machines whose caches it does not know; 32 MiB is a common size.
  static const int64_t cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
  static const DeviceTraits traits{Exec().concurrency(), Exec().concurrency(), cache > 0 ? cache : 32 << 20};
  return traits;
}

std::string device_model(const Exec& exec) {
  utsname system{};
  uname(&system);
  std::string name = system.machine;
#if defined(__x86_64__) && !MINIMOVE_ON_GPU && !defined(KOKKOS_ENABLE_SYCL)
  unsigned brand[13] = {};
  for (size_t leaf = 0; leaf < 3; ++leaf) {
    unsigned* part = brand + 4 * leaf;
    __get_cpuid(0x80000002 + leaf, part, part + 1, part + 2, part + 3);
  }
  name = reinterpret_cast<const char*>(brand);
  name.erase(name.find_last_not_of(' ') + 1);
#endif
  return name + ", " + std::to_string(exec.concurrency()) + " threads";
}

int64_t allocatable_bytes() { return int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE); }

bool is_pinned(const void*) { return false; }

bool may_be_fine_grained(const void*) { return on_hip; }

const void* stream_id(const Exec&) { return nullptr; }

#if !MINIMOVE_PORTABLE
void copy_bytes(const Exec&, void* to, const void* from, int64_t bytes) {
  if (bytes > 0) std::memcpy(to, from, bytes);
}

bool copy_runs(const Exec&, void*, int64_t, const void*, int64_t, int64_t, int64_t) { return false; }

// A host back end has finished a kernel when its launch returns, so there is never anything to wait for.
Event::~Event() = default;
void Event::record(const Exec&) {}
void Event::wait() const {}
#endif

#endif

}  // namespace minimove::detail
