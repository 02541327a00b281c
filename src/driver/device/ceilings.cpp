#include "driver/device/ceilings.hpp"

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

Ceilings copy_rates(const Device& facts) {
  const int64_t wanted = std::max<int64_t>(4 * facts.cache_bytes, device::is_gpu() ? 1 << 30 : 128 << 20);
  const int64_t room = facts.memory_bytes / 8;
  const int64_t bytes = (room > 0 ? std::min(wanted, room) : wanted) / 4096 * 4096;
  const auto memory = device::allocate(device::Space::device, "ceiling", 2 * bytes + 8192);
  std::byte* from = memory.get() + -reinterpret_cast<std::uintptr_t>(memory.get()) % 4096;
  std::byte* to = from + bytes;
  scramble(from, bytes);
  scramble(to, bytes);
  Ceilings rates;
  rates.copy = best_rate(copy_methods(to, from, bytes), 2 * static_cast<double>(bytes));
  if (!device::is_gpu()) return rates;
  const int64_t sent = std::min<int64_t>(bytes, 256 << 20);
  const auto pinned = device::allocate(device::Space::pinned, "ceiling", sent);
  rates.to_host = best_rate({copy_to_host(pinned.get(), from, sent)}, static_cast<double>(sent));
  rates.to_device = best_rate({copy_to_device(to, pinned.get(), sent)}, static_cast<double>(sent));
  return rates;
}

}  // namespace

Ceilings measure_ceilings(const Device& facts) {
  try {
    return copy_rates(facts);
  } catch (const Skip& cause) {
    throw MachineError(fmt::format("the copy ceiling could not be measured: {}", cause.what()));
  }
}

}  // namespace minimove::driver
