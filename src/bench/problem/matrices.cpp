#include "bench/problem/matrices.hpp"

#include <cmath>
#include <numeric>
#include <vector>

#include "bench/problem/mesh.hpp"
#include "common/support/parallel.hpp"

namespace minimove::driver {
namespace {

/// length(row) is a row's length, and write(row, columns) writes that many columns.
template <class Length, class Write>
Csr assemble(const RowRange& range, int64_t cols, const Length& length, const Write& write) {
  const int64_t rows = range.count();
  Csr csr{rows, cols, Buffer<int64_t>(rows + 1)};
  parallel_shares(rows, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) csr.row_ptr[row + 1] = length(range.begin + row);
  });
  accumulate_rows(csr.row_ptr);
  csr.col.resize(csr.nnz());
  parallel_pieces(rows, 256, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row)
      write(range.begin + row, csr.col.data() + csr.row_ptr[row], csr.row_ptr[row + 1] - csr.row_ptr[row]);
  });
  return csr;
}

/// columns(row, emit) calls emit(column) for each column of a row, in order.
template <class Columns>
Csr from_rule(const RowRange& range, int64_t cols, const Columns& columns) {
  const auto length = [&](int64_t row) {
    int64_t count = 0;
    columns(row, [&](int64_t) { ++count; });
    return count;
  };
  return assemble(range, cols, length, [&](int64_t row, int32_t* out, int64_t) {
    columns(row, [&](int64_t column) { *out++ = static_cast<int32_t>(column); });
  });
}

/// value(entry, whether it is on the diagonal).
template <class Value>
Csr with_values(const RowRange& range, Csr csr, const Value& value) {
  csr.values.re.resize(csr.nnz());
  parallel_shares(csr.rows, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t e = csr.row_ptr[row]; e < csr.row_ptr[row + 1]; ++e)
        csr.values.re[e] = value(range.first_entry + e, csr.col[e] == range.begin + row);
    }
  });
  return csr;
}

/// x is fastest. A box also touches its diagonal neighbours.
Csr stencil(const RowRange& range, int64_t nx, int64_t ny, int64_t nz, bool box) {
  return from_rule(range, nx * ny * nz, [=](int64_t row, const auto& emit) {
    const int64_t x = row % nx;
    const int64_t y = row / nx % ny;
    const int64_t z = row / nx / ny;
    for (int dz = z > 0 ? -1 : 0; dz <= (z + 1 < nz ? 1 : 0); ++dz) {
      for (int dy = y > 0 ? -1 : 0; dy <= (y + 1 < ny ? 1 : 0); ++dy) {
        for (int dx = x > 0 ? -1 : 0; dx <= (x + 1 < nx ? 1 : 0); ++dx) {
          if (box || dx * dx + dy * dy + dz * dz <= 1) emit(row + (dz * ny + dy) * nx + dx);
        }
      }
    }
  });
}

Csr laplacian(const RowRange& range, int64_t nx, int64_t ny, int64_t nz, double diagonal) {
  return with_values(range, stencil(range, nx, ny, nz, true),
                     [=](int64_t, bool on_diagonal) { return on_diagonal ? diagonal : -1; });
}

Csr diagonals(const RowRange& range, const MatrixSpec& spec, const std::vector<int64_t>& offsets,
              double least_diagonal, int64_t seed) {
  Csr csr = from_rule(range, spec.cols, [&](int64_t row, const auto& emit) {
    for (const int64_t offset : offsets) {
      if (row + offset >= 0 && row + offset < spec.cols) emit(row + offset);
    }
  });
  const Random random(seed, Stream::values);
  return with_values(range, std::move(csr), [&](int64_t e, bool on_diagonal) {
    return 2 * unit_interval(random.at(e)) + (on_diagonal ? least_diagonal : -1);
  });
}

/// The dense rows are spread evenly.
Csr band(const RowRange& range, const MatrixSpec& spec) {
  const int64_t n = spec.rows;
  const auto first = [&](int64_t row) { return std::max<int64_t>(0, row - spec.width / 2); };
  const auto is_dense = [&](int64_t row) { return row * spec.dense_rows % n < spec.dense_rows; };
  const auto length = [&](int64_t row) {
    return is_dense(row) ? n : std::min(n, row - spec.width / 2 + spec.width) - first(row);
  };
  return assemble(range, n, length, [&](int64_t row, int32_t* out, int64_t count) {
    std::iota(out, out + count, is_dense(row) ? 0 : static_cast<int32_t>(first(row)));
  });
}

