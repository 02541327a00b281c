#include "common/functions/hyb.hpp"

#include <limits>
#include <utility>

#include "common/functions/input_files.hpp"
#include "common/matrix/sizes.hpp"

namespace minimove::driver {
namespace {

const Names partition_names{"auto", "user", "max"};

void check_user_width(const Case& c, const MatrixParameters& p) {
  if (p.partition != HybPartition::user || p.ell_width == unset || c.check_status) return;
  if (const std::string refusal = width_refusal(p.expected_shape(c), p.ell_width); !refusal.empty())
    throw KeyError("ell_width", refusal);
}

void complete_distribution(Case& c, const ProductParameters& p) {
  if (!c.distributed) {
    const char* const cause = "needs 'distributed: true'";
    if (std::exchange(c.route, MpiRoute::automatic) != MpiRoute::automatic)
      c.dropped.emplace_back("route", cause);
    if (c.entries_per_rank != unset)
      throw KeyError("entries_per_rank", fmt::format("'entries_per_rank' {}", cause));
    return;
  }
  if (c.memory_share > 0 || c.cache_multiple > 0) {
    throw KeyError("distributed",
                   "memory_share and cache_multiple may give each device another size, so a distributed "
                   "product cannot take them; "
                   "'entries_per_rank' makes it grow with the ranks");
  }
  if (p.partition != HybPartition::automatic)
    throw KeyError(
        "partition",
        "each rank of a distributed product chooses its own ELL width, so 'partition' must be 'auto'");
}

}  // namespace

const std::string& name_of(HybPartition partition) { return partition_names[static_cast<size_t>(partition)]; }

std::string width_refusal(const MatrixShape& shape, int64_t width) {
  if (shape.rows == 0 || shape.cols == 0) return {};
  const int64_t limit = width_limit(shape.rows, shape.nnz);
  if (width >= 0 && width <= limit) return {};
  return fmt::format(
      "ELL width {} ({:.0f} slots for {} entries) is outside 0 to {}, about twice the mean row length", width,
      static_cast<double>(width) * static_cast<double>(shape.rows), shape.nnz, limit);
}

Keys MatrixParameters::keys() {
  return {{"matrix", &matrix, Shown::bare},
          {"partition", slot::Choice(&partition, partition_names)},
          {"ell_width", slot::Count{&ell_width}},
          {"ell_factor", slot::Factor{&ell_factor}},
          {"base", slot::Count{&base, 0, 1}}};
}

bool MatrixParameters::has_negative_size(const Case& c) const {
  const auto negative = [](int64_t size) { return size < 0 && size != unset; };
  return c.check_status && (negative(matrix.rows) || negative(matrix.cols));
}

MatrixShape MatrixParameters::expected_shape(const Case& c) const {
  if (has_negative_size(c)) return {};
  return matrix.kind == MatrixKind::file ? file_shape : estimate_shape(matrix);
}

void MatrixParameters::complete(Case& c) {
  if (partition == HybPartition::user && (ell_width == unset) == !ell_factor) {
    throw KeyError("partition", "partition 'user' needs one of 'ell_width' and 'ell_factor'");
  }
  if (partition != HybPartition::user) {
    const char* const cause = "needs 'partition: user'";
    if (std::exchange(ell_width, unset) != unset) c.dropped.emplace_back("ell_width", cause);
    if (std::exchange(ell_factor, std::nullopt)) c.dropped.emplace_back("ell_factor", cause);
  }
  if (ell_width != unset && !c.check_status) require_count("ell_width", ell_width, 0);
  if (has_negative_size(c)) return;
  if (c.sized_by_machine()) {
    const MatrixKnob knob = matrix_knob(matrix.kind);
    if (knob.field == nullptr || matrix.*knob.field != unset || matrix.cols != unset ||
        matrix.entries != unset) {
      throw KeyError("matrix",
                     fmt::format("{} a stencil, mesh, uniform, band or rmat matrix; leave out its grid, "
                                 "rows, cols, entries or scale",
                                 c.entries_per_rank != unset ? "entries_per_rank sizes"
                                                             : "memory_share and cache_multiple size"));
    }
    MatrixSpec largest = matrix;
    largest.*knob.field = knob.most;
    return complete_matrix(largest);
  }
  complete_matrix(matrix);
  if (matrix.kind != MatrixKind::file) check_user_width(c, *this);
}

void MatrixParameters::check_files(const Case& c) {
  if (matrix.kind != MatrixKind::file) return;
  file_shape = check_matrix_file(c, matrix);
  if (matrix.order != MatrixOrder::none && file_shape.rows != file_shape.cols) {
    throw KeyError("order", fmt::format("'order' needs a square matrix, but {} is {} x {}",
                                        quote(matrix.file), file_shape.rows, file_shape.cols));
  }
  check_user_width(c, *this);
}

SizeKnob MatrixParameters::size_knob() {
  const MatrixKnob knob = matrix_knob(matrix.kind);
  if (knob.field == nullptr) throw Skip("this kind of matrix has no one size for the machine to set");
  return {&(matrix.*knob.field), knob.most};
}

bool MatrixParameters::could_have(const Case& c, const MatrixShape& shape) const {
  return has_negative_size(c) || is_possible_shape(matrix, shape);
}

Work ConversionParameters::work(const Case& c, const MatrixShape& shape) const {
  const double size = size_of(c.precision);
  const auto nnz = static_cast<double>(shape.nnz);
  const double ell = static_cast<double>(shape.rows) * static_cast<double>(shape.ell_width);
  const auto coo = static_cast<double>(shape.coo_nnz);
  Work work;
  work.bytes = 4 * (static_cast<double>(shape.rows) + 1 + ell + 2 * coo) + size * (nnz + ell + coo);
  // Not the padding, which the way back to CSR need not read.
  work.least_bytes = 2 * size * nnz;
  work.working_set = work.bytes + 4 * nnz;
  work.device_bytes = work.host_bytes =
      4 * (csr_bytes(shape, c.precision) + 12 * static_cast<double>(shape.rows));
  return work;
}

Keys ProductParameters::keys() {
  static const Names operations{"N", "T", "C"};
  static const Names layouts{"right", "left"};
  Keys all = MatrixParameters::keys();
  all.insert(all.begin() + 1,
             {{"trans", slot::Choice(&trans, operations)}, {"alpha", &alpha}, {"beta", &beta}});
  all.insert(all.end(), {{"vectors", slot::Count{&vectors, 1, 1024}, Shown::named, false},
                         {"layout", slot::Choice(&layout, layouts), Shown::named, false},
                         {"x", slot::File{&x}},
                         {"y", slot::File{&y}},
                         {"save", slot::File{&save, slot::File::Use::written}},
                         {"tolm", slot::Amount{&tolm}, Shown::hidden}});
  return all;
}

void ProductParameters::complete(Case& c) {
  if (vectors == 1 && std::exchange(layout, VectorLayout::right) != VectorLayout::right)
    c.dropped.emplace_back("layout", "needs 'vectors' of 2 or more");
  if (vectors > 1 && (c.distributed || !(x + y + save).empty()))
    throw KeyError("vectors",
                   "a product of several vectors cannot be distributed, nor take 'x', 'y' or 'save'");
  if (matrix.kind == MatrixKind::file && matrix.order != MatrixOrder::none && !(x + y + save).empty())
    throw KeyError("order",
                   "a file that is reordered cannot take 'x', 'y' or 'save', which keep their order");
  complete_distribution(c, *this);
  MatrixParameters::complete(c);
  for (const auto& [key, value] : {std::pair{"alpha", alpha}, std::pair{"beta", beta}}) {
    if (is_single(c.precision) &&
        std::max(std::abs(value.real()), std::abs(value.imag())) > std::numeric_limits<float>::max()) {
      throw KeyError(key, fmt::format("'{}' is too large for {}", key, name_of(c.precision)));
    }
  }
  for (const auto& [key, value] : {std::pair{"alpha", &alpha}, std::pair{"beta", &beta}}) {
    if (is_complex(c.precision) || value->imag() == 0) continue;
    value->imag(0);
    c.dropped.emplace_back(
        key, "has an imaginary part, but the precision is " + name_of(c.precision) + "; use f32_c or f64_c");
  }
  if (c.sized_by_machine() && !(x.empty() && y.empty()))
    throw KeyError("matrix", "a matrix that the machine sizes cannot take x or y from a file");
}

void ProductParameters::check_files(const Case& c) {
  MatrixParameters::check_files(c);
  if (!x.empty()) read_vector_file(c, "x", x, x_length(expected_shape(c)));
  if (!y.empty()) read_vector_file(c, "y", y, y_length(expected_shape(c)));
}

double ProductParameters::vector_bytes(Precision precision, const MatrixShape& shape) const {
  return size_of(precision) * static_cast<double>(vectors) *
         static_cast<double>(shape.rows + shape.cols + (beta != 0.0 ? y_length(shape) : 0));
}

Work ProductParameters::work(const Case& c, const MatrixShape& shape) const {
  const auto nnz = static_cast<double>(shape.nnz);
  const auto ends = static_cast<double>(shape.rows + shape.cols);
  const double size = size_of(c.precision);
  const double entries = nnz * (4 + size);
  const auto count = static_cast<double>(vectors);
  Work work;
  work.bytes = entries + vector_bytes(c.precision, shape);
  // A format may do without its indices, no entry may need most of x, and with beta = 1 an empty row leaves y
  // alone.
  work.least_bytes = size * (nnz + (beta != 1.0 ? count * static_cast<double>(y_length(shape)) : 0));
  work.flops = count * (is_complex(c.precision) ? 4 : 1) *
               (2 * nnz + (beta != 0.0 ? static_cast<double>(y_length(shape)) : 0));
  work.working_set = entries + count * size * ends;
  // The device holds the HYB matrix with its padding, and beside it the CSR or a plan. While a plan is built,
  // it also lists the entries, and again those of one panel.
  work.device_bytes = (trans == Trans::n ? 2.5 : 3.5) * entries + 18 * nnz + (24 + count * size) * ends;
  work.host_bytes = entries + 8 * nnz + count * (48 + 2 * size) * ends;
  // The vectors' references are made side by side, and a transposed one has a running sum for each element.
  if (trans != Trans::n) work.host_bytes += (count - 1) * 48 * ends;
  // The transposed copy, and the counts from which it is made.
  if (is_peer(c.variant) && trans != Trans::n) work.host_bytes += entries + 4 * nnz + 16 * ends;
  // A plan, or a peer's matrix and what its analysis makes of it.
  work.variant_bytes = 2 * entries + (8 + size) * ends;
  work.csr_bytes = csr_bytes(shape, c.precision);
  if (c.distributed) {
    // The rows again, split in two or on their way to be transposed; and on every rank a mesh's numbering, or
    // the whole file.
    const double common = matrix.kind == MatrixKind::mesh ? 8 * ends / static_cast<double>(matrix.unknowns)
                          : matrix.kind == MatrixKind::file && matrix.entries == unset ? 24 * nnz
                                                                                       : 0;
    work.host_bytes += (trans == Trans::n ? 1 : 3) * entries + common * static_cast<double>(c.ranks);
  }
  return work;
}

}  // namespace minimove::driver
