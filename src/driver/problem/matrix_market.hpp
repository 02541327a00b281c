#pragma once

#include "driver/problem/entries.hpp"
#include "driver/support/input_file.hpp"

namespace minimove::driver {

/// Throws InputError with the line and the cause.
Entries read_matrix_market(InputFile& file);

/// The line that holds an element of a vector, by reading the file again.
Location locate_vector_element(const std::string& path, int64_t index);

/// Writes n elements as an n x 1 array that reads back without loss. Another vector at `path` is kept.
void write_matrix_market(const std::string& path, Precision precision, const std::byte* array, int64_t n);

}  // namespace minimove::driver
