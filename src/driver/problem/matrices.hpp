// The generated matrices.
#pragma once

#include "driver/problem/csr.hpp"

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

RowMaker generator_of(const MatrixSpec& spec, int64_t seed);

Csr generate_matrix(const MatrixSpec& spec, int64_t seed);

}  // namespace minimove::driver
