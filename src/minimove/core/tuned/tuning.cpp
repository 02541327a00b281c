#include "minimove/core/tuned/tuning.hpp"

namespace minimove::detail {

Thresholds table_thresholds(Processor processor) {
  return processor == Processor::gpu ? gpu_thresholds : cpu_thresholds;
}

TuningInfo table_info() { return on_gpu ? gpu_tuning(hardware_lanes).info : TuningInfo{"CPU", true}; }

}  // namespace minimove::detail
