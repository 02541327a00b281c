#include "minimove/hyb/tuned/source.hpp"
#include "minimove/core/reductions.hpp"

namespace minimove::detail {
namespace {

void index_rows(const Exec& exec, const HybPattern& a, const Span<int32_t>& ell_length,
                const Span<int64_t>& coo_begin) {
  for_each(
      exec, "minimove::plan::index_rows", a.rows + 1, KOKKOS_LAMBDA(int64_t row) {
        if (row < a.rows) ell_length(row) = static_cast<int32_t>(a.ell_length(row));
        if (a.coo_nnz > 0) coo_begin(row) = a.coo_begin(row);
      });
}

/// Counts each column's entries into `next`; or, given `entries`, writes each entry where `next` says.
struct ColumnVisitor {
  RowSource source;
  Span<int64_t> next;
  Span<uint64_t> entries;
  int64_t first_column, end_column;

  KOKKOS_FORCEINLINE_FUNCTION void visit(int64_t row, int64_t k, int64_t column) const {
    column -= source.a.base;
    if (column < first_column || column >= end_column) return;
    const int64_t place = on_gpu ? Kokkos::atomic_fetch_add(&next(column), int64_t{1}) : next(column)++;
    if (entries.data() != nullptr) entries(place) = static_cast<uint64_t>(row) << 32 | k;
  }

  KOKKOS_FORCEINLINE_FUNCTION void visit_coo(int64_t e) const {
    const int64_t row = source.a.coo_row(e) - source.a.base;
    visit(row, source.ell_length(row) + e - source.coo_begin(row), source.a.coo_col(e));
  }
};

#if MINIMOVE_ON_GPU

void visit_columns(const Exec& exec, const ColumnVisitor& visitor) {
  const int64_t rows = visitor.source.a.rows;
  for_each(
      exec, "minimove::plan::transpose", rows + visitor.source.a.coo_nnz, KOKKOS_LAMBDA(int64_t item) {
        if (item >= rows) return visitor.visit_coo(item - rows);
        for (int k = 0; k < visitor.source.ell_length(item); ++k) {
          visitor.visit(item, k, visitor.source.a.ell_col(k * rows + item));
        }
      });
}

/// Atomics leave each row in no fixed order. Short rows are sorted, so that their lanes line up; a long
/// row's order hardly matters.
struct SortShortRows {
  static constexpr int lanes = hardware_lanes;
  static constexpr int per_lane = tuning::sort_entries_a_lane;
  static constexpr int rows_per_warp = tuning::sort_rows_a_warp;
  Span<const int64_t> begin;
  Span<uint64_t> entries;

  KOKKOS_INLINE_FUNCTION void sort(const Warp<lanes>& warp, int64_t first, int length) const {
    warp.each([&](int lane) {
      uint64_t held[per_lane];
      int rank[per_lane] = {};
      MINIMOVE_UNROLL
      for (int k = 0; k < per_lane; ++k) {
        held[k] = lane + k * lanes < length ? entries(first + lane + k * lanes) : UINT64_MAX;
      }
      MINIMOVE_UNROLL
      for (int k = 0; k < per_lane; ++k) {
        for (int other = 0; other < smaller(lanes, length - k * lanes); ++other) {
          const uint64_t entry = shuffle(held[k], other);
          MINIMOVE_UNROLL
          for (int own = 0; own < per_lane; ++own) rank[own] += entry < held[own] ? 1 : 0;
        }
      }
      MINIMOVE_UNROLL
      for (int k = 0; k < per_lane; ++k) {
        if (lane + k * lanes < length) entries(first + rank[k]) = held[k];
      }
    });
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Warp<lanes>& warp, int64_t index) const {
    const int64_t end = smaller<int64_t>((index + 1) * rows_per_warp, begin.extent(0) - 1);
    for (int64_t row = index * rows_per_warp; row < end; ++row) {
      const int64_t length = begin(row + 1) - begin(row);
      if (length > 1 && length <= per_lane * lanes) sort(warp, begin(row), static_cast<int>(length));
    }
  }
};

#else

/// Each thread reads the whole matrix for its own range of columns. That needs no atomics, and leaves
/// every row of the transpose sorted.
void visit_columns(const Exec& exec, const ColumnVisitor& whole) {
  const int64_t threads = smaller(exec.concurrency(), tuning::cpu_transpose_threads);
  for_each(exec, "minimove::plan::transpose", threads, [=](int64_t thread) {
    ColumnVisitor visitor = whole;
    visitor.first_column = whole.end_column * thread / threads;
    visitor.end_column = whole.end_column * (thread + 1) / threads;
    const RowSource& source = visitor.source;
    for (int64_t row = 0, e = 0; row < source.a.rows; ++row) {
      for (int k = 0; k < source.ell_length(row); ++k)
        visitor.visit(row, k, source.a.ell_col(k * source.a.rows + row));
      for (; source.a.coo_nnz > 0 && e < source.coo_begin(row + 1); ++e) visitor.visit_coo(e);
    }
  });
}

#endif

}  // namespace

IndexedRows::IndexedRows(const Exec& exec, const HybPattern& a, bool transposed)
    : source_{a, {}, {}, {}, {}, transposed},
      coo_begin_(allocate<int64_t>("minimove::plan::coo_begin", a.coo_nnz > 0 ? a.rows + 1 : 0, exec)),
      ell_length_(allocate<int32_t>("minimove::plan::ell_length", a.rows, exec)) {
  index_rows(exec, a, ell_length_, coo_begin_);
  source_.coo_begin = coo_begin_;
  source_.ell_length = ell_length_;
  if (!transposed) return;

  // The cursors lie one element along, so each finishes as the start of the next row.
  transposed_begin_ = allocate<int64_t>("minimove::plan::transposed_begin", a.cols + 1, exec);
  Kokkos::deep_copy(exec, transposed_begin_, 0);
  const Span<int64_t> cursors(transposed_begin_.data() + 1, a.cols);
  visit_columns(exec, {source_, cursors, {}, 0, a.cols});
  const int64_t nnz = exclusive_scan(exec, "minimove::plan::scan_columns", cursors);
  transposed_entries_ = allocate<uint64_t>("minimove::plan::transposed_entries", nnz, exec);
  if (nnz > 0) visit_columns(exec, {source_, cursors, transposed_entries_, 0, a.cols});
#if MINIMOVE_ON_GPU
  for_each_warp<hardware_lanes>(exec, "minimove::plan::sort_transposed",
                                ceil_div(a.cols, SortShortRows::rows_per_warp),
                                SortShortRows{transposed_begin_, transposed_entries_});
#endif
  source_.transposed_begin = transposed_begin_;
  source_.transposed_entries = transposed_entries_;
}

}  // namespace minimove::detail
