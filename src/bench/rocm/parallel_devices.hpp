// rocblas-bench's --parallel_devices. Kokkos gives a process one device, so each device gets a process.
#pragma once

#include <functional>

namespace minimove::driver {

/// One of the processes.
struct DeviceSeat {
  int device = 0, devices = 1;
  /// The first call waits until every other process has called it or ended.
  std::function<void()> meet = [] {};
};

/// Calls `work` in `devices` new processes at once, and prints their standard outputs in order. Each of them
/// returns what `work` does, and must then end. The caller's own process returns the worst of their statuses.
/// Kokkos must not have started. Throws std::system_error.
int on_each_device(int devices, const std::function<int(const DeviceSeat&)>& work);

}  // namespace minimove::driver
