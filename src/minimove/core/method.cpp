#include "minimove/core/method.hpp"

#include "minimove/core/runtime.hpp"

namespace minimove {

Method::Method(Variant variant)
    : processor(on_gpu ? Processor::gpu : Processor::cpu),
      lanes(hardware_lanes),
      thresholds(),
      shapes(),
      variant_(variant) {
  if (variant == Variant::gpu32 || variant == Variant::gpu64) {
    processor = Processor::gpu;
    lanes = variant == Variant::gpu32 ? 32 : 64;
  }
  if constexpr (has_tuned) detail::take_table_row(*this);
}

TuningInfo tuning_in_use() {
  if constexpr (has_tuned) {
    return detail::table_info();
  } else {
    return {"none", false};
  }
}

namespace detail {

void require_method(const char* routine, const Method& method) {
  if (method.variant() < Variant::baseline || method.variant() > Variant::gpu64) {
    throw InvalidValue(routine, "unknown variant ", static_cast<int>(method.variant()));
  }
  const bool for_gpu = method.processor == Processor::gpu;
  if (on_gpu && !for_gpu) throw NotImplemented(routine, "a GPU cannot run the algorithms of a CPU");
  if (!method.tuned()) return;
  if (!has_tuned) {
    throw NotImplemented(routine, "this build for ", Exec::name(),
                         " has only the baseline tier, in plain Kokkos");
  }
  if (on_gpu && method.lanes != hardware_lanes) {
    throw NotImplemented(routine, "this GPU has ", hardware_lanes, " lanes, not ", method.lanes);
  }
  if (for_gpu && method.lanes != 32 && method.lanes != 64) {
    throw InvalidValue(routine, "a warp has 32 or 64 lanes, not ", method.lanes);
  }
  if (method.device && (method.device->multiprocessors < 1 || method.device->resident_lanes < 1)) {
    throw InvalidValue(routine, "a device cannot have ", method.device->multiprocessors,
                       " multiprocessors and ", method.device->resident_lanes, " resident lanes");
  }
}

const DeviceTraits& traits_of(const Method& method, const Exec& exec) {
  return method.device ? *method.device : device_traits(exec);
}

}  // namespace detail
}  // namespace minimove
