// The reader of each format of matrix file, and the checks that they share. Every fault is an InputError.
#pragma once

#include "common/matrix/entries.hpp"
#include "common/support/input_file.hpp"

namespace minimove::driver {

Entries read_matrix_market(InputFile& file);

/// rocALUTION's .csr: a line of text, then int32 version, rows, columns and nnz, the row pointers, the
/// columns, and real or complex doubles.
Entries read_binary_csr(InputFile& file);
inline constexpr std::string_view binary_csr_start = "#rocALUTION binary csr file\n";

/// rocSPARSE's own binary format, version 1, whose first object must be a CSR or CSC matrix.
Entries read_rocsparseio(InputFile& file);
inline constexpr std::string_view rocsparseio_start = "ROCSPARSEIO.";

/// The pattern of a pruned neural network's layer, as text: rows, columns and entries, the row pointers, and
/// the columns from 0. With `blocks` it is a .bsmtx file: a block's rows and columns follow the sizes, and
/// the pointers and columns count blocks.
Entries read_smtx(InputFile& file, bool blocks);

/// What SciPy's save_npz writes of a CSR, CSC or COO matrix.
Entries read_npz(const std::string& path);

/// Refuses a negative size, and more rows or columns than the limit.
void check_sizes(const Location& where, int64_t rows, int64_t cols, int64_t nnz);

/// The row of each of `nnz` entries, from pointers that start at `base`.
Buffer<int32_t> rows_of_entries(const Location& where, const Buffer<int64_t>& pointers, int64_t nnz,
                                int64_t base);

/// Indices that start at `base`, as indices from 0 to `cols` - 1.
Buffer<int32_t> columns_of_entries(const Location& where, const Buffer<int64_t>& indices, int64_t cols,
                                   int64_t base, const char* what = "column");

}  // namespace minimove::driver
