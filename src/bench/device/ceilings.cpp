#include "bench/device/ceilings.hpp"

#include "bench/device/region.hpp"
#include "bench/device/timer.hpp"
#include "bench/device/traffic.hpp"
#include "common/model/statistics.hpp"

namespace minimove::driver {
namespace {

const SampleCounts long_calls{4, 1, 1};
const SampleCounts short_calls{5, 4, 4};  // Batched, to hide the fences.

/// Of the fastest sample, since noise only ever slows one.
double best_rate(const std::vector<Call>& methods, double bytes,
                 const SampleCounts& counts = device::is_gpu() ? short_calls : long_calls) {
  double best = 0;
  for (const Call& method : methods) {
    const Samples samples = take_samples(counts, [&](int64_t calls) { return time_calls(method, calls); });
    best = std::max(best, 1e-9 * bytes / statistics_of(samples.seconds).min);
  }
  return best;
}

Ceilings measured_rates(const Device& facts) {
  const int64_t wanted = std::max<int64_t>(4 * facts.cache_bytes, device::is_gpu() ? 1 << 30 : 128 << 20);
  const int64_t room = facts.memory_bytes / 8;
  const int64_t bytes = (room > 0 ? std::min(wanted, room) : wanted) / stream_granule * stream_granule;
  const auto memory = device::allocate(device::Space::device, "ceiling", 2 * bytes + 8192);
  std::byte* from = memory.get() + -reinterpret_cast<std::uintptr_t>(memory.get()) % 4096;
  std::byte* to = from + bytes;
  scramble(from, bytes);
  scramble(to, bytes);
  Ceilings rates;
  rates.copy = best_rate(copy_methods(to, from, bytes), 2 * static_cast<double>(bytes));
  rates.read = best_rate(read_methods(from, bytes), static_cast<double>(bytes));
  rates.update = best_rate(update_methods(to, bytes), 2 * static_cast<double>(bytes));
  if (!device::is_gpu()) return rates;
  const int64_t sent = std::min<int64_t>(bytes, 256 << 20);
  const auto pinned = device::allocate(device::Space::pinned, "ceiling", sent);
  rates.to_host = best_rate({copy_to_host(pinned.get(), from, sent)}, static_cast<double>(sent), long_calls);
  rates.to_device =
      best_rate({copy_to_device(to, pinned.get(), sent)}, static_cast<double>(sent), long_calls);
  return rates;
}

}  // namespace

Ceilings measure_ceilings(const Device& facts) {
  const ProfilerRegion region("ceiling");
  try {
    return measured_rates(facts);
  } catch (const Skip& cause) {
    throw MachineError(fmt::format("the ceiling could not be measured: {}", cause.what()));
  }
}

}  // namespace minimove::driver
