// Whether a case fits, judged before it is made: a host kills the process that touches too much.
#pragma once

#include "common/model/function.hpp"

namespace minimove::driver {

struct FreeMemory {
  double host;    ///< This rank's share.
  double device;  ///< What the runtime says is free.
  bool one_pool;  ///< Device arrays come out of the host's memory, as on a CPU or an APU.
};

/// The memory that the variants of one problem take when all are held ready at once.
Work memory_together(const std::vector<Case>& variants);

/// Throws OutOfMemory.
void require_fit(const Work& work, DeviceMemory kind, const FreeMemory& free);

}  // namespace minimove::driver
