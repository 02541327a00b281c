#pragma once

#include "common/matrix/entries.hpp"
#include "common/support/input_file.hpp"

namespace minimove::driver {

/// Throws InputError with the line and the cause.
Entries read_matrix_market(InputFile& file);

/// The line that holds an element of a vector, by reading the file again.
Location locate_vector_element(const std::string& path, int64_t index);

}  // namespace minimove::driver
