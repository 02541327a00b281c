#include "bench/kernels/hyb/peer_products.hpp"

#include "common/support/parallel.hpp"

namespace minimove::driver {
namespace {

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
