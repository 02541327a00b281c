// The generated matrices.
#pragma once

#include "bench/problem/values.hpp"
#include "common/matrix/csr.hpp"
#include "common/matrix/sizes.hpp"

namespace minimove::driver {

RowMaker generator_of(const MatrixSpec& spec, int64_t seed);

Csr generate_matrix(const MatrixSpec& spec, int64_t seed);

}  // namespace minimove::driver
