#include <cstdlib>
#include <utility>

#include "bench/device/device.hpp"
#include "bench/host/kokkos_flags.hpp"
#include "common/model/system.hpp"
#include "common/support/errors.hpp"
#include "common/support/text.hpp"
#include "minimove/core/gpu_api.hpp"
#include "minimove/core/queue.hpp"
#include "minimove/core/runtime.hpp"

namespace minimove::driver::device {
namespace {

// Kokkos itself is one to a process, and so is what lives as long as it does.
std::unique_ptr<Queue> session_queue, session_second_queue;
std::shared_ptr<std::byte> session_bounce;
std::optional<int> early_gpu;

#if MINIMOVE_GPU_RUNTIME
MINIMOVE_GPU(Stream_t) session_stream, session_second_stream;

/// Kokkos aborts on a number that is too high.
void require_visible(const std::string& setting, const char* number, size_t count) {
  if (number != nullptr && std::strtoull(number, nullptr, 10) >= count)
    throw MachineError(
        fmt::format("{}{} names no GPU: {} can be seen, from 0 on", setting, one_line(number), count));
}

/// Adds a flag that names the GPU, unless the user has named one. Returns its number, unless Kokkos is to
/// work that out.
std::optional<int> bind_to_gpu(Names& flags, const Session::GpuChoice& choose) {
  const Names gpus = visible_gpus();
  const std::string id_flag = "--kokkos-device-id=";
  bool named = false;
  const char* number = nullptr;
  for (const std::string& flag : flags) {
    named = named || flag.find("device") != std::string::npos;
    if (flag.rfind(id_flag, 0) == 0)
      require_visible(id_flag, number = flag.c_str() + id_flag.size(), gpus.size());
  }
  if (!named) require_visible("KOKKOS_DEVICE_ID=", number = std::getenv("KOKKOS_DEVICE_ID"), gpus.size());
  if (std::getenv("KOKKOS_VISIBLE_DEVICES") != nullptr) return std::nullopt;
  if (number != nullptr) return std::atoi(number);
  if (named || std::getenv("KOKKOS_MAP_DEVICE_ID_BY") != nullptr) return std::nullopt;
  const auto chosen = static_cast<int>(choose && gpus.size() > 1 ? choose(gpus) : 0);
  flags.push_back(fmt::format("{}{}", id_flag, chosen));
  return chosen;
}
#endif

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

// Kokkos's callbacks carry no state.
int watched_allocations = 0;
int watched_fences = 0;

/// Counts Kokkos's allocations and fences while it lives, unless a profiler owns those callbacks.
class KokkosWatch {
 public:
  KokkosWatch() : watching_(!Kokkos::Tools::profileLibraryLoaded()) {
    watched_allocations = watched_fences = 0;
    if (!watching_) return;
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* label, const void*, uint64_t bytes) {
          // Kokkos keeps a node's own arguments in memory, and reports 0 bytes of scratch for a team launch.
          if (bytes > 0 && std::string_view(label).find("GraphNodeKernel") == std::string_view::npos)
            ++watched_allocations;
        });
    detail::watch_fences([](const char*, uint32_t, uint64_t*) { ++watched_fences; });
  }
  ~KokkosWatch() {
    if (!watching_) return;
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
    detail::watch_fences(nullptr);
  }

 private:
  bool watching_;
};

}  // namespace

Session::Session(std::vector<std::string> kokkos_flags, [[maybe_unused]] const GpuChoice& choose) {
  check_kokkos_settings(kokkos_flags);
#if MINIMOVE_GPU_RUNTIME
  bind_to_gpu(kokkos_flags, choose);
#endif
  kokkos_flags.insert(kokkos_flags.begin(), "minimove");
  std::vector<char*> argv;
  argv.reserve(kokkos_flags.size() + 1);
  for (std::string& flag : kokkos_flags) argv.push_back((flag = detail::kokkos_flag(flag)).data());
  int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  try {
    Kokkos::initialize(argc, argv.data());
  } catch (const std::runtime_error& error) {
    throw MachineError(std::string("Kokkos did not start: ") + error.what());
  }
  if (argc > 1 && std::string_view(argv[1]) != "--kokkos-help") {
    Kokkos::finalize();
    throw InputError(std::string("Kokkos has no flag ") + argv[1] + "; --kokkos-help lists its flags");
  }
#if MINIMOVE_GPU_RUNTIME
  MINIMOVE_GPU_CALL(StreamCreate, &session_stream);
  session_queue = std::make_unique<Queue>(Exec(session_stream));
#else
  session_queue = std::make_unique<Queue>(Exec());
#endif
}

Session::~Session() {
  session_bounce.reset();
  session_queue.reset();
#if MINIMOVE_GPU_RUNTIME
  if (std::exchange(session_second_queue, nullptr))
    static_cast<void>(MINIMOVE_GPU(StreamDestroy)(session_second_stream));
  static_cast<void>(MINIMOVE_GPU(StreamDestroy)(session_stream));
#endif
  Kokkos::finalize();
}

void make_gpu_current([[maybe_unused]] const Names& kokkos_flags,
                      [[maybe_unused]] const Session::GpuChoice& choose) {
#if MINIMOVE_GPU_RUNTIME
  try {
    Names flags = kokkos_flags;
    const std::optional<int> gpu = bind_to_gpu(flags, choose);
    if (gpu) MINIMOVE_GPU_CALL(SetDevice, *gpu);
    early_gpu = gpu.value_or(0);
  } catch (const std::exception&) {
    early_gpu.reset();
  }
#endif
}

std::optional<int> gpu_made_current() { return early_gpu; }

std::string backend() { return Exec::name(); }
bool is_gpu() { return on_gpu; }
int host_threads() { return HostExec().concurrency(); }

const Queue& queue() { return *session_queue; }

const Queue& second_queue() {
#if MINIMOVE_GPU_RUNTIME
  if (!session_second_queue) {
    MINIMOVE_GPU_CALL(StreamCreate, &session_second_stream);
    session_second_queue = std::make_unique<Queue>(Exec(session_second_stream));
  }
#endif
  return session_second_queue ? *session_second_queue : *session_queue;
}

void* stream([[maybe_unused]] bool second) {
#if MINIMOVE_GPU_RUNTIME
  if (second) second_queue();
  return second ? session_second_stream : session_stream;
#else
  return nullptr;
#endif
}

bool is_busy() {
#if MINIMOVE_GPU_RUNTIME
  if (MINIMOVE_GPU(StreamQuery)(session_stream) != MINIMOVE_GPU(ErrorNotReady)) return false;
  static_cast<void>(MINIMOVE_GPU(GetLastError)());  // That answer is stored as if it were an error.
  return true;
#else
  return false;
#endif
}

int lanes() { return hardware_lanes; }

void fence() {
#if MINIMOVE_GPU_RUNTIME
  // A peer's refused launch is asked for first: before ROCm 7, every call overwrites the stored error.
  MINIMOVE_GPU_CALL(GetLastError);
  MINIMOVE_GPU_CALL(DeviceSynchronize);
#else
  Kokkos::fence();
#endif
}

std::byte* bounce() {
  if (!session_bounce) session_bounce = allocate(Space::pinned, "bounce", bounce_bytes);
  return session_bounce.get();
}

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

RecordedCalls record(const Call& call, int64_t times) {
  const Graph graph(queue().exec(), [&](const Queue& recording) {
    const KokkosWatch watch;
    for (int64_t i = 0; i < times; ++i) call(recording);
  });
  return {[graph] { graph.replay(); }, watched_allocations, watched_fences};
}

}  // namespace minimove::driver::device
