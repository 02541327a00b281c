#include "minimove/core/runtime.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "minimove/core/gpu_api.hpp"

namespace minimove::detail {

void prefer_huge_pages(void* memory, int64_t bytes) {
  constexpr int64_t huge_page = 2 << 20;
  const auto skipped = static_cast<int64_t>(-reinterpret_cast<std::uintptr_t>(memory) % huge_page);
  if (on_gpu || bytes < skipped + huge_page) return;
  madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}

#if MINIMOVE_ON_GPU

const GpuProperties& gpu_properties() {
  static const GpuProperties properties = [] {
    int device = 0;
    GpuProperties found{};
    MINIMOVE_GPU_CALL(GetDevice, &device);
    MINIMOVE_GPU_CALL(GetDeviceProperties, &found, device);
    if (found.warpSize != hardware_lanes) {
      throw DeviceError("runtime", "built for ", hardware_lanes, " lanes, but the GPU has ", found.warpSize);
    }
    return found;
  }();
  return properties;
}

const DeviceTraits& device_traits() {
  const GpuProperties& gpu = gpu_properties();
  // Some ROCm releases report no L2 size; 8 MiB is that of gfx908 and gfx90a.
  static const DeviceTraits traits{gpu.multiProcessorCount,
                                   int64_t{gpu.multiProcessorCount} * gpu.maxThreadsPerMultiProcessor,
                                   gpu.l2CacheSize > 0 ? gpu.l2CacheSize : 8 << 20};
  return traits;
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
  // Before ROCm 6 pageable memory is an error here; since then it is a success with no device address.
  hipPointerAttribute_t attributes{};
  if (hipPointerGetAttributes(&attributes, host) == hipSuccess) {
    return attributes.devicePointer == host && attributes.isManaged == 0;
  }
  static_cast<void>(hipGetLastError());
  return false;
#endif
}

void copy_bytes(const Exec& exec, void* to, const void* from, int64_t bytes) {
  if (bytes == 0) return;
  MINIMOVE_GPU_CALL(MemcpyAsync, to, from, bytes, MINIMOVE_GPU(MemcpyDefault), stream_of(exec));
}

using GpuEvent = MINIMOVE_GPU(Event_t);

Event::Event() {
  GpuEvent event{};
  unsigned flags = MINIMOVE_GPU(EventDisableTiming);
#if defined(KOKKOS_ENABLE_HIP)
  flags |= hipEventReleaseToSystem;  // Kokkos's pinned memory is not coherent, and the host reads what
                                     // kernels wrote.
#endif
  MINIMOVE_GPU_CALL(EventCreateWithFlags, &event, flags);
  handle_ = event;
}

Event::~Event() { static_cast<void>(MINIMOVE_GPU(EventDestroy)(static_cast<GpuEvent>(handle_))); }

void Event::record(const Exec& exec) {
  MINIMOVE_GPU_CALL(EventRecord, static_cast<GpuEvent>(handle_), stream_of(exec));
}

void Event::wait() const { MINIMOVE_GPU_CALL(EventSynchronize, static_cast<GpuEvent>(handle_)); }

#else

const DeviceTraits& device_traits() {
  // The C library reports 0 on machines whose caches it does not know; 32 MiB is a common size.
  static const int64_t cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
  static const DeviceTraits traits{Exec().concurrency(), Exec().concurrency(), cache > 0 ? cache : 32 << 20};
  return traits;
}

int64_t allocatable_bytes() { return int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE); }

bool is_pinned(const void*) { return true; }

void copy_bytes(const Exec&, void* to, const void* from, int64_t bytes) {
  if (bytes > 0) std::memcpy(to, from, bytes);
}

// A host back end has finished a kernel when its launch returns, so there is never anything to wait for.
Event::Event() = default;
Event::~Event() = default;
void Event::record(const Exec&) {}
void Event::wait() const {}

#endif

}  // namespace minimove::detail
