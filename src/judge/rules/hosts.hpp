// Which hosts and devices took part in a run, whatever their rates.
#pragma once

#include "common/model/run.hpp"
#include "judge/rules/summary_types.hpp"

namespace minimove::driver {

std::vector<size_t> ranks_sharing_a_device(const Run& run);
std::vector<size_t> ranks_far_from_their_gpu(const Run& run);

/// The expected hosts that have no rank.
Names missing_hosts_of(const Run& run);

/// Those with fewer devices than this or, if it is 0, than other hosts of their kind. A GPU that ranks share
/// counts once.
std::vector<ShortHost> short_hosts_of(const Run& run, size_t devices_per_host);

}  // namespace minimove::driver
