#include "bench/kernels/hyb/sparse.hpp"

#include "bench/problem/matrices.hpp"
#include "common/matrix/entries.hpp"

namespace minimove::driver {
namespace {

Csr matrix_of(const Case& c, const MatrixSpec& spec) {
  if (spec.kind != MatrixKind::file) return generate_matrix(spec, c.seed);
  Csr csr = to_csr(read_entries(c.path(spec.source())));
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
