#include "driver/kernels/hyb/sparse.hpp"

#include "driver/kernels/input_files.hpp"
#include "driver/problem/matrices.hpp"

namespace minimove::driver {
namespace {

bool is_empty(const MatrixShape& shape) { return shape.rows == 0 || shape.cols == 0; }

std::string width_refusal(const MatrixShape& shape, int64_t width) {
  if (is_empty(shape)) return {};
  const int64_t limit = reference::width_limit(shape.rows, shape.nnz);
  if (width >= 0 && width <= limit) return {};
  return fmt::format(
      "ELL width {} ({:.0f} slots for {} entries) is outside 0 to {}, about twice the mean row length", width,
      static_cast<double>(width) * static_cast<double>(shape.rows), shape.nnz, limit);
}

void check_user_width(const Case& c) {
  if (c.partition != HybPartition::user || c.ell_width == unset || c.check_status) return;
  if (const std::string refusal = width_refusal(expected_shape(c), c.ell_width); !refusal.empty())
    throw KeyError("ell_width", refusal);
}

int64_t width_of(const Case& c, const reference::Pattern& a, int64_t nnz) {
  if (a.rows == 0 || a.cols == 0) return 0;
  if (c.partition == HybPartition::max) return reference::longest_row(a);
  if (c.partition == HybPartition::automatic) return (nnz + a.rows - 1) / a.rows;
  if (c.ell_width != unset) return c.ell_width;
  const int64_t limit = reference::width_limit(a.rows, nnz);
  return std::min(limit, std::min(c.ell_factor, limit) * (nnz / a.rows));
}

template <class I>
Fill with_base(const Buffer<I>& indices, int64_t base) {
  return [from = indices.data(), base](std::byte* out, int64_t first, int64_t count) {
    for (int64_t i = 0; i < count; ++i) reinterpret_cast<I*>(out)[i] = static_cast<I>(from[first + i] + base);
  };
}

}  // namespace

Names matrix_case_keys() {
  return {"matrix", "partition", "ell_width", "ell_factor", "base", "memory_share", "cache_multiple"};
}

bool has_negative_size(const Case& c) {
  const auto negative = [](int64_t size) { return size < 0 && size != unset; };
  return c.check_status && (negative(c.matrix.rows) || negative(c.matrix.cols));
}

MatrixShape expected_shape(const Case& c) {
  if (has_negative_size(c)) return {};
  return c.matrix.kind == MatrixKind::file ? c.file_shape : estimate_shape(c.matrix);
}

void complete_matrix_case(Case& c) {
  if (c.partition == HybPartition::user && (c.ell_width == unset) == (c.ell_factor == unset)) {
    throw KeyError("partition", "partition 'user' needs one of 'ell_width' and 'ell_factor'");
  }
  for (const auto& [key, value] :
       {std::pair{"ell_width", &c.ell_width}, std::pair{"ell_factor", &c.ell_factor}}) {
    if (c.partition != HybPartition::user && std::exchange(*value, unset) != unset)
      c.dropped.emplace_back(key, "needs 'partition: user'");
  }
  if (c.ell_width != unset && !c.check_status) require_at_least("ell_width", c.ell_width, 0);
  if (has_negative_size(c)) return;
  if (c.sized_by_machine()) {
    const SizeKnob knob = size_knob(c.matrix.kind);
    if (knob.field == nullptr || c.matrix.*knob.field != unset || c.matrix.cols != unset) {
      throw KeyError("matrix",
                     "memory_share and cache_multiple size a stencil, uniform, band or rmat matrix; leave "
                     "out its grid, rows, cols or scale");
    }
    MatrixSpec largest = c.matrix;
    largest.*knob.field = knob.most;
    return complete_matrix(largest);
  }
  complete_matrix(c.matrix);
  if (c.matrix.kind != MatrixKind::file) check_user_width(c);
}

void check_matrix_case_files(Case& c) {
  check_matrix_file(c);
  if (c.matrix.kind == MatrixKind::file) check_user_width(c);
}

HostMatrix::HostMatrix(const Case& c)
    : csr(c.matrix.kind == MatrixKind::file ? to_csr(read_entries(c.path(c.matrix.file)))
                                            : generate_matrix(c.matrix, c.seed)) {
  const Init init = c.init == Init::nan ? Init::random : c.init;
  const Fill fill = csr.values.re.empty() ? numbers(c.precision, init, c.seed, Stream::values, csr.rows)
                                          : converted(c.precision, csr.values);
  values = materialise(fill, csr.nnz(), size_of(c.precision));
  csr.values = Numbers();
  shape = {csr.rows, csr.cols, csr.nnz(), width_of(c, pattern(), csr.nnz())};
  if (refusal().empty()) shape.coo_nnz = reference::entries_past(pattern(), shape.ell_width);
}

std::string HostMatrix::refusal() const { return width_refusal(shape, shape.ell_width); }

DeviceCsr::DeviceCsr(const Case& c, const HostMatrix& host, bool blank)
    : row_ptr(c, "row_ptr", device_space(c), Precision::i64, host.csr.rows + 1,
              blank ? random_bits(8, c.seed, Stream::x) : with_base(host.csr.row_ptr, c.base)),
      col(c, "col_ind", device_space(c), Precision::i32, host.csr.nnz(),
          blank ? random_bits(4, c.seed, Stream::y) : with_base(host.csr.col, c.base)),
      val(c, "val", device_space(c), c.precision, host.csr.nnz(),
          blank ? random_bits(size_of(c.precision), c.seed, Stream::middle)
                : copied(host.values.data(), size_of(c.precision))),
      row_fill_(with_base(host.csr.row_ptr, c.base)),
      col_fill_(with_base(host.csr.col, c.base)),
      host_(host) {
  reset();
}

void DeviceCsr::reset() const {
  for (const Array* array : {&row_ptr, &col, &val}) array->reset();
}

Fault DeviceCsr::check() const {
  if (Fault fault = row_ptr.check(materialise(row_fill_, row_ptr.count(), 8).data())) return fault;
  if (Fault fault = col.check(materialise(col_fill_, col.count(), 4).data())) return fault;
  return val.check(host_.values.data());
}

}  // namespace minimove::driver
