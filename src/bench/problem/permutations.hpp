#pragma once

#include "bench/problem/values.hpp"
#include "common/functions/permutation.hpp"

namespace minimove::driver {

/// A permutation of [base, n + base), as i32 or i64. Each entry is computed on its own.
Fill permutation(Pattern pattern, Precision precision, int64_t n, int64_t base, int64_t seed);

}  // namespace minimove::driver
