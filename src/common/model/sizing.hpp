#pragma once

#include "common/model/function.hpp"
#include "common/model/system.hpp"

namespace minimove::driver {

/// A case's work as far as it is known before its matrix is made.
Work expected_work(const Case& c);

/// The case with the least size whose working set reaches its memory_share and its cache_multiple on this
/// device, or whose entries reach its entries_per_rank on this many ranks. Throws Skip if no size does.
Case resolve_size(const Case& c, const Device& device, size_t ranks = 1);

}  // namespace minimove::driver
