// A file's matrix, repeated along the diagonal to about `entries` entries.
#pragma once

#include "driver/problem/csr.hpp"

namespace minimove::driver {

/// The sizes of the nearest whole number of copies of `block`, and of at least one. Throws KeyError if they
/// have too many rows or columns.
MatrixShape repeated_shape(const MatrixSpec& spec, const MatrixShape& block);

/// Some rows of that many copies of `block`. They have its values if it has any, and then there is one copy.
Csr rows_of_copies(const Csr& block, int64_t copies, const RowRange& range);

/// Those copies, without values: equal values in each would let a kernel read one copy for all.
Csr repeated_pattern(const MatrixSpec& spec, Csr block);

}  // namespace minimove::driver
