#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace minimove::driver {

using RangeWork = std::function<void(std::int64_t begin, std::int64_t end)>;

/// Gives each host thread one even share of [0, count). `work` must not throw.
void parallel_shares(std::int64_t count, const RangeWork& work);

/// Hands out pieces of `grain` as threads become free, for uneven work.
void parallel_pieces(std::int64_t count, std::int64_t grain, const RangeWork& work);

/// The CPUs of all of OpenMP's places, if it has any.
std::vector<int> openmp_place_cpus();

}  // namespace minimove::driver
