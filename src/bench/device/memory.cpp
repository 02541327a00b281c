#include "bench/device/device.hpp"
#include "bench/device/query.hpp"
#include "common/support/errors.hpp"
#include "minimove/core/queue.hpp"
#include "minimove/core/runtime.hpp"

namespace minimove::driver::device {
namespace {

template <class Memory>
std::shared_ptr<std::byte> allocate_in(const std::string& label, int64_t bytes) {
  const auto view = detail::allocate<char, Memory>("minimove::driver::" + label, bytes);
  return {std::make_shared<decltype(view)>(view), reinterpret_cast<std::byte*>(view.data())};
}

template <class To, class From>
void copy(void* to, const void* from, int64_t bytes) {
  Kokkos::deep_copy(queue().exec(), Span<char, To>(static_cast<char*>(to), bytes),
                    Span<const char, From>(static_cast<const char*>(from), bytes));
  fence();
}

}  // namespace

std::shared_ptr<std::byte> allocate(Space space, const std::string& label, int64_t bytes) {
  if (space == Space::managed && !has_managed_space) {
    throw Skip(on_gpu ? "this Kokkos has no managed memory space" : "managed memory needs a GPU back end");
  }
  // Managed memory that the card cannot hold is paged, and can stall the GPU for good.
  if (space == Space::managed && bytes > free_bytes() / 4)
    throw OutOfMemory("a managed array may take a quarter of the GPU's free memory at most");
  try {
    if (space == Space::pageable) return allocate_in<Kokkos::HostSpace>(label, bytes);
    if (space == Space::pinned) return allocate_in<PinnedSpace>(label, bytes);
    return space == Space::managed ? allocate_in<ManagedSpace>(label, bytes)
                                   : allocate_in<DeviceSpace>(label, bytes);
  } catch (const MemoryError& error) {
    throw OutOfMemory(std::string("out of memory: ") + error.what());
  }
}

void upload(std::byte* to, const void* host, int64_t bytes) {
  if (bytes > 0) copy<DeviceSpace, Kokkos::HostSpace>(to, host, bytes);
}

void download(void* host, const std::byte* from, int64_t bytes) {
  if (bytes > 0) copy<Kokkos::HostSpace, DeviceSpace>(host, from, bytes);
}

int64_t free_bytes() {
  const int64_t all = on_gpu && !MINIMOVE_GPU_RUNTIME ? query_gpu().memory_bytes : 0;
  return all > 0 ? all : detail::allocatable_bytes();
}

}  // namespace minimove::driver::device
