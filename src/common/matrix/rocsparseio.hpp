#pragma once

#include "common/matrix/entries.hpp"
#include "common/support/input_file.hpp"

namespace minimove::driver {

inline constexpr std::string_view rocsparseio_start = "ROCSPARSEIO.";

/// rocSPARSE's own binary format, version 1, whose first object must be a CSR or CSC matrix. Throws
/// InputError.
Entries read_rocsparseio(InputFile& file);

}  // namespace minimove::driver
