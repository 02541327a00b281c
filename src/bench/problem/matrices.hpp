// The generated matrices, and a file's matrix repeated along the diagonal.
#pragma once

#include "bench/problem/values.hpp"
#include "common/matrix/csr.hpp"
#include "common/matrix/sizes.hpp"

namespace minimove::driver {

RowMaker generator_of(const MatrixSpec& spec, int64_t seed);

Csr generate_matrix(const MatrixSpec& spec, int64_t seed);

/// Some rows of that many copies of `block`. Those of a single copy have its values.
Csr rows_of_copies(const Csr& block, int64_t copies, const RowRange& range);

/// Copies that make about `spec.entries` entries, without values: equal values in each would let a kernel
/// read one copy for all.
Csr repeated_pattern(const MatrixSpec& spec, Csr block);

}  // namespace minimove::driver
