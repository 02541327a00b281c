#include "bench/kernels/hyb/sparse.hpp"

#include "bench/problem/matrices.hpp"
#include "bench/problem/ordering.hpp"
#include "common/support/parallel.hpp"

namespace minimove::driver {
namespace {

Csr matrix_of(const Case& c, const MatrixSpec& spec) {
  if (spec.kind != MatrixKind::file) return generate_matrix(spec, c.seed);
  Csr csr = read_matrix_file(c, spec);
  if (spec.entries == unset) return csr;
  return repeated_pattern(spec, std::move(csr));
}

int64_t width_of(const HybSpec& spec, const reference::Pattern& a, int64_t nnz) {
  if (a.rows == 0 || a.cols == 0) return 0;
  if (spec.partition == HybPartition::max) return reference::longest_row(a);
  if (spec.partition == HybPartition::automatic) return (nnz + a.rows - 1) / a.rows;
  if (spec.ell_width != unset) return spec.ell_width;
  const int64_t limit = width_limit(a.rows, nnz);
  const int64_t mean = nnz / a.rows;
  // The slack keeps 0.29 x 100 from being rounded down to 28.
  const double width = spec.ell_factor.value_or(0) * static_cast<double>(mean) + 1e-6;
  return static_cast<int64_t>(std::min(width, static_cast<double>(limit)));
}

template <class I>
Fill with_base(const Buffer<I>& indices, int64_t base) {
  return [from = indices.data(), base](std::byte* out, int64_t first, int64_t count) {
    for (int64_t i = 0; i < count; ++i) reinterpret_cast<I*>(out)[i] = static_cast<I>(from[first + i] + base);
  };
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
  const int64_t bands = std::clamp<int64_t>(nnz / std::max<int64_t>(2 * a.cols, 1), 1, 32);
  Buffer<int64_t> counts(bands * a.cols);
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
  for_each_entry([](int64_t& count, int64_t, int64_t) { ++count; });

  // Each count becomes the place of its band's first entry in that row of the transpose.
  Csr t{a.cols, a.rows, Buffer<int64_t>(a.cols + 1), Buffer<int32_t>(nnz)};
  int64_t placed = 0;
  for (int64_t col = 0; col < a.cols; ++col) {
    t.row_ptr[col] = placed;
    for (int64_t band = 0; band < bands; ++band) placed += std::exchange(counts[band * a.cols + col], placed);
  }
  t.row_ptr[a.cols] = placed;

  Bytes entries(nnz * static_cast<int64_t>(sizeof(T)));
  T* moved = reinterpret_cast<T*>(entries.data());
  for_each_entry([&](int64_t& place, int64_t row, int64_t k) {
    t.col[place] = static_cast<int32_t>(row);
    moved[place++] = conjugated ? conjugate_of(values[k]) : values[k];
  });
  return {std::move(t), std::move(entries)};
}

}  // namespace

Bytes take_values(const Case& c, Csr& csr, int64_t first_entry, int64_t all_rows) {
  const Init init = c.init == Init::nan ? Init::random : c.init;
  const Fill fill = csr.values.re.empty()
                        ? shifted(numbers(c.precision, init, c.seed, Stream::values, all_rows), first_entry)
                        : converted(c.precision, csr.values);
  Bytes values = materialise(fill, csr.nnz(), size_of(c.precision));
  csr.values = Numbers();
  return values;
}

HostMatrix::HostMatrix(const Case& c, const HybSpec& hyb)
    : spec(hyb), csr(matrix_of(c, hyb.matrix)), values(take_values(c, csr, 0, csr.rows)) {
  shape = {csr.rows, csr.cols, csr.nnz(), width_of(hyb, pattern(), csr.nnz())};
  if (refusal().empty()) shape.coo_nnz = reference::entries_past(pattern(), shape.ell_width);
}

HostMatrix::HostMatrix(Csr indices, Bytes entries) : csr(std::move(indices)), values(std::move(entries)) {
  shape = {csr.rows, csr.cols, csr.nnz(), width_of(spec, pattern(), csr.nnz())};
  shape.coo_nnz = reference::entries_past(pattern(), shape.ell_width);
}

HostMatrix transpose_of(const HostMatrix& a, Precision precision, bool conjugated) {
  return with_value_type(precision, [&](auto type) {
    return sorted_by_column(a.csr, reinterpret_cast<const decltype(type)*>(a.values.data()), conjugated);
  });
}

DeviceCsr::DeviceCsr(const Case& c, const HostMatrix& host)
    : row_ptr(c, "row_ptr", device_space(c), Precision::i64, host.csr.rows + 1,
              with_base(host.csr.row_ptr, host.spec.base)),
      col(c, "col_ind", device_space(c), Precision::i32, host.csr.nnz(),
          with_base(host.csr.col, host.spec.base)),
      val(c, "val", device_space(c), c.precision, host.csr.nnz(),
          copied(host.values.data(), size_of(c.precision))) {
  for (const Array* array : {&row_ptr, &col, &val}) array->reset();
}

void DeviceCsr::blank(const Case& c) const {
  row_ptr.reset(random_bits(8, c.seed, Stream::x));
  col.reset(random_bits(4, c.seed, Stream::y));
  val.reset(random_bits(size_of(c.precision), c.seed, Stream::middle));
}

Fault DeviceCsr::check() const {
  if (Fault fault = row_ptr.check()) return fault;
  if (Fault fault = col.check()) return fault;
  return val.check();
}

}  // namespace minimove::driver
