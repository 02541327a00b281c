// Checks of the matrix and vector files that a case names, made before anything runs.
#pragma once

#include "driver/model/function.hpp"
#include "driver/problem/entries.hpp"

namespace minimove::driver {

/// Reads the whole matrix file, and notes its shape in the case.
void check_matrix_file(Case& c);

/// Reads the vector file under `key`. It must suit the case's precision, and have `length` elements if that
/// is set.
Numbers read_vector_file(const Case& c, const char* key, const std::string& file, int64_t length);

/// Reads the case's `p`, which must be a permutation in the case's base.
Numbers read_permutation_file(const Case& c, int64_t length);

}  // namespace minimove::driver
