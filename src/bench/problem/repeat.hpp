// A file's matrix, repeated along the diagonal to about `entries` entries.
#pragma once

#include "common/matrix/csr.hpp"
#include "common/matrix/sizes.hpp"

namespace minimove::driver {

/// Some rows of that many copies of `block`. They have its values if it has any, and then there is one copy.
Csr rows_of_copies(const Csr& block, int64_t copies, const RowRange& range);

/// Those copies, without values: equal values in each would let a kernel read one copy for all.
Csr repeated_pattern(const MatrixSpec& spec, Csr block);

}  // namespace minimove::driver
