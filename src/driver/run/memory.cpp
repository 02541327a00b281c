#include "driver/run/memory.hpp"

namespace minimove::driver {

void require_fit(const Work& work, DeviceMemory kind, const FreeMemory& free) {
  const auto require = [](const char* memory, double needed, double there) {
    if (needed > there)
      throw Skip(fmt::format("does not fit in memory: needs about {} of {} memory, and {} is free",
                             bytes_text(needed), memory, bytes_text(there)));
  };
  require("host", work.host_bytes + (free.one_pool ? work.device_bytes : 0), free.host);
  const bool managed = kind == DeviceMemory::managed;
  require(managed ? "managed" : "device", work.device_bytes, managed ? free.device / 2 : free.device);
}

}  // namespace minimove::driver
