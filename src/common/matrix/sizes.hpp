// The sizes of a matrix, known without making it.
#pragma once

#include "common/model/matrix.hpp"

namespace minimove::driver {

/// Fills in a spec's defaults, and throws KeyError for a size that is missing or out of range.
void complete_matrix(MatrixSpec& spec);

/// The count that sets a matrix's size and the most that it can be, or a null field where no one count does.
struct MatrixKnob {
  using Field = int64_t MatrixSpec::*;
  Field field;
  int64_t most;
};
MatrixKnob matrix_knob(MatrixKind kind);

/// Without making the matrix. nnz is an upper bound, or the mean where the number of entries is itself drawn.
MatrixShape estimate_shape(const MatrixSpec& spec);

/// Whether the matrix, once made, could have these sizes. Reads no file.
bool is_possible_shape(const MatrixSpec& spec, const MatrixShape& shape);

/// The sizes of the nearest whole number of copies of `block`, and of at least one. Throws KeyError if they
/// have too many rows or columns.
MatrixShape repeated_shape(const MatrixSpec& spec, const MatrixShape& block);

/// The widest ELL part that a matrix may be given.
inline int64_t width_limit(int64_t rows, int64_t nnz) { return nnz == 0 ? 1 : 2 * (nnz - 1) / rows + 1; }

/// Without making the mesh. nnz is its mean over seeds. The rows are past INT32_MAX if `entries` is too many.
MatrixShape mesh_shape(const MatrixSpec& spec);

inline int64_t nodes_for(int64_t rows, int64_t unknowns) { return (rows + unknowns - 1) / unknowns; }

/// The largest side of a square or a cube that holds at most `count`, which is under 2^62.
int64_t whole_root(int64_t count, int dimensions);

}  // namespace minimove::driver
