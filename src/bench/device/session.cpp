#include <cstdlib>
#include <utility>

#include "bench/device/device.hpp"
#include "bench/device/query.hpp"
#include "bench/host/kokkos_flags.hpp"
#include "common/support/errors.hpp"
#include "common/support/text.hpp"
#include "minimove/core/gpu_api.hpp"
#include "minimove/core/queue.hpp"

namespace minimove::driver::device {
namespace {

// Kokkos itself is one to a process, and so is what lives as long as it does.
std::unique_ptr<Queue> session_queue, session_second_queue;
std::shared_ptr<std::byte> session_bounce;

#if MINIMOVE_GPU_RUNTIME
MINIMOVE_GPU(Stream_t) session_stream, session_second_stream;

/// Kokkos aborts on a number that is too high.
void require_visible(const std::string& setting, const char* number, size_t count) {
  if (number != nullptr && std::strtoull(number, nullptr, 10) >= count)
    throw MachineError(
        fmt::format("{}{} names no GPU: {} can be seen, from 0 on", setting, one_line(number), count));
}

void bind_to_gpu(Names& flags, const Session::GpuChoice& choose) {
  const Names gpus = visible_gpus();
  const std::string id_flag = "--kokkos-device-id=";
  bool named = false;
  for (const std::string& flag : flags) {
    named = named || flag.find("device") != std::string::npos;
    if (flag.rfind(id_flag, 0) == 0) require_visible(id_flag, flag.c_str() + id_flag.size(), gpus.size());
  }
  if (!named) require_visible("KOKKOS_DEVICE_ID=", std::getenv("KOKKOS_DEVICE_ID"), gpus.size());
  for (const char* variable : {"KOKKOS_DEVICE_ID", "KOKKOS_VISIBLE_DEVICES", "KOKKOS_MAP_DEVICE_ID_BY"})
    named = named || std::getenv(variable) != nullptr;
  if (!named) flags.push_back(fmt::format("{}{}", id_flag, choose && gpus.size() > 1 ? choose(gpus) : 0));
}
#endif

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

bool is_gpu() { return on_gpu; }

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

}  // namespace minimove::driver::device
