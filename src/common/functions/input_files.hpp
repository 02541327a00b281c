// Checks of the matrix and vector files that a case names, made before anything runs.
#pragma once

#include "common/matrix/entries.hpp"
#include "common/model/function.hpp"

namespace minimove::driver {

/// Reads the whole file. One that is repeated gives the exact shape of all its copies. Any other must suit
/// the case's precision, and its nnz counts duplicates.
MatrixShape check_matrix_file(const Case& c, const MatrixSpec& matrix);

/// Reads the vector file under `key`. It must suit the case's precision, and have `length` elements if that
/// is set.
Numbers read_vector_file(const Case& c, const char* key, const std::string& file, int64_t length);

}  // namespace minimove::driver
