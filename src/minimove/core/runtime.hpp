// What the library needs from the machine beyond Kokkos.
#pragma once

#include "minimove/core/error.hpp"
#include "minimove/core/kokkos.hpp"

namespace minimove::detail {

struct DeviceTraits {
  int multiprocessors;     ///< Or host threads.
  int64_t resident_lanes;  ///< Threads that the device runs at once.
  int64_t cache_bytes;     ///< A GPU's last-level cache, or one of a CPU's.
};

/// Those of the device that `exec` runs on.
const DeviceTraits& device_traits(const Exec& exec);

/// Free memory on a GPU; all physical memory on a host, which can reclaim what it has cached.
int64_t allocatable_bytes();

/// Whether kernels can address this host memory: page-locked on a GPU, and always on a host back end.
bool is_pinned(const void* host);

/// An asynchronous contiguous copy between any two of host and device.
void copy_bytes(const Exec& exec, void* to, const void* from, int64_t bytes);

/// A point in an instance's work that the host can wait for.
class Event {
 public:
  Event() = default;
  ~Event();  // NOLINT(performance-trivially-destructible): only on a host back end.
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  void record(const Exec& exec);
  /// Returns at once if nothing has been recorded.
  void wait() const;

#if MINIMOVE_ON_GPU
 private:
  void* handle_ = nullptr;
  int device_ = -1;  ///< The runtime's event serves only the device on which it was made.
#endif
};

/// On a host back end, asks for huge pages: streams then run on past page ends, and gathers miss the TLB
/// less.
void prefer_huge_pages(void* memory, int64_t bytes);

/// Labelled and uninitialised. Throws MemoryError, with the size, if it does not fit. `instance` is
/// nothing, or the Exec whose device is to hold it.
template <class T, class Space = DeviceSpace, class... Instance>
Kokkos::View<T*, Space> allocate(const std::string& label, int64_t count, const Instance&... instance) {
  const auto refusal = [&](const std::string& cause) {
    return MemoryError("allocate", label, " needs ", count, " elements of ", sizeof(T), " bytes: ", cause);
  };
  // A host can promise more than it has, and kill the process when the pages are touched.
  if (count > (on_gpu ? INT64_MAX : allocatable_bytes()) / static_cast<int64_t>(sizeof(T))) {
    throw refusal("more than the machine has");
  }
  try {
    Kokkos::View<T*, Space> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, label, instance...), count);
    prefer_huge_pages(view.data(), count * sizeof(T));
    return view;
  } catch (const std::exception& error) {
    throw refusal(error.what());
  }
}

/// One element of a device array. Blocks.
template <class View>
auto fetch(const Exec& exec, const View& array, int64_t index) {
  typename View::non_const_value_type value{};
  copy_bytes(exec, &value, array.data() + index, sizeof value);
  fence(exec, "minimove::fetch");
  return value;
}

}  // namespace minimove::detail
