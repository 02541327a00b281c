#pragma once

#include <cstdint>

#include "common/support/text.hpp"

namespace minimove::driver {

/// Whether one name comes before another, where the numbers in them count by their values.
bool host_comes_before(const std::string& a, const std::string& b);

/// In Slurm's notation, as in "nid[017,097-128]". The hosts past the first `most` ranges are only counted.
std::string host_ranges(Names hosts, size_t most = SIZE_MAX);

}  // namespace minimove::driver
