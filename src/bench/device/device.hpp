// The device, for the parts of the driver that are plain C++ and include no Kokkos.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace minimove {
class Queue;
}

namespace minimove::driver {

struct Device;

using Call = std::function<void(const Queue&)>;

namespace device {

/// Kokkos, and the stream that all work goes to. Everything below needs one to be open.
class Session {
 public:
  /// Picks one of the visible GPUs, given their PCI addresses.
  using GpuChoice = std::function<size_t(const std::vector<std::string>&)>;

  /// Takes the GPU that Kokkos's flags or variables name; or else the one that `choose` picks, if there are
  /// several; or else the first. Throws MachineError.
  explicit Session(std::vector<std::string> kokkos_flags, const GpuChoice& choose = {});
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
};

/// Makes current the GPU that a Session would take, since some MPIs pick their network card by it as they
/// start. It leaves any fault for the Session to report.
void make_gpu_current(const std::vector<std::string>& kokkos_flags, const Session::GpuChoice& choose);

/// The one that was current when that returned, if it was called and there is a GPU.
std::optional<int> gpu_made_current();

/// What the runtime says of the GPU, which leaves out its place in the host. Only on a GPU back end.
Device query_gpu();

/// Their PCI addresses, in the runtime's order. It needs no Session, and throws MachineError if there is
/// none. Empty in a build without CUDA's or HIP's runtime.
std::vector<std::string> visible_gpus();

/// The name of Kokkos's execution space.
std::string backend();
bool is_gpu();
int host_threads();

const Queue& queue();

/// Another stream, for work that is to run beside that of queue(). On a CPU, queue() itself.
const Queue& second_queue();

/// The CUDA or HIP stream of queue(), or of second_queue(), for a vendor's library.
void* stream(bool second = false);

/// Whether queue() has work that is not finished. False where the back end cannot tell.
bool is_busy();

/// Of a warp; 1 on a CPU.
int lanes();

/// Waits for all work, on every stream.
void fence();

enum class Space { device, managed, pageable, pinned };

/// Uninitialised. Throws OutOfMemory if the memory is not to be had.
std::shared_ptr<std::byte> allocate(Space space, const std::string& label, std::int64_t bytes);

// The judge's own copies, between the host and device or managed memory. Both block.
void upload(std::byte* to, const void* host, std::int64_t bytes);
void download(void* host, const std::byte* from, std::int64_t bytes);

/// Pinned memory through which the harness fills and checks device arrays.
inline constexpr std::int64_t bounce_bytes = 32 << 20;
std::byte* bounce();

/// What can still be allocated, or all of the memory where only Kokkos may be asked.
std::int64_t free_bytes();

/// Calls recorded as a Kokkos graph, and what Kokkos was asked to do while they were made, by anyone. Kokkos
/// reports no fence before 3.7, and nothing to us while a profiler is loaded.
struct RecordedCalls {
  std::function<void()> replay;
  int allocations, fences;
};
RecordedCalls record(const Call& call, std::int64_t times);

}  // namespace device
}  // namespace minimove::driver
