#include "driver/problem/repeat.hpp"

#include "driver/support/parallel.hpp"

namespace minimove::driver {
namespace {

/// Element i of copy k is block[i] + k * step. The work is shared by elements, so that it is as even for two
/// copies as for millions.
template <class Index>
void write_copies(const Index* block, int64_t length, int64_t copies, int64_t step, Index* out) {
  parallel_shares(length * copies, [=](int64_t begin, int64_t end) {
    for (int64_t copy = begin / length; begin < end; ++copy) {
      const auto shift = static_cast<Index>(copy * step);
      const int64_t first = copy * length;
      for (const int64_t stop = std::min(end, first + length); begin < stop; ++begin)
        out[begin] = block[begin - first] + shift;
    }
  });
}

}  // namespace

MatrixShape repeated_shape(const MatrixSpec& spec, const MatrixShape& block) {
  if (block.nnz == 0) return block;
  const int64_t copies = std::max<int64_t>(1, (spec.entries + block.nnz / 2) / block.nnz);
  if (const int64_t most = INT32_MAX / std::max(block.rows, block.cols); copies > most) {
    throw KeyError("entries",
                   fmt::format("'entries' is {}, but {} copies of {}, which is {} x {} with {} entries, are "
                               "past the limit of {} {}; the most is {} entries",
                               spec.entries, copies, quote(spec.file), block.rows, block.cols, block.nnz,
                               INT32_MAX, block.rows >= block.cols ? "rows" : "columns", most * block.nnz));
  }
  return {copies * block.rows, copies * block.cols, copies * block.nnz};
}

Csr repeated_pattern(const MatrixSpec& spec, Csr block) {
  block.values = Numbers();
  const MatrixShape shape = repeated_shape(spec, {block.rows, block.cols, block.nnz()});
  if (shape.nnz == block.nnz()) return block;
  const int64_t copies = shape.nnz / block.nnz();
  Csr csr{shape.rows, shape.cols, Buffer<int64_t>(shape.rows + 1), Buffer<int32_t>(shape.nnz)};
  write_copies(block.row_ptr.data(), block.rows, copies, block.nnz(), csr.row_ptr.data());
  csr.row_ptr[shape.rows] = shape.nnz;
  write_copies(block.col.data(), block.nnz(), copies, block.cols, csr.col.data());
  return csr;
}

}  // namespace minimove::driver
