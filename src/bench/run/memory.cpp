#include "bench/run/memory.hpp"

#include <algorithm>

#include "common/model/sizing.hpp"

namespace minimove::driver {

Work memory_together(const std::vector<Case>& variants) {
  Work all;
  double held = 0;
  for (const Case& c : variants) {
    const Work work = expected_work(c);
    all.device_bytes = std::max(all.device_bytes, work.device_bytes);
    all.host_bytes = std::max(all.host_bytes, work.host_bytes);
    held += work.variant_bytes;
  }
  // device_bytes has room for one more: the candidate that is tried while a peer's best so far is held.
  all.device_bytes += held;
  return all;
}

void require_fit(const Work& work, DeviceMemory kind, const FreeMemory& free) {
  const auto require = [](const char* memory, double needed, double there) {
    if (needed > there)
      throw OutOfMemory(fmt::format("does not fit in memory: needs about {} of {} memory, and {} is free",
                                    bytes_text(needed), memory, bytes_text(there)));
  };
  require("host", work.host_bytes + (free.one_pool ? work.device_bytes : 0), free.host);
  const bool managed = kind == DeviceMemory::managed;
  require(managed ? "managed" : "device", work.device_bytes, managed ? free.device / 2 : free.device);
}

}  // namespace minimove::driver
