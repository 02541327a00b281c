#include "minimove/core/tuned/by_variant.hpp"
#include "minimove/hyb/matrix.hpp"

namespace minimove::detail {

void check_descriptor(const char* routine, const Descriptor& descriptor) {
  if (descriptor.type != MatrixType::general) {
    throw NotImplemented(routine, "matrix type ", static_cast<int>(descriptor.type), " is not general");
  }
  if (descriptor.storage != Storage::sorted) throw RequiresSortedStorage(routine, "the storage is unsorted");
  require_base(routine, descriptor.base);
}

namespace {

constexpr const char* conversion = "csr2hyb";

/// The longest row. Throws if the row pointers fall, or a row is longer than an index can count.
int64_t longest_row(const Exec& exec, int64_t rows, const Span<const int64_t>& row_ptr) {
  int64_t longest = 0;
  Kokkos::parallel_reduce(
      "minimove::csr2hyb::longest_row", Range(exec, 0, rows),
      KOKKOS_LAMBDA(int64_t row, int64_t & most) {
        // A bad row wins, and carries its number.
        const int64_t length = row_ptr(row + 1) - row_ptr(row);
        most = larger(most, length < 0 || length > INT32_MAX ? INT64_MAX - row : length);
      },
      Kokkos::Max<int64_t>(longest));
  if (longest > INT32_MAX) {
    const int64_t row = INT64_MAX - longest;
    throw InvalidValue(conversion, "row ", row, " runs from ", fetch(exec, row_ptr, row), " to ",
                       fetch(exec, row_ptr, row + 1));
  }
  return longest;
}

void check_columns(const Exec& exec, int64_t nnz, int64_t cols, int base,
                   const Span<const int32_t>& col_ind) {
  int64_t first = nnz;
  Kokkos::parallel_reduce(
      "minimove::csr2hyb::check_columns", Range(exec, 0, nnz),
      KOKKOS_LAMBDA(int64_t e, int64_t & lowest) {
        if (col_ind(e) < base || col_ind(e) - base >= cols) lowest = smaller(lowest, e);
      },
      Kokkos::Min<int64_t>(first));
  if (first < nnz) {
    throw InvalidValue(conversion, "entry ", first, " has column ", fetch(exec, col_ind, first),
                       ", outside the ", cols, " columns from base ", base);
  }
}

int64_t choose_width(int64_t rows, int64_t nnz, int64_t longest, Partition partition, int64_t user_width) {
  if (partition == Partition::automatic) return ceil_div(nnz, rows);
  const int64_t width = partition == Partition::user ? user_width : longest;
  const int64_t limit = ell_width_limit(rows, nnz);
  if (width < 0 || width > limit) {
    throw InvalidValue(conversion, "ELL width ", width, " (",
                       static_cast<double>(width) * static_cast<double>(rows), " slots for ", nnz,
                       " entries in ", rows, " rows) is outside 0 to ", limit);
  }
  return width;
}

/// For each row, where its COO entries start; the last element is their number.
Vector<int64_t> overflow_offsets(const Exec& exec, int64_t rows, int64_t width,
                                 const Span<const int64_t>& row_ptr) {
  auto offsets = allocate<int64_t>("minimove::csr2hyb::overflow", rows + 1, exec);
  for_each(
      exec, "minimove::csr2hyb::count_overflow", rows + 1, KOKKOS_LAMBDA(int64_t row) {
        offsets(row) = row < rows ? larger<int64_t>(0, row_ptr(row + 1) - row_ptr(row) - width) : 0;
      });
  exclusive_scan(exec, "minimove::csr2hyb::scan_overflow", offsets);
  return offsets;
}

template <class T>
struct HybWriter {
  CsrInput<T> csr;
  Span<const int64_t> overflow;
  Span<int32_t> ell_col, coo_row, coo_col;
  Span<T> ell_val, coo_val;
  int64_t rows, width;
  int base;

  KOKKOS_INLINE_FUNCTION void write_ell(int64_t row, int64_t slot) const {
    const int64_t entry = csr.row_ptr(row) + slot;
    const bool real = entry < csr.row_ptr(row + 1);
    ell_col(slot * rows + row) = real ? csr.col_ind(entry - base) : -1;
    ell_val(slot * rows + row) = real ? csr.val(entry - base) : T(0);
  }

