#include "bench/problem/matrices.hpp"
#include "common/support/parallel.hpp"

namespace minimove::driver {
namespace {

/// Element i of copy k is block[i] + k * step. Writes `count` elements from `first` on, each less `origin`.
/// The work is shared by elements, so that it is as even for two copies as for millions.
template <class Index>
void write_copies(const Index* block, int64_t length, int64_t step, int64_t first, int64_t count,
                  int64_t origin, Index* out) {
  if (count == 0) return;
  parallel_shares(count, [=](int64_t begin, int64_t end) {
    for (int64_t copy = (first + begin) / length; begin < end; ++copy) {
      const auto shift = static_cast<Index>(copy * step - origin);
      const int64_t start = copy * length - first;
      for (const int64_t stop = std::min(end, start + length); begin < stop; ++begin)
        out[begin] = block[begin - start] + shift;
    }
  });
}

Buffer<double> part_of(const Buffer<double>& values, int64_t first, int64_t count) {
  Buffer<double> part(values.empty() ? 0 : count);
  if (!part.empty()) std::copy_n(values.data() + first, count, part.data());
  return part;
}

}  // namespace

Csr rows_of_copies(const Csr& block, int64_t copies, const RowRange& range) {
  const auto entries_before = [&](int64_t row) {
    return row == 0 ? 0 : row / block.rows * block.nnz() + block.row_ptr[row % block.rows];
  };
  const int64_t first = entries_before(range.begin);
  const int64_t nnz = entries_before(range.end) - first;
  Csr csr{range.count(),
          copies * block.cols,
          Buffer<int64_t>(range.count() + 1),
          Buffer<int32_t>(nnz),
          {part_of(block.values.re, first, nnz), part_of(block.values.im, first, nnz)}};
  write_copies(block.row_ptr.data(), block.rows, block.nnz(), range.begin, csr.rows, first,
               csr.row_ptr.data());
  csr.row_ptr[csr.rows] = nnz;
  write_copies(block.col.data(), block.nnz(), block.cols, first, nnz, 0, csr.col.data());
  return csr;
}

Csr repeated_pattern(const MatrixSpec& spec, Csr block) {
  block.values = Numbers();
  const MatrixShape shape = repeated_shape(spec, {block.rows, block.cols, block.nnz()});
  if (shape.nnz == block.nnz()) return block;
  return rows_of_copies(block, shape.nnz / block.nnz(), {0, shape.rows});
}

}  // namespace minimove::driver
