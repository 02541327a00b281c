#include "common/matrix/binary_csr.hpp"

#include "common/matrix/compressed_rows.hpp"

namespace minimove::driver {

Entries read_binary_csr(InputFile& file) {
  const Location where = file.where();
  if (!file.starts_with(binary_csr_start)) {
    throw InputError(Location(*where.file, 1),
                     "not a .csr file: it must start with " + quote(trim(binary_csr_start)));
  }
  read_up_to<char>(file, static_cast<int64_t>(binary_csr_start.size()));
  const auto integers = [&](const char* what, int64_t count) {
    return widened<int64_t>(read_exactly<int32_t>(file, what, count));
  };
  const Buffer<int64_t> header = integers("header fields", 4);
  Entries entries{header[1], header[2]};
  const int64_t nnz = header[3];
  check_sizes(where, entries.rows, entries.cols, nnz);
  const Buffer<int64_t> row_ptr = integers("row pointers", entries.rows + 1);
  entries.col = columns_of_entries(where, integers("column indices", nnz), entries.cols, 0);
  entries.row = rows_of_entries(where, row_ptr, nnz, 0);

  // The format does not say whether the values are complex; their number does.
  Buffer<double> parts = read_up_to<double>(file, 2 * nnz + 1);
  if (parts.size() != nnz && parts.size() != 2 * nnz) {
    throw InputError(
        where, fmt::format("the file holds neither one nor two doubles for each of its {} entries", nnz));
  }
  entries.complex = parts.size() > nnz;
  entries.values = entries.complex ? split_parts(std::move(parts)) : Numbers{std::move(parts)};
  return entries;
}

}  // namespace minimove::driver