  KOKKOS_INLINE_FUNCTION void write_coo(int64_t row, int64_t place) const {
    const int64_t entry = csr.row_ptr(row) - base + width + place - overflow(row);
    coo_row(place) = static_cast<int32_t>(row + base);
    coo_col(place) = csr.col_ind(entry);
    coo_val(place) = csr.val(entry);
  }
};

template <class T>
void write_by_rows(const Exec& exec, const HybWriter<T>& writer) {
  for_each(
      exec, "minimove::csr2hyb::rows", writer.rows, KOKKOS_LAMBDA(int64_t row) {
        for (int64_t slot = 0; slot < writer.width; ++slot) writer.write_ell(row, slot);
        for (int64_t e = writer.overflow(row); e < writer.overflow(row + 1); ++e) writer.write_coo(row, e);
      });
}

/// Work items of equal size, so that a long row is no cliff.
template <class T>
void write_by_entries(const Exec& exec, const HybWriter<T>& writer, int64_t coo_nnz) {
  // A GPU thread takes a sector's worth of one row; a CPU thread a few cache lines' worth of each slot.
  constexpr int64_t tile_rows = on_gpu ? 1 : 64;
  constexpr int64_t tile_slots = 8;
  constexpr int64_t run = on_gpu ? 1 : 1024;
  constexpr int64_t band = on_gpu ? 256 : 1;  // Neighbouring work items take neighbouring rows.
  const int64_t slot_tiles = ceil_div(writer.width, tile_slots);
  for_each(
      exec, "minimove::csr2hyb::ell", ceil_div(writer.rows, tile_rows * band) * band * slot_tiles,
      KOKKOS_LAMBDA(int64_t item) {
        const int64_t first_row = (item / band / slot_tiles * band + item % band) * tile_rows;
        const int64_t first_slot = item / band % slot_tiles * tile_slots;
        for (int64_t slot = first_slot; slot < smaller(writer.width, first_slot + tile_slots); ++slot) {
          for (int64_t row = first_row; row < smaller(writer.rows, first_row + tile_rows); ++row) {
            writer.write_ell(row, slot);
          }
        }
      });
  for_each(
      exec, "minimove::csr2hyb::coo", ceil_div(coo_nnz, run), KOKKOS_LAMBDA(int64_t item) {
        int64_t row = partition_point<int64_t>(
            0, writer.rows, [&](int64_t r) { return writer.overflow(r + 1) <= item * run; });
        for (int64_t e = item * run; e < smaller(coo_nnz, (item + 1) * run); ++e) {
          while (writer.overflow(row + 1) <= e) ++row;
          writer.write_coo(row, e);
        }
      });
}

}  // namespace

template <class T>
HybMatrix<T> to_hyb(const Exec& exec, int64_t rows, int64_t cols, const Descriptor& descriptor,
                    const CsrInput<T>& csr, Partition partition, int64_t user_width, Variant variant) {
  if (rows < 0 || cols < 0 || rows > INT32_MAX || cols > INT32_MAX) {
    throw InvalidSize(conversion, "the matrix is ", rows, " x ", cols, "; each must be from 0 to ",
                      INT32_MAX);
  }
  check_descriptor(conversion, descriptor);
  if (partition != Partition::automatic && partition != Partition::user && partition != Partition::max) {
    throw InvalidValue(conversion, "unknown partition ", static_cast<int>(partition));
  }
  require_variant(conversion, variant);
  HybMatrix<T> hyb;
  hyb.rows = rows;
  hyb.cols = cols;
  hyb.descriptor = descriptor;
  if (rows == 0 || cols == 0) return hyb;

  const Region region("minimove::csr2hyb");
  const int base = descriptor.base;
  require_storage(conversion, "row_ptr", csr.row_ptr, rows + 1);
  if (const int64_t first = fetch(exec, csr.row_ptr, 0); first != base) {
    throw InvalidValue(conversion, "row_ptr starts at ", first, ", not at the base ", base);
  }
  const int64_t longest = longest_row(exec, rows, csr.row_ptr);
  hyb.nnz = fetch(exec, csr.row_ptr, rows) - base;
  require_storage(conversion, "val", csr.val, hyb.nnz);
  require_storage(conversion, "col_ind", csr.col_ind, hyb.nnz);
  hyb.ell_width = choose_width(rows, hyb.nnz, longest, partition, user_width);
  check_columns(exec, hyb.nnz, cols, base, csr.col_ind);

  const Vector<int64_t> overflow = overflow_offsets(exec, rows, hyb.ell_width, csr.row_ptr);
  hyb.coo_nnz = fetch(exec, overflow, rows);
  try {
    hyb.ell_col = allocate<int32_t>("minimove::hyb::ell_col", hyb.ell_nnz(), exec);
    hyb.ell_val = allocate<T>("minimove::hyb::ell_val", hyb.ell_nnz(), exec);
    hyb.coo_row = allocate<int32_t>("minimove::hyb::coo_row", hyb.coo_nnz, exec);
    hyb.coo_col = allocate<int32_t>("minimove::hyb::coo_col", hyb.coo_nnz, exec);
    hyb.coo_val = allocate<T>("minimove::hyb::coo_val", hyb.coo_nnz, exec);
  } catch (const MemoryError&) {
    throw MemoryError(conversion, "ELL width ", hyb.ell_width, " makes a matrix of ", hyb.bytes(),
                      " bytes, which does not fit in memory");
  }
  const HybWriter<T> writer{csr,         overflow,    hyb.ell_col, hyb.coo_row,   hyb.coo_col,
                            hyb.ell_val, hyb.coo_val, rows,        hyb.ell_width, base};
  if (variant == Variant::baseline) {
    write_by_rows(exec, writer);
  } else {
    write_by_entries(exec, writer, hyb.coo_nnz);
  }
  fence(exec, "minimove::csr2hyb");
  return hyb;
}

#define MINIMOVE_INSTANTIATE_TO_HYB(T)                                                                  \
  template HybMatrix<T> to_hyb<T>(const Exec&, int64_t, int64_t, const Descriptor&, const CsrInput<T>&, \
                                  Partition, int64_t, Variant);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE_TO_HYB)

}  // namespace minimove::detail
