#include <cstring>

#include "bench/kernels/hyb/peer_products.hpp"
#include "common/support/parallel.hpp"

namespace minimove::driver {
namespace {

PeerMatrix upload(const std::vector<int32_t>& first, const int32_t* columns, const std::byte* values,
                  int64_t stored, int64_t size, int64_t values_an_index = 1) {
  PeerMatrix matrix;
  const auto send = [&](const void* host, int64_t bytes) {
    auto memory = device::allocate(device::Space::device, "peer_matrix", bytes);
    // On a host back end the threads that will read the matrix must be the first to touch it.
    if (!device::is_gpu())
      parallel_shares(bytes,
                      [&](int64_t begin, int64_t end) { std::memset(memory.get() + begin, 0, end - begin); });
    device::upload(memory.get(), host, bytes);
    matrix.bytes += bytes;
    return memory;
  };
  matrix.first = send(first.data(), static_cast<int64_t>(first.size()) * 4);
  matrix.columns = send(columns, stored / values_an_index * 4);
  matrix.values = send(values, stored * size);
  matrix.stored = stored;
  return matrix;
}

PeerMatrix upload_with(const std::vector<int32_t>& first, const SpmvOperands& operands) {
  const HostMatrix& a = operands.a;
  return upload(first, a.csr.col.data(), a.values.data(), a.csr.nnz(), size_of(operands.precision));
}

bool has_dense_blocks(const Csr& csr, int64_t size) {
  if (csr.rows % size != 0 || csr.cols % size != 0) return false;
  for (int64_t row = 0; row < csr.rows; ++row) {
    const int64_t top = row - row % size, length = csr.row_ptr[row + 1] - csr.row_ptr[row];
    if (length % size != 0 || length != csr.row_ptr[top + 1] - csr.row_ptr[top]) return false;
    for (int64_t k = 0; k < length; ++k) {
      const int32_t corner = csr.col[csr.row_ptr[top] + k - k % size];
      if (corner % size != 0 || csr.col[csr.row_ptr[row] + k] != corner + k % size) return false;
    }
  }
  return true;
}

}  // namespace

std::vector<Blocks> dense_blocks_of(const Csr& csr) {
  std::vector<Blocks> found;
  for (int64_t size = 8; size > 1; --size) {
    if (has_dense_blocks(csr, size)) found.insert(found.end(), {{size, false}, {size, true}});
  }
  return found;
}

PeerMatrix upload_bsr(const SpmvOperands& operands, const Blocks& blocks) {
  const Csr& csr = operands.a.csr;
  const int64_t size = size_of(operands.precision), side = blocks.size, area = side * side;
  std::vector<int32_t> first(csr.rows / side + 1), columns(csr.nnz() / area);
  for (size_t i = 0; i < first.size(); ++i)
    first[i] = static_cast<int32_t>(csr.row_ptr[static_cast<int64_t>(i) * side] / area);
  Bytes values(csr.nnz() * size);
  parallel_shares(csr.rows, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t e = csr.row_ptr[row], k = 0; e < csr.row_ptr[row + 1]; ++e, ++k) {
        const int64_t block = first[row / side] + k / side, down = row % side, across = k % side;
        if (down == 0 && across == 0) columns[block] = static_cast<int32_t>(csr.col[e] / side);
        const int64_t at = block * area + (blocks.by_rows ? down * side + across : across * side + down);
        std::memcpy(&values[at * size], &operands.a.values[e * size], size);
      }
    }
  });
  return upload(first, columns.data(), values.data(), csr.nnz(), size, area);
}

PeerMatrix upload_csr(const SpmvOperands& operands) {
  return upload_with({operands.a.csr.row_ptr.begin(), operands.a.csr.row_ptr.end()}, operands);
}

PeerMatrix upload_coo(const SpmvOperands& operands) {
  const Csr& csr = operands.a.csr;
  std::vector<int32_t> rows(csr.nnz());
  for (int32_t row = 0; row < csr.rows; ++row)
    std::fill(rows.data() + csr.row_ptr[row], rows.data() + csr.row_ptr[row + 1], row);
  return upload_with(rows, operands);
}

PeerMatrix upload_sliced_ell(const SpmvOperands& operands, int64_t slice_rows) {
  const Csr& csr = operands.a.csr;
  const int64_t size = size_of(operands.precision);
  const auto length = [&](int64_t row) {
    return row < csr.rows ? csr.row_ptr[row + 1] - csr.row_ptr[row] : 0;
  };
  std::vector<int32_t> offsets{0};
  for (int64_t first = 0; first < csr.rows; first += slice_rows) {
    int64_t width = 0;
    for (int64_t row = first; row < first + slice_rows; ++row) width = std::max(width, length(row));
    const int64_t end = offsets.back() + width * slice_rows;
    if (end > std::min<int64_t>(INT32_MAX, 4 * csr.nnz() + (1 << 20)))
      throw Skip("sliced ELL would be mostly padding");
    offsets.push_back(static_cast<int32_t>(end));
  }
  Buffer<int32_t> columns(offsets.back());
  Bytes values(offsets.back() * size);
  parallel_pieces(static_cast<int64_t>(offsets.size()) - 1, 64, [&](int64_t begin, int64_t end) {
    std::memset(values.data() + offsets[begin] * size, 0, (offsets[end] - offsets[begin]) * size);
    std::fill(columns.data() + offsets[begin], columns.data() + offsets[end], -1);
    for (int64_t row = begin * slice_rows; row < end * slice_rows; ++row) {
      for (int64_t k = 0; k < length(row); ++k) {
        const int64_t at = offsets[row / slice_rows] + k * slice_rows + row % slice_rows;
        columns[at] = csr.col[csr.row_ptr[row] + k];
        std::memcpy(&values[at * size], &operands.a.values[(csr.row_ptr[row] + k) * size], size);
      }
    }
  });
  return upload(offsets, columns.data(), values.data(), offsets.back(), size);
}

Implementation peer_product(const std::string& algorithm, const SpmvOperands& operands, int64_t matrix_bytes,
                            Call call) {
  Implementation product{
      algorithm, std::move(call),
      [bytes = static_cast<double>(matrix_bytes) + operands.vector_bytes] { return bytes; }};
  product.reproducible = false;
  return product;
}

HostScalars::HostScalars(const SpmvOperands& operands) {
  with_value_type(operands.precision, [&](auto type) {
    using T = decltype(type);
    new (alpha) T(scalar_of<T>(operands.alpha));
    new (beta) T(scalar_of<T>(operands.beta));
  });
}

Candidates PeerProducts::candidates(Contender variant, const SpmvOperands& operands) {
  if (operands.a.shape.nnz == 0 || operands.a.shape.nnz > INT32_MAX)
    throw Skip("the peers run on matrices of 1 to 2^31 - 1 entries");
  Candidates own = peers_.candidates(variant, operands);
  if (operands.trans == Trans::n) return own;
  if (!transpose_) transpose_ = transpose_of(operands.a, operands.precision, operands.trans == Trans::c);
  const SpmvOperands untransposed{operands.precision, Trans::n,       operands.alpha, operands.beta,
                                  *transpose_,        operands.x,     operands.y,     operands.vector_bytes,
                                  operands.vectors,   operands.layout};
  // The copy mostly wins, so it goes first: a candidate that is far behind an earlier one gets few samples.
  Candidates all;
  for (auto& make : peers_.candidates(variant, untransposed)) {
    all.emplace_back([make = std::move(make)] {
      Implementation product = make();
      product.algorithm += " on a transposed copy";
      return product;
    });
  }
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

}  // namespace minimove::driver
