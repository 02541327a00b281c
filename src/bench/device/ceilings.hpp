// The plain memory traffic that measuring needs: streams for the ceiling, and a cache flush. None of it is
// shared with the tuned tier, which a vendor may change.
#pragma once

#include "common/model/system.hpp"

namespace minimove::driver {

/// Throws MachineError.
Ceilings measure_ceilings(const Device& facts);

/// Fills device memory with bits that no hardware can compress.
void scramble(std::byte* memory, std::int64_t bytes);

/// Reads device memory through, so that the caches hold nothing else and nothing dirty. Blocks.
void read_through(std::byte* memory, std::int64_t bytes);

}  // namespace minimove::driver
