// Whether a case fits, judged before it is made: a host kills the process that touches too much.
#pragma once

#include "driver/model/function.hpp"

namespace minimove::driver {

struct FreeMemory {
  double host;    ///< This rank's share.
  double device;  ///< What the runtime says is free.
  bool one_pool;  ///< Device arrays come out of the host's memory, as on a CPU or an APU.
};

/// Throws Skip.
void require_fit(const Work& work, DeviceMemory kind, const FreeMemory& free);

}  // namespace minimove::driver
