#include "common/matrix/formats.hpp"

#include "common/support/matrix_names.hpp"

namespace minimove::driver {

void check_sizes(const Location& where, int64_t rows, int64_t cols, int64_t nnz) {
  if (std::min({rows, cols, nnz}) < 0)
    throw InputError(where, fmt::format("a size is negative: {} x {} with {} entries", rows, cols, nnz));
  if (std::max(rows, cols) > INT32_MAX) {
    throw InputError(where, fmt::format("the matrix is {} x {}, past the limit of {} rows or columns", rows,
                                        cols, INT32_MAX));
  }
}

Buffer<int32_t> rows_of_entries(const Location& where, const Buffer<int64_t>& pointers, int64_t nnz,
                                int64_t base) {
  const int64_t rows = pointers.size() - 1;
  if (pointers[0] != base || pointers[rows] != nnz + base ||
      !std::is_sorted(pointers.begin(), pointers.end())) {
    throw InputError(where, fmt::format("the row pointers do not rise from {} to {}, as the sizes promise",
                                        base, nnz + base));
  }
  Buffer<int32_t> of_entry(nnz);
  for (int32_t row = 0; row < rows; ++row)
    std::fill_n(of_entry.data() + (pointers[row] - base), pointers[row + 1] - pointers[row], row);
  return of_entry;
}

Buffer<int32_t> columns_of_entries(const Location& where, const Buffer<int64_t>& indices, int64_t cols,
                                   int64_t base, const char* what) {
  Buffer<int32_t> of_entry(indices.size());
  for (int64_t e = 0; e < indices.size(); ++e) {
    if (indices[e] < base || indices[e] >= cols + base) {
      throw InputError(where, fmt::format("entry {} has {} {}, outside {} to {}", e, what, indices[e], base,
                                          cols + base - 1));
    }
    of_entry[e] = static_cast<int32_t>(indices[e] - base);
  }
  return of_entry;
}

Entries read_entries(const std::string& path) {
  if (is_pipe(path)) {
    throw InputError(
        Location(path),
        "is a pipe or a device, but a matrix or vector is read more than once; save it as a file");
  }
  if (ending_of(path) == ".npz") return read_npz(path);
  InputFile file(path, Unpacker::Archives::opened);
  const std::string ending = ending_of(file.name());
  if (ending == ".csr" || file.starts_with(binary_csr_start)) return read_binary_csr(file);
  if (ending == ".rocsparseio" || file.starts_with(rocsparseio_start)) return read_rocsparseio(file);
  if (ending == ".smtx" || ending == ".bsmtx") return read_smtx(file, ending == ".bsmtx");
  return read_matrix_market(file);
}

}  // namespace minimove::driver
