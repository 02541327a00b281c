// The one bridge between Kokkos 3.4, 4.x and 5.x, and between the back ends.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>

#if KOKKOS_VERSION >= 40100
#include <Kokkos_Profiling_ScopedRegion.hpp>
#endif

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define MINIMOVE_ON_GPU 1
#else
#define MINIMOVE_ON_GPU 0
#endif

// The build sets this where it leaves out the tuned tier and every call of a vendor's runtime.
#ifndef MINIMOVE_PORTABLE
#define MINIMOVE_PORTABLE 0
#endif

/// Whether CUDA's or HIP's runtime may be called.
#define MINIMOVE_GPU_RUNTIME (MINIMOVE_ON_GPU && !MINIMOVE_PORTABLE)

namespace minimove {

using std::int32_t;
using std::int64_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;

/// The library is compiled for Kokkos's default execution space.
using Exec = Kokkos::DefaultExecutionSpace;
using DeviceSpace = Exec::memory_space;
using HostExec = Kokkos::DefaultHostExecutionSpace;

inline constexpr bool on_gpu = !std::is_same_v<Exec, HostExec>;

#if defined(KOKKOS_ENABLE_HIP)
inline constexpr bool on_hip = true;
#else
inline constexpr bool on_hip = false;
#endif
/// False on a back end that has not been tuned, such as SYCL. The baseline tier runs everywhere.
inline constexpr bool has_tuned = !MINIMOVE_PORTABLE;

#if defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
using ManagedSpace = Kokkos::CudaUVMSpace;
inline constexpr int hardware_lanes = 32;
#elif defined(KOKKOS_ENABLE_HIP)
using PinnedSpace = Kokkos::HIPHostPinnedSpace;
using ManagedSpace = Kokkos::HIPManagedSpace;
inline constexpr int hardware_lanes = Kokkos::Impl::HIPTraits::WarpSize;
#elif KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
using ManagedSpace = Kokkos::SharedSpace;
inline constexpr int hardware_lanes = 1;
#else
using PinnedSpace = Kokkos::HostSpace;
using ManagedSpace = DeviceSpace;
inline constexpr int hardware_lanes = 1;
#endif

/// False on host back ends.
inline constexpr bool has_managed_space = !std::is_same_v<ManagedSpace, DeviceSpace>;

template <class T>
using Vector = Kokkos::View<T*, DeviceSpace>;

/// A View that owns nothing, so that a kernel can capture it without counting references.
template <class T, class Space = DeviceSpace>
using Span = Kokkos::View<T*, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

/// The same, with any stride.
template <class T>
using StridedSpan =
    Kokkos::View<T*, Kokkos::LayoutStride, DeviceSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

namespace detail {

template <class Space>
void fence(const Space& space, [[maybe_unused]] const char* label) {
#if KOKKOS_VERSION >= 30700
  space.fence(label);
#else
  space.fence();
#endif
}

/// The runtime's number for the GPU of an instance; 0 on a host back end.
inline int device_of([[maybe_unused]] const Exec& exec) {
#if defined(KOKKOS_ENABLE_CUDA)
  return exec.cuda_device();
#elif defined(KOKKOS_ENABLE_HIP)
  return exec.hip_device();
#else
  return 0;
#endif
}

/// The number of the device that Kokkos took; 0 where it does not say.
inline int default_device() {
#if KOKKOS_VERSION >= 40000
  return Kokkos::device_id();
#else
  return 0;
#endif
}

/// A command-line flag of current Kokkos, as this version spells it.
inline std::string kokkos_flag(const std::string& flag) {
  const std::string threads = "--kokkos-num-threads";
  return KOKKOS_VERSION < 30700 && flag.rfind(threads, 0) == 0
             ? "--kokkos-threads" + flag.substr(threads.size())
             : flag;
}

/// A profiling region that lasts as long as the object.
#if KOKKOS_VERSION >= 40100
using Region = Kokkos::Profiling::ScopedRegion;
#else
class Region {
 public:
  explicit Region(const char* label) : open_(Kokkos::Tools::profileLibraryLoaded()) {
    if (open_) Kokkos::Profiling::pushRegion(label);
  }
  ~Region() {
    if (open_) Kokkos::Profiling::popRegion();
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;

 private:
  bool open_;
};
#endif

/// Calls back whenever Kokkos fences; pass nullptr to stop. Returns false where Kokkos has no such event.
inline bool watch_fences([[maybe_unused]] void (*callback)(const char*, uint32_t, uint64_t*)) {
#if KOKKOS_VERSION >= 30700
  Kokkos::Tools::Experimental::set_begin_fence_callback(callback);
  return true;
#else
  return false;
#endif
}

}  // namespace detail
}  // namespace minimove
