#include "driver/device/ceilings.hpp"

#include <nlohmann/json.hpp>

#include "driver/device/timer.hpp"
#include "driver/device/traffic.hpp"
#include "driver/model/statistics.hpp"

namespace minimove::driver {
namespace {

double best_rate(const std::vector<Call>& methods, double bytes) {
  double best = 0;
  for (const Call& method : methods) {
    const Samples samples = take_samples({9, 2, 1}, [&](int64_t calls) { return time_calls(method, calls); });
    best = std::max(best, 1e-9 * bytes / statistics_of(samples.seconds).median);
  }
  return best;
}

void measure_ceilings(Json& system) {
  const Json& facts = system["device"];
  const int64_t wanted =
      std::max<int64_t>(4 * facts["cache_bytes"].get<int64_t>(), device::is_gpu() ? 1 << 30 : 128 << 20);
  const int64_t room = facts["memory_bytes"].get<int64_t>() / 8;
  const int64_t bytes = (room > 0 ? std::min(wanted, room) : wanted) / 4096 * 4096;
  const auto memory = device::allocate(device::Space::device, "ceiling", 2 * bytes + 8192);
  std::byte* from = memory.get() + -reinterpret_cast<std::uintptr_t>(memory.get()) % 4096;
  std::byte* to = from + bytes;
  scramble(from, bytes);
  scramble(to, bytes);
  system["copy_gbytes_per_s"] = best_rate(copy_methods(to, from, bytes), 2 * static_cast<double>(bytes));
  if (!device::is_gpu()) return;
  const int64_t sent = std::min<int64_t>(bytes, 256 << 20);
  const auto pinned = device::allocate(device::Space::pinned, "ceiling", sent);
  system["to_host_gbytes_per_s"] =
      best_rate({copy_to_host(pinned.get(), from, sent)}, static_cast<double>(sent));
  system["to_device_gbytes_per_s"] =
      best_rate({copy_to_device(to, pinned.get(), sent)}, static_cast<double>(sent));
}

}  // namespace

void add_ceilings(Json& system, bool measure) {
  system["copy_gbytes_per_s"] = 0;
  try {
    if (measure) measure_ceilings(system);
  } catch (const Skip& cause) {
    throw MachineError(fmt::format("the copy ceiling could not be measured: {}", cause.what()));
  }
}

}  // namespace minimove::driver
