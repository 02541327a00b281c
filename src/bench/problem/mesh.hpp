// The matrix of a finite-element mesh: a dense block for each node, and two for each edge.
#pragma once

#include "bench/problem/values.hpp"
#include "common/matrix/csr.hpp"
#include "common/matrix/mesh_sizes.hpp"

namespace minimove::driver {

/// Where the unknowns do not divide the rows, the last node has fewer. It holds the numbering of all nodes.
RowMaker mesh_generator(const MatrixSpec& spec, int64_t seed);

}  // namespace minimove::driver
