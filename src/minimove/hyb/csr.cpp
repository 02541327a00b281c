#include "minimove/hyb/csr.hpp"

#include "minimove/core/launch.hpp"
#include "minimove/core/reductions.hpp"

namespace minimove::detail {
namespace {

template <class Signed>
KOKKOS_INLINE_FUNCTION int64_t load_integer(const Integers& array, int64_t i) {
  return array.is_signed
             ? static_cast<const Signed*>(array.data)[i]
             : static_cast<int64_t>(static_cast<const std::make_unsigned_t<Signed>*>(array.data)[i]);
}

/// An unsigned value past 63 bits comes out negative, and so is refused too.
KOKKOS_INLINE_FUNCTION int64_t integer_at(const Integers& array, int64_t i) {
  switch (array.bytes) {
    case 8: return load_integer<int64_t>(array, i);
    case 4: return load_integer<int32_t>(array, i);
    case 2: return load_integer<std::int16_t>(array, i);
    default: return load_integer<std::int8_t>(array, i);
  }
}

/// Elements [first, first + count) as type To.
template <class To>
Vector<To> read_as(const Exec& exec, const Integers& array, int64_t first, int64_t count) {
  if (array.bytes == sizeof(To))
    return Vector<To>(static_cast<To*>(const_cast<void*>(array.data)) + first, count);
  auto converted = allocate<To>("minimove::csr::converted_indices", count, exec);
  for_each(
      exec, "minimove::csr::convert_indices", count,
      KOKKOS_LAMBDA(int64_t i) { converted(i) = static_cast<To>(integer_at(array, first + i)); });
  return converted;
}

/// One element, as the caller wrote it.
std::string text_at(const Exec& exec, const Integers& array, int64_t i) {
  const int64_t value = fetch(exec, read_as<int64_t>(exec, array, i, 1), 0);
  return array.is_signed ? std::to_string(value) : std::to_string(static_cast<uint64_t>(value));
}

}  // namespace

void check_descriptor(const char* routine, const Descriptor& descriptor) {
  if (descriptor.type != MatrixType::general) {
    throw NotImplemented(routine, "matrix type ", static_cast<int>(descriptor.type), " is not general");
  }
  if (descriptor.storage != Storage::sorted) throw RequiresSortedStorage(routine, "the storage is unsorted");
  require_base(routine, descriptor.base);
}

void check_shape(const char* routine, int64_t rows, int64_t cols, const Descriptor& descriptor,
                 const Integers& row_ptr) {
  if (rows < 0 || cols < 0 || rows > INT32_MAX || cols > INT32_MAX) {
    throw InvalidSize(routine, "the matrix is ", rows, " x ", cols, "; each must be from 0 to ", INT32_MAX);
  }
  check_descriptor(routine, descriptor);
  require_no_more(routine, "row_ptr", row_ptr.extent, rows + 1);
}

RowStarts read_row_pointers(const char* routine, const Exec& exec, int64_t rows, int base,
                            const Integers& row_ptr) {
  require_storage(routine, "row_ptr", row_ptr.data, row_ptr.extent, rows + 1);
  const Vector<int64_t> starts = read_as<int64_t>(exec, row_ptr, 0, rows + 1);
  if (fetch(exec, starts, 0) != base) {
    throw InvalidValue(routine, "row_ptr starts at ", text_at(exec, row_ptr, 0), ", not at the base ", base);
  }
  const int64_t longest = reduce<Reduction::largest>(
      exec, "minimove::csr::longest_row", rows, KOKKOS_LAMBDA(int64_t row)->int64_t {
        // A row that falls, or is longer than an index can count, wins and carries its number.
        const uint64_t length = static_cast<uint64_t>(starts(row + 1)) - static_cast<uint64_t>(starts(row));
        return length > INT32_MAX ? INT64_MAX - row : static_cast<int64_t>(length);
      });
  if (longest > INT32_MAX) {
    const int64_t row = INT64_MAX - longest;
    throw InvalidValue(routine, "row ", row, " runs from ", text_at(exec, row_ptr, row), " to ",
                       text_at(exec, row_ptr, row + 1));
  }
  return {starts, fetch(exec, starts, rows) - base, longest};
}

Vector<int32_t> read_columns(const char* routine, const Exec& exec, int64_t nnz, int64_t cols, int base,
                             const Integers& col_ind) {
  require_storage(routine, "col_ind", col_ind.data, col_ind.extent, nnz);
  require_no_more(routine, "col_ind", col_ind.extent, nnz);
  const int64_t from_the_end = reduce<Reduction::largest>(
      exec, "minimove::csr::check_columns", nnz, KOKKOS_LAMBDA(int64_t e)->int64_t {
        const int64_t column = integer_at(col_ind, e);
        return column < base || column - base >= cols ? nnz - e : 0;
      });
  const int64_t first = nnz - from_the_end;
  if (first < nnz) {
    throw InvalidValue(routine, "entry ", first, " has column ", text_at(exec, col_ind, first),
                       ", outside the ", cols, " columns from base ", base);
  }
  return read_as<int32_t>(exec, col_ind, 0, nnz);
}

Vector<int32_t> rows_of_entries(const Exec& exec, const RowStarts& row_ptr, int base) {
  auto rows = allocate<int32_t>("minimove::csr::rows", row_ptr.nnz, exec);
  const Span<const int64_t> starts = row_ptr.starts;
  const auto last = static_cast<int64_t>(starts.extent(0)) - 1;
  for_each(
      exec, "minimove::csr::rows", row_ptr.nnz, KOKKOS_LAMBDA(int64_t e) {
        rows(e) = static_cast<int32_t>(base + partition_point<int64_t>(0, last, [&](int64_t row) {
                                         return starts(row + 1) - base <= e;
                                       }));
      });
  return rows;
}

}  // namespace minimove::detail
