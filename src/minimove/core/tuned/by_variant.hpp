// For the kernels that take a Variant and not a Method.
#pragma once

#include "minimove/core/tuned/blocks.hpp"

namespace minimove::detail {

inline bool takes_cpu_path(Variant variant) { return !on_gpu && variant == Variant::tuned; }
inline void require_variant(const char* routine, Variant variant) { require_method(routine, variant); }

}  // namespace minimove::detail
