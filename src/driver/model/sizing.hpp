#pragma once

#include "driver/model/result.hpp"

namespace minimove::driver {

/// A case's work as far as it is known before its matrix is made.
Work expected_work(const Case& c);

/// The case with the least size whose working set reaches its memory_share and its cache_multiple on this
/// machine. Throws Skip if no size does.
Case resolve_size(const Case& c, const Machine& machine);

}  // namespace minimove::driver
