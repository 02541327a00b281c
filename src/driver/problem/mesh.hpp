// The matrix of a finite-element mesh: a dense block for each node, and two for each edge.
#pragma once

#include "driver/problem/csr.hpp"

namespace minimove::driver {

inline constexpr int64_t most_unknowns = 6;

/// Without making the mesh. nnz is its mean over seeds. The rows are past INT32_MAX if `entries` is too many.
MatrixShape mesh_shape(const MatrixSpec& spec);

/// Where the unknowns do not divide the rows, the last node has fewer. It holds the numbering of all nodes.
RowMaker mesh_generator(const MatrixSpec& spec, int64_t seed);

}  // namespace minimove::driver
