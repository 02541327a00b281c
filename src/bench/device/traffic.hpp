// The plain memory traffic that measuring needs: streams for the ceiling, and a cache flush. None of it is
// shared with the tuned tier, which a vendor may change.
#pragma once

#include "bench/device/device.hpp"

namespace minimove::driver {

/// What the sizes of the streams below must be a multiple of.
inline constexpr std::int64_t stream_granule = 64 << 10;

// Each way that this back end has to stream through `bytes` of device memory. The fastest is the ceiling.
std::vector<Call> copy_methods(std::byte* to, const std::byte* from, std::int64_t bytes);
std::vector<Call> read_methods(std::byte* memory, std::int64_t bytes);
std::vector<Call> update_methods(std::byte* memory, std::int64_t bytes);

// Kokkos's own copies across the link, asynchronous.
Call copy_to_device(std::byte* to, const std::byte* pinned, std::int64_t bytes);
Call copy_to_host(std::byte* pinned, const std::byte* from, std::int64_t bytes);

/// Fills device memory with bits that no hardware can compress.
void scramble(std::byte* memory, std::int64_t bytes);

/// Reads device memory through, so that the caches hold nothing else and nothing dirty. Blocks.
void read_through(std::byte* memory, std::int64_t bytes);

}  // namespace minimove::driver