/// Distinct sorted columns in [first, first + span): sorted draws from a shorter range, then spread apart.
void draw_columns(Random random, int64_t first, int64_t span, int32_t* out, int64_t count) {
  for (int64_t k = 0; k < count; ++k) out[k] = static_cast<int32_t>(first + random.below(span - count + 1));
  std::sort(out, out + count);
  for (int64_t k = 0; k < count; ++k) out[k] += static_cast<int32_t>(k);
}

Csr uniform(const RowRange& range, const MatrixSpec& spec, const Random& random) {
  return assemble(
      range, spec.cols, [&](int64_t) { return spec.per_row; },
      [&](int64_t row, int32_t* out, int64_t count) {
        draw_columns(random.fork(row), 0, spec.cols, out, count);
      });
}

/// Rows of 0 to twice the mean length, near the diagonal, as in rocSPARSE's tests.
RowMaker random_banded(const MatrixSpec& spec, const Random& random, Random lengths) {
  const int64_t rows = spec.rows;
  const int64_t cols = spec.cols;
  std::vector<int64_t> length(rows);
  int64_t left = estimate_shape(spec).nnz;
  const int64_t most = rows > 0 ? std::min(cols, 2 * (left / rows)) : 0;
  for (int64_t& count : length) left -= count = std::min(left, lengths.below(most + 1));
  for (; left > 0; --left) {
    int64_t row = lengths.below(rows);
    while (length[row] == cols) row = (row + 1) % rows;
    ++length[row];
  }
  const int64_t reach = rows > 0 ? 2 * *std::max_element(length.begin(), length.end()) : 0;
  return [=, length = std::move(length)](const RowRange& range) {
    return assemble(
        range, cols, [&](int64_t row) { return length[row]; },
        [&](int64_t row, int32_t* out, int64_t count) {
          const int64_t first = std::max<int64_t>(0, row * cols / rows - reach);
          draw_columns(random.fork(row), first, std::min(cols, row * cols / rows + reach + 1) - first, out,
                       count);
        });
  };
}

RowMaker mesh_generator(const MatrixSpec& spec, int64_t seed) {
  return [rows = std::make_shared<const MeshRows>(spec, seed),
          cols = mesh_shape(spec).cols](const RowRange& range) {
    return assemble(
        range, cols, [&](int64_t row) { return rows->length(row); },
        [&](int64_t row, int32_t* out, int64_t) { rows->write(row, out); });
  };
}

/// A Poisson count, as a sum of rare events where the mean is small and by rounding where it is not.
int64_t draw_count(Random random, double mean) {
  if (mean > 64) return static_cast<int64_t>(mean + unit_interval(random.next()));
  double term = 1;
  double e_to_the_mean = 1;  // Summed here, since exp() may differ in its last bit between C libraries.
  for (int k = 1; term > 1e-17 * e_to_the_mean; ++k) e_to_the_mean += term *= mean / k;
  int64_t count = 0;
  for (double product = e_to_the_mean; (product *= unit_interval(random.next())) > 1;) ++count;
  return count;
}

/// R-MAT with quadrant weights (.57, .19, .19, .05), drawn row by row: each bit of the row sets the row's
/// share of the edges, and the odds for that bit of the column. Duplicates are merged.
Csr rmat(const RowRange& range, const MatrixSpec& spec, const Random& random, const Random& lengths) {
  const int64_t n = int64_t{1} << spec.scale;
  const auto edges = [&](int64_t row) {
    auto mean = static_cast<double>(spec.per_row * n);
    for (int bit = 0; bit < spec.scale; ++bit) mean *= (row >> bit & 1) != 0 ? 0.24 : 0.76;
    return draw_count(lengths.fork(row), mean);
  };
  constexpr uint64_t odds[2] = {static_cast<uint64_t>(65536 * 0.19 / 0.76),
                                static_cast<uint64_t>(65536 * 0.05 / 0.24)};
  std::vector<int64_t> distinct(range.count());
  const Csr drawn = assemble(range, n, edges, [&](int64_t row, int32_t* out, int64_t count) {
    Random own = random.fork(row);
    for (int64_t k = 0; k < count; ++k) {
      out[k] = 0;
      uint64_t bits = 0;
      for (int bit = 0; bit < spec.scale; ++bit, bits >>= 16) {
        if (bit % 4 == 0) bits = own.next();
        out[k] |= ((bits & 0xFFFF) < odds[row >> bit & 1] ? 1 : 0) << bit;
      }
    }
    std::sort(out, out + count);
    distinct[row - range.begin] = std::unique(out, out + count) - out;
  });
  return assemble(
      {0, range.count()}, n, [&](int64_t row) { return distinct[row]; },
      [&](int64_t row, int32_t* out, int64_t count) {
        std::copy_n(drawn.col.data() + drawn.row_ptr[row], count, out);
      });
}

