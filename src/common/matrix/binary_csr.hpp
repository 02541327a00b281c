#pragma once

#include "common/matrix/entries.hpp"
#include "common/support/input_file.hpp"

namespace minimove::driver {

inline constexpr std::string_view binary_csr_start = "#rocALUTION binary csr file\n";

/// rocALUTION's .csr: a line of text, then int32 version, rows, columns and nnz, the row pointers, the
/// columns, and real or complex doubles. Throws InputError.
Entries read_binary_csr(InputFile& file);

}  // namespace minimove::driver
