// What the readers of compressed-row files share. Every fault is an InputError.
#pragma once

#include "common/matrix/entries.hpp"
#include "common/support/input_file.hpp"

namespace minimove::driver {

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

/// Refuses a negative size, and more rows or columns than the limit.
void check_sizes(const Location& where, int64_t rows, int64_t cols, int64_t nnz);

/// The row of each of `nnz` entries, from pointers that start at `base`.
Buffer<int32_t> rows_of_entries(const Location& where, const Buffer<int64_t>& pointers, int64_t nnz,
                                int64_t base);

/// Indices that start at `base`, as indices from 0 to `cols` - 1.
Buffer<int32_t> columns_of_entries(const Location& where, const Buffer<int64_t>& indices, int64_t cols,
                                   int64_t base);

/// Takes real and imaginary parts that alternate.
Numbers split_parts(Buffer<double> parts);

template <class To, class From>
Buffer<To> widened(const Buffer<From>& narrow) {
  Buffer<To> wide(narrow.size());
  std::copy(narrow.begin(), narrow.end(), wide.begin());
  return wide;
}

}  // namespace minimove::driver