Buffer<double> part_of(const Buffer<double>& values, int64_t first, int64_t count) {
  Buffer<double> part(values.empty() ? 0 : count);
  if (!part.empty()) std::copy_n(values.data() + first, count, part.data());
  return part;
}

/// The kinds whose rows owe nothing to each other.
Csr independent_rows(const RowRange& range, const MatrixSpec& spec, int64_t seed) {
  const Random structure(seed, Stream::structure);
  const int64_t g = spec.grid;
  switch (spec.kind) {
    case MatrixKind::stencil5: return stencil(range, g, g, 1, false);
    case MatrixKind::stencil7: return stencil(range, g, g, g, false);
    case MatrixKind::stencil9: return stencil(range, g, g, 1, true);
    case MatrixKind::stencil27: return stencil(range, g, g, g, true);
    case MatrixKind::laplace_2d: return laplacian(range, spec.dimx, spec.dimy, 1, 8);
    case MatrixKind::laplace_3d: return laplacian(range, spec.dimx, spec.dimy, spec.dimz, 26);
    case MatrixKind::uniform: return uniform(range, spec, structure);
    case MatrixKind::rmat: return rmat(range, spec, structure, {seed, Stream::lengths});
    case MatrixKind::band: return band(range, spec);
    case MatrixKind::tridiagonal: return diagonals(range, spec, {spec.l, 0, spec.u}, 2, seed);
    case MatrixKind::pentadiagonal:
      return diagonals(range, spec, {spec.ll, spec.l, 0, spec.u, spec.uu}, 4, seed);
    default: return diagonals(range, spec, {}, 0, seed);
  }
}

}  // namespace

RowMaker generator_of(const MatrixSpec& spec, int64_t seed) {
  if (spec.kind == MatrixKind::mesh) return mesh_generator(spec, seed);
  if (spec.kind == MatrixKind::random)
    return random_banded(spec, {seed, Stream::structure}, {seed, Stream::lengths});
  return [spec, seed](const RowRange& range) { return independent_rows(range, spec, seed); };
}

Csr generate_matrix(const MatrixSpec& spec, int64_t seed) {
  return generator_of(spec, seed)({0, estimate_shape(spec).rows});
}

Csr rows_of_copies(const Csr& block, int64_t copies, const RowRange& range) {
  const auto length = [&](int64_t row) {
    return block.row_ptr[row % block.rows + 1] - block.row_ptr[row % block.rows];
  };
  Csr csr = assemble(range, copies * block.cols, length, [&](int64_t row, int32_t* out, int64_t count) {
    const int32_t* columns = block.col.data() + block.row_ptr[row % block.rows];
    const int64_t shift = row / block.rows * block.cols;
    for (int64_t k = 0; k < count; ++k) out[k] = static_cast<int32_t>(columns[k] + shift);
  });
  if (copies > 1) return csr;
  const int64_t first = block.row_ptr[range.begin];
  csr.values = {part_of(block.values.re, first, csr.nnz()), part_of(block.values.im, first, csr.nnz())};
  return csr;
}

Csr repeated_pattern(const MatrixSpec& spec, Csr block) {
  block.values = Numbers();
  const MatrixShape shape = repeated_shape(spec, {block.rows, block.cols, block.nnz()});
  if (shape.nnz == block.nnz()) return block;
  return rows_of_copies(block, shape.nnz / block.nnz(), {0, shape.rows});
}

}  // namespace minimove::driver
