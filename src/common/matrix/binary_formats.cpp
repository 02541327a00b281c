// The two binary formats of ROCm.
#include "common/matrix/formats.hpp"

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

template <class T>
Buffer<T> read_exactly(InputFile& file, const char* what, int64_t count) {
  Buffer<T> array = read_up_to<T>(file, count);
  if (array.size() < count) {
    throw InputError(file.where(),
                     fmt::format("the file ends after {} of its {} {}", array.size(), count, what));
  }
  return array;
}

template <class To, class From>
Buffer<To> widened(const Buffer<From>& narrow) {
  Buffer<To> wide(narrow.size());
  std::copy(narrow.begin(), narrow.end(), wide.begin());
  return wide;
}

/// Takes real and imaginary parts that alternate.
Numbers split_parts(Buffer<double> parts) {
  Buffer<double> imaginary(parts.size() / 2);
  for (int64_t e = 0; e < imaginary.size(); ++e) {
    imaginary[e] = parts[2 * e + 1];
    parts[e] = parts[2 * e];
  }
  parts.resize(imaginary.size());
  return {std::move(parts), std::move(imaginary)};
}

enum class Element : int64_t { i32, i64, f32, f64, complex_f32, complex_f64, i8 };

/// `parts` is 2 for complex numbers.
template <class To, class Stored>
Buffer<To> read_array(InputFile& file, const char* what, int64_t count, int64_t parts = 1) {
  const Buffer<int64_t> head = read_exactly<int64_t>(file, "fields before an array", 2);
  const int64_t bytes = parts * static_cast<int64_t>(sizeof(Stored));
  if (head[0] != bytes || head[1] != count) {
    throw InputError(file.where(), fmt::format("it has {} {} of {} bytes, but its header promises {} of {}",
                                               head[1], what, head[0], count, bytes));
  }
  return widened<To>(read_exactly<Stored>(file, what, parts * count));
}

Buffer<int64_t> read_indices(InputFile& file, const char* what, int64_t count, Element type) {
  if (type == Element::i32) return read_array<int64_t, int32_t>(file, what, count);
  if (type == Element::i64) return read_array<int64_t, int64_t>(file, what, count);
  throw InputError(file.where(), fmt::format("its {} are not integers of 32 or 64 bits", what));
}

Numbers read_values(InputFile& file, int64_t count, Element type) {
  switch (type) {
    case Element::i8: return {read_array<double, int8_t>(file, "values", count)};
    case Element::i32: return {read_array<double, int32_t>(file, "values", count)};
    case Element::i64: return {read_array<double, int64_t>(file, "values", count)};
    case Element::f32: return {read_array<double, float>(file, "values", count)};
    case Element::f64: return {read_array<double, double>(file, "values", count)};
    case Element::complex_f32: return split_parts(read_array<double, float>(file, "values", count, 2));
    case Element::complex_f64: return split_parts(read_array<double, double>(file, "values", count, 2));
  }
  throw InputError(file.where(),
                   fmt::format("its values have the unknown type {}", static_cast<int64_t>(type)));
}

void require_compressed_matrix(const Location& where, int64_t object) {
  const Names objects{"a dense vector", "a dense matrix", "",
                      "a block matrix", "a COO matrix",   "a DIA matrix",
                      "an ELL matrix",  "a HYB matrix",   "an MCSR matrix"};
  if (object == 2) return;
  const bool known = object >= 0 && object < static_cast<int64_t>(objects.size());
  throw InputError(where, fmt::format("it holds {}, but only CSR and CSC are read",
                                      known ? objects[object] : "an unknown object"));
}

}  // namespace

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

// The file has 16 bytes of version and 512 of name. Then come 64-bit words: the kind of object; rows or
// columns first; the three sizes; the types of pointers, indices and values; and the base. Each of the three
// arrays follows two words of its own, the size of an element and their number.
Entries read_rocsparseio(InputFile& file) {
  const Location where = file.where();
  if (!file.starts_with(std::string(rocsparseio_start) + '1' + '\0'))
    throw InputError(where, "not a rocsparseio file of version 1: it must start with 'ROCSPARSEIO.1'");
  read_exactly<char>(file, "bytes of version and name", 16 + 512);
  require_compressed_matrix(where, read_exactly<int64_t>(file, "header fields", 1)[0]);
  const Buffer<int64_t> header = read_exactly<int64_t>(file, "header fields", 8);
  const int64_t by_columns = header[0], nnz = header[3], base = header[7];
  const auto value_type = static_cast<Element>(header[6]);
  if (((by_columns | base) & ~1) != 0)
    throw InputError(
        where, fmt::format("its direction is {} and its base {}, but each must be 0 or 1", by_columns, base));
  check_sizes(where, header[1], header[2], nnz);

  // A CSC matrix is read as the CSR of its transpose.
  const int64_t rows = header[1 + by_columns], cols = header[2 - by_columns];
  Entries entries{header[1], header[2],
                  value_type == Element::complex_f32 || value_type == Element::complex_f64};
  const Buffer<int64_t> pointers = read_indices(file, "pointers", rows + 1, static_cast<Element>(header[4]));
  entries.col = columns_of_entries(where, read_indices(file, "indices", nnz, static_cast<Element>(header[5])),
                                   cols, base);
  entries.row = rows_of_entries(where, pointers, nnz, base);
  if (by_columns != 0) std::swap(entries.row, entries.col);
  entries.values = read_values(file, nnz, value_type);
  // Other objects may follow, and a packed file's checksum follows those.
  while (!read_up_to<char>(file, 1 << 16).empty()) {
  }
  return entries;
}

}  // namespace minimove::driver
