// The sizes of a finite-element mesh's matrix.
#pragma once

#include "common/model/matrix.hpp"

namespace minimove::driver {

inline constexpr int64_t most_unknowns = 6;

/// Without making the mesh. nnz is its mean over seeds. The rows are past INT32_MAX if `entries` is too many.
MatrixShape mesh_shape(const MatrixSpec& spec);

inline int64_t nodes_for(int64_t rows, int64_t unknowns) { return (rows + unknowns - 1) / unknowns; }

/// The largest side of a square or a cube that holds at most `count`, which is under 2^62.
int64_t whole_root(int64_t count, int dimensions);

}  // namespace minimove::driver
