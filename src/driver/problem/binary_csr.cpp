#include "driver/problem/binary_csr.hpp"

#include "driver/support/text.hpp"

namespace minimove::driver {
namespace {

/// Up to `count` elements. It grows as they arrive, so a false header cannot make it allocate.
template <class T>
Buffer<T> read_up_to(InputFile& file, int64_t count) {
  Buffer<T> array;
  for (int64_t have = 0; have < count;) {
    const int64_t wanted = std::min(count - have, have + 65536);
    array.resize(have + wanted);
    const auto bytes = static_cast<int64_t>(file.read(array.data() + have, wanted * sizeof(T)));
    have += bytes / static_cast<int64_t>(sizeof(T));
    if (have == array.size()) continue;
    array.resize(have);
    break;
  }
  return array;
}

Buffer<int32_t> read_integers(InputFile& file, const Location& where, const char* what, int64_t count) {
  Buffer<int32_t> array = read_up_to<int32_t>(file, count);
  if (array.size() < count)
    throw InputError(where, fmt::format("the file ends after {} of its {} {}", array.size(), count, what));
  return array;
}

}  // namespace

Entries read_binary_csr(InputFile& file) {
  const Location where = file.where();
  const std::string_view magic = "#rocALUTION binary csr file\n";
  const Buffer<char> first = read_up_to<char>(file, static_cast<int64_t>(magic.size()));
  if (std::string_view(first.data(), first.size()) != magic) {
    throw InputError(Location(*where.file, 1), "not a .csr file: it must start with " + quote(trim(magic)));
  }
  const Buffer<int32_t> header = read_integers(file, where, "header fields", 4);
  Entries entries{header[1], header[2]};
  const int64_t nnz = header[3];
  if (std::min({entries.rows, entries.cols, nnz}) < 0) {
    throw InputError(
        where, fmt::format("a size is negative: {} x {} with {} entries", entries.rows, entries.cols, nnz));
  }
  const Buffer<int32_t> row_ptr = read_integers(file, where, "row pointers", entries.rows + 1);
  if (row_ptr[0] != 0 || row_ptr[entries.rows] != nnz || !std::is_sorted(row_ptr.begin(), row_ptr.end())) {
    throw InputError(where, fmt::format("the row pointers do not rise from 0 to the {} entries", nnz));
  }
  entries.col = read_integers(file, where, "column indices", nnz);
  for (int64_t e = 0; e < nnz; ++e) {
    if (entries.col[e] >= 0 && entries.col[e] < entries.cols) continue;
    throw InputError(
        where, fmt::format("entry {} has column {}, outside 0 to {}", e, entries.col[e], entries.cols - 1));
  }

  // The format does not say whether the values are complex; their number does.
  Buffer<double>& re = entries.values.re = read_up_to<double>(file, 2 * nnz + 1);
  if (re.size() != nnz && re.size() != 2 * nnz) {
    throw InputError(
        where, fmt::format("the file holds neither one nor two doubles for each of its {} entries", nnz));
  }
  entries.complex = re.size() > nnz;
  if (entries.complex) {
    entries.values.im.resize(nnz);
    for (int64_t e = 0; e < nnz; ++e) {
      entries.values.im[e] = re[2 * e + 1];
      re[e] = re[2 * e];
    }
    re.resize(nnz);
  }
  entries.row.resize(nnz);
  for (int32_t row = 0; row < entries.rows; ++row) {
    std::fill(entries.row.data() + row_ptr[row], entries.row.data() + row_ptr[row + 1], row);
  }
  return entries;
}

}  // namespace minimove::driver
