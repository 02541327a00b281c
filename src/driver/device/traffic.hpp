// The plain memory traffic that measuring needs: copies for the ceiling, and a cache flush.
#pragma once

#include "driver/device/device.hpp"

namespace minimove::driver {

/// Each way that this back end has to copy `bytes` within device memory. The fastest is the ceiling.
std::vector<Call> copy_methods(std::byte* to, const std::byte* from, std::int64_t bytes);

/// The runtime's own copy, asynchronous.
Call runtime_copy(std::byte* to, const std::byte* from, std::int64_t bytes);

/// Fills device memory with bits that no hardware can compress.
void scramble(std::byte* memory, std::int64_t bytes);

/// Reads device memory through, so that the caches hold nothing else and nothing dirty. Blocks.
void read_through(std::byte* memory, std::int64_t bytes);

}  // namespace minimove::driver
