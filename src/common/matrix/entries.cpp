#include "common/matrix/entries.hpp"

#include <numeric>
#include <tuple>
#include <vector>

#include "common/support/parallel.hpp"

namespace minimove::driver {
namespace {

bool is_mirrored(const Entries& entries, int64_t e) {
  return entries.symmetry != Symmetry::general && entries.row[e] != entries.col[e];
}

Csr bucket_by_row(const Entries& entries) {
  Csr csr{entries.rows, entries.cols, Buffer<int64_t>(entries.rows + 2)};
  std::fill(csr.row_ptr.begin(), csr.row_ptr.end(), 0);
  // Counted two elements along, so that each row's cursor finishes as the next row's start.
  for (int64_t e = 0; e < entries.row.size(); ++e) {
    ++csr.row_ptr[int64_t{entries.row[e]} + 2];
    if (is_mirrored(entries, e)) ++csr.row_ptr[int64_t{entries.col[e]} + 2];
  }
  accumulate_rows(csr.row_ptr);
  const int64_t count = csr.row_ptr[entries.rows + 1];
  csr.col.resize(count);
  csr.values.re.resize(count);
  csr.values.im.resize(entries.complex ? count : 0);
  const double re_sign = entries.symmetry == Symmetry::skew ? -1 : 1;
  const double im_sign = entries.symmetry == Symmetry::symmetric ? 1 : -1;
  for (int64_t e = 0; e < entries.row.size(); ++e) {
    const auto place = [&](int64_t row, int32_t col, double re_factor, double im_factor) {
      const int64_t at = csr.row_ptr[row + 1]++;
      csr.col[at] = col;
      csr.values.re[at] = re_factor * entries.values.re[e];
      if (entries.complex) csr.values.im[at] = im_factor * entries.values.im[e];
    };
    place(entries.row[e], entries.col[e], 1, 1);
    if (is_mirrored(entries, e)) place(entries.col[e], entries.row[e], re_sign, im_sign);
  }
  csr.row_ptr.resize(entries.rows + 1);
  return csr;
}

void sort_rows(Csr& csr) {
  const bool complex = !csr.values.im.empty();
  parallel_pieces(csr.rows, 1024, [&](int64_t first, int64_t end) {
    std::vector<std::tuple<int32_t, int64_t, double, double>> held;
    for (int64_t row = first; row < end; ++row) {
      const int64_t begin = csr.row_ptr[row];
      if (std::is_sorted(csr.col.data() + begin, csr.col.data() + csr.row_ptr[row + 1])) continue;
      held.clear();
      for (int64_t e = begin; e < csr.row_ptr[row + 1]; ++e) {
        held.emplace_back(csr.col[e], e, csr.values.re[e], complex ? csr.values.im[e] : 0);
      }
      std::sort(held.begin(), held.end());
      int64_t e = begin;
      for (const auto& [col, was_at, re, im] : held) {
        csr.col[e] = col;
        csr.values.re[e] = re;
        if (complex) csr.values.im[e] = im;
        ++e;
      }
    }
  });
}

void sum_duplicates(Csr& csr) {
  const bool complex = !csr.values.im.empty();
  int64_t kept = 0;
  for (int64_t row = 0, e = 0; row < csr.rows; ++row) {
    for (const int64_t first = kept; e < csr.row_ptr[row + 1]; ++e) {
      const bool repeats = kept > first && csr.col[kept - 1] == csr.col[e];
      const int64_t at = repeats ? kept - 1 : kept++;
      csr.col[at] = csr.col[e];
      csr.values.re[at] = repeats ? csr.values.re[at] + csr.values.re[e] : csr.values.re[e];
      if (complex) csr.values.im[at] = repeats ? csr.values.im[at] + csr.values.im[e] : csr.values.im[e];
    }
    csr.row_ptr[row + 1] = kept;
  }
  csr.col.resize(kept);
  csr.values.re.resize(kept);
  csr.values.im.resize(complex ? kept : 0);
}

/// The pattern in which each entry of `blocks` has become a full block.
Csr spread_blocks(const Csr& blocks, int64_t high, int64_t wide) {
  Csr csr{blocks.rows * high, blocks.cols * wide, Buffer<int64_t>(blocks.rows * high + 1),
          Buffer<int32_t>(blocks.nnz() * high * wide)};
  int64_t at = csr.row_ptr[0] = 0;
  for (int64_t row = 0; row < csr.rows; ++row) {
    for (int64_t e = blocks.row_ptr[row / high]; e < blocks.row_ptr[row / high + 1]; ++e, at += wide)
      std::iota(csr.col.data() + at, csr.col.data() + at + wide, static_cast<int32_t>(blocks.col[e] * wide));
    csr.row_ptr[row + 1] = at;
  }
  return csr;
}

}  // namespace

int64_t Entries::expanded() const {
  int64_t count = row.size();
  for (int64_t e = 0; e < row.size(); ++e) count += is_mirrored(*this, e) ? 1 : 0;
  return count * block_rows * block_cols;
}

int64_t Entries::distinct() const {
  Buffer<int64_t> places(expanded() / (block_rows * block_cols));
  int64_t* out = places.data();
  for (int64_t e = 0; e < row.size(); ++e) {
    *out++ = row[e] * cols + col[e];
    if (is_mirrored(*this, e)) *out++ = col[e] * cols + row[e];
  }
  std::sort(places.begin(), places.end());
  return (std::unique(places.begin(), places.end()) - places.begin()) * block_rows * block_cols;
}

Csr to_csr(Entries entries) {
  const bool valued = entries.valued;
  const int64_t high = entries.block_rows, wide = entries.block_cols;
  entries.rows /= high;
  entries.cols /= wide;
  Csr csr = bucket_by_row(entries);
  entries = Entries();
  sort_rows(csr);
  sum_duplicates(csr);
  if (!valued) return spread_blocks(csr, high, wide);
  return csr;
}

Numbers to_vector(Entries entries) {
  const auto gather = [&](const Buffer<double>& listed) {
    Buffer<double> dense(entries.rows * entries.cols);
    std::fill(dense.begin(), dense.end(), 0.0);
    for (int64_t e = 0; e < listed.size(); ++e) {
      double& target = dense[entries.row[e] + entries.col[e]];
      target = target == 0 ? listed[e] : target + listed[e];  // Adding to 0 would lose the sign of -0.
    }
    return dense;
  };
  return {gather(entries.values.re), entries.complex ? gather(entries.values.im) : Buffer<double>()};
}

}  // namespace minimove::driver
