#include <cstring>

#include "bench/kernels/hyb/peer_products.hpp"
#include "common/support/parallel.hpp"

namespace minimove::driver {
namespace {

PeerMatrix upload(const std::vector<int32_t>& first, const int32_t* columns, const std::byte* values,
                  int64_t stored, int64_t size) {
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
  matrix.columns = send(columns, stored * 4);
  matrix.values = send(values, stored * size);
  matrix.stored = stored;
  return matrix;
}

PeerMatrix upload_with(const std::vector<int32_t>& first, const SpmvOperands& operands) {
  const HostMatrix& a = operands.a;
  return upload(first, a.csr.col.data(), a.values.data(), a.csr.nnz(), size_of(operands.precision));
}

template <class T>
T conjugate_of(T value) {
  if constexpr (!std::is_floating_point_v<T>) value.imag(-value.imag());
  return value;
}

/// A counting sort by column. Each band of rows has its own counts, so that the bands can run side by side.
template <class T>
HostMatrix sorted_by_column(const Csr& a, const T* values, bool conjugated) {
  const int64_t nnz = a.nnz();
  // The counts take no more room than the column indices do.
  const int64_t bands = std::clamp<int64_t>(nnz / std::max<int64_t>(a.cols, 1), 1, 32);
  Buffer<int32_t> counts(bands * a.cols);
  std::fill(counts.begin(), counts.end(), 0);
  const auto for_each_entry = [&](const auto& visit) {
    const auto first_row = [&](int64_t band) {
      return std::lower_bound(a.row_ptr.begin(), a.row_ptr.end(), nnz * band / bands) - a.row_ptr.begin();
    };
    parallel_pieces(bands, 1, [&](int64_t band, int64_t) {
      for (int64_t row = first_row(band), end = first_row(band + 1); row < end; ++row) {
        for (int64_t k = a.row_ptr[row]; k < a.row_ptr[row + 1]; ++k)
          visit(counts[band * a.cols + a.col[k]], row, k);
      }
    });
  };
  for_each_entry([](int32_t& count, int64_t, int64_t) { ++count; });

  // Each count becomes the place of its band's first entry in that row of the transpose.
  Csr t{a.cols, a.rows, Buffer<int64_t>(a.cols + 1), Buffer<int32_t>(nnz)};
  int32_t placed = 0;
  for (int64_t col = 0; col < a.cols; ++col) {
    t.row_ptr[col] = placed;
    for (int64_t band = 0; band < bands; ++band) placed += std::exchange(counts[band * a.cols + col], placed);
  }
  t.row_ptr[a.cols] = placed;

  Bytes entries(nnz * static_cast<int64_t>(sizeof(T)));
  T* moved = reinterpret_cast<T*>(entries.data());
  for_each_entry([&](int32_t& place, int64_t row, int64_t k) {
    t.col[place] = static_cast<int32_t>(row);
    moved[place++] = conjugated ? conjugate_of(values[k]) : values[k];
  });
  return {std::move(t), std::move(entries)};
}

}  // namespace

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

HostMatrix transpose_of(const HostMatrix& a, Precision precision, bool conjugated) {
  return with_value_type(precision, [&](auto type) {
    return sorted_by_column(a.csr, reinterpret_cast<const decltype(type)*>(a.values.data()), conjugated);
  });
}

Candidates PeerProducts::candidates(Contender variant, const SpmvOperands& operands) {
  if (operands.a.shape.nnz == 0 || operands.a.shape.nnz > INT32_MAX)
    throw Skip("the peers run on matrices of 1 to 2^31 - 1 entries");
  Candidates own = peers_.candidates(variant, operands);
  if (operands.trans == Trans::n) return own;
  if (!transpose_) transpose_ = transpose_of(operands.a, operands.precision, operands.trans == Trans::c);
  const SpmvOperands untransposed{operands.precision, Trans::n,   operands.alpha, operands.beta,
                                  *transpose_,        operands.x, operands.y,     operands.vector_bytes};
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
