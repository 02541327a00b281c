// What the library needs from the machine beyond Kokkos.
#pragma once

#include "minimove/core/error.hpp"
#include "minimove/core/method.hpp"

namespace minimove::detail {

/// Those of the device that `exec` runs on.
const DeviceTraits& device_traits(const Exec& exec);

/// The model of that device, as its maker names it.
std::string device_model(const Exec& exec);

/// Free memory on a GPU; all physical memory on a host, which can reclaim what it has cached.
int64_t allocatable_bytes();

/// Whether a GPU's runtime knows this host memory to be page-locked, so that kernels can address it.
bool is_pinned(const void* host);

/// Whether it may be an AMD GPU's fine-grained memory: anything but what a plain hipMalloc gives. A
/// floating-point atomic instruction can lose its addition there. False on other back ends.
bool may_be_fine_grained(const void* memory);

/// What tells one instance's unfinished work from another's; null where a launch returns only when it is
/// done.
const void* stream_id(const Exec& exec);

/// An asynchronous contiguous copy between any two of host and device. Only the tuned tier has it.
void copy_bytes(const Exec& exec, void* to, const void* from, int64_t bytes);

/// The same for `count` runs that start `to_pitch` and `from_pitch` bytes apart. Returns false, having copied
/// nothing, if the copy engine cannot step so far.
bool copy_runs(const Exec& exec, void* to, int64_t to_pitch, const void* from, int64_t from_pitch,
               int64_t bytes, int64_t count);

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

#if MINIMOVE_GPU_RUNTIME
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
  using T = typename View::non_const_value_type;
  T value{};
  Kokkos::deep_copy(exec, Span<T, Kokkos::HostSpace>(&value, 1), Span<const T>(array.data() + index, 1));
  fence(exec, "minimove::fetch");
  return value;
}

}  // namespace minimove::detail
