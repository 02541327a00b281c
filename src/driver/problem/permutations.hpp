#pragma once

#include "driver/problem/values.hpp"

namespace minimove::driver {

enum class Pattern { random, near_identity, identity, reverse, rotate, block, bit_reverse };

/// A permutation of [base, n + base), as i32 or i64. Each entry is computed on its own.
Fill permutation(Pattern pattern, Precision precision, int64_t n, int64_t base, int64_t seed);

}  // namespace minimove::driver
