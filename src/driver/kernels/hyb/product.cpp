#include "driver/kernels/hyb/product.hpp"

#include <cmath>

#include "driver/kernels/input_files.hpp"
#include "driver/problem/matrix_market.hpp"

namespace minimove::driver {
namespace {

int64_t x_length(const Case& c, const MatrixShape& shape) {
  return c.trans == Trans::n ? shape.cols : shape.rows;
}
int64_t y_length(const Case& c, const MatrixShape& shape) {
  return c.trans == Trans::n ? shape.rows : shape.cols;
}

Bytes first_contents(const Case& c, const char* key, const std::string& file, int64_t length, Init init,
                     Stream stream) {
  const Numbers read = file.empty() ? Numbers() : read_vector_file(c, key, file, length);
  const Fill fill =
      file.empty() ? numbers(c.precision, init, c.seed, stream, length) : converted(c.precision, read);
  return materialise(fill, length, size_of(c.precision));
}

}  // namespace

ProductProblem::ProductProblem(Case c, std::shared_ptr<const HostMatrix> host)
    : case_(std::move(c)),
      host_(std::move(host)),
      first_x_(first_contents(case_, "x", case_.x, x_length(case_, host_->shape), case_.init, Stream::x)),
      first_y_(first_contents(case_, "y", case_.y, y_length(case_, host_->shape), case_.init, Stream::y)),
      x_(case_, "x", device_space(case_), case_.precision, x_length(case_, host_->shape),
         copied(first_x_.data(), size_of(case_.precision))),
      y_(case_, "y", device_space(case_), case_.precision, y_length(case_, host_->shape),
         copied(first_y_.data(), size_of(case_.precision))) {
  shape = host_->shape;
}

void ProductProblem::prepare_y(Contender variant) {
  if (case_.beta != 0.0) return;
  numbers(case_.precision, is_peer(variant) ? Init::random : Init::nan, case_.seed, Stream::y, 0)(
      first_y_.data(), 0, y_.count());
}

void ProductProblem::reset() {
  x_.reset();
  y_.reset();
}

Fault ProductProblem::check() {
  const Precision precision = case_.precision;
  if (!expected_) {
    run_reference([&] {
      expected_ = with_value_type(precision, [&](auto type) {
        const auto typed = [](const Bytes& bytes) {
          return reinterpret_cast<const decltype(type)*>(bytes.data());
        };
        return reference::spmv("NTC"[static_cast<int>(case_.trans)], case_.alpha, host_->pattern(),
                               typed(host_->values), typed(first_x_), case_.beta, typed(first_y_));
      });
    });
  }
  const Bytes y = y_.download();
  double error = 0;
  double size = 0;
  for (int64_t i = 0; i < y_.count(); ++i) {
    const reference::Expected& expected = (*expected_)[i];
    const std::complex<double> found = element(precision, y.data(), i);
    const bool ours = reference::within_bound(expected, found, is_complex(precision));
    if (!ours || (case_.tolm > 0 && !reference::within_upstream_tolerance(
                                        expected.value, found, is_single(precision), case_.tolm))) {
      return fmt::format(
          "y[{}]: expected {}{}, found {}", i, value_text(precision, expected.value),
          ours ? " within rocSPARSE's tolerance" : fmt::format(" within {:.3g}", expected.bound),
          value_text(precision, found));
    }
    if (!std::isfinite(std::norm(expected.value))) continue;
    error += std::norm(found - expected.value);
    size += std::norm(expected.value);
  }
  norm_error = size > 0 ? std::sqrt(error / size) : 0;
  const Fault fault = y_.check_guards();
  return fault ? fault : x_.check();
}

void ProductProblem::save() {
  write_matrix_market(case_.path(case_.save), case_.precision, y_.download().data(), y_.count());
}

/// Each call multiplies what y held by beta. It may grow or shrink by 2^32 before it is restored.
int64_t ProductProblem::stable_calls() const {
  if (case_.beta == 0.0) return INT64_MAX;
  const double bits_a_call = std::abs(std::log2(std::abs(case_.beta)));
  return static_cast<int64_t>(std::clamp(32 / bits_a_call, 1.0, 1e9));
}

void complete_product(Case& c) {
  complete_matrix_case(c);
  for (const auto& [key, value] : {std::pair{"alpha", c.alpha}, std::pair{"beta", c.beta}}) {
    if (is_single(c.precision) &&
        std::max(std::abs(value.real()), std::abs(value.imag())) > std::numeric_limits<float>::max()) {
      throw KeyError(key, fmt::format("'{}' is too large for {}", key, name_of(c.precision)));
    }
  }
  for (const auto& [key, value] : {std::pair{"alpha", &c.alpha}, std::pair{"beta", &c.beta}}) {
    if (is_complex(c.precision) || value->imag() == 0) continue;
    value->imag(0);
    c.dropped.emplace_back(
        key, "has an imaginary part, but the precision is " + name_of(c.precision) + "; use f32_c or f64_c");
  }
  if (c.sized_by_machine() && !(c.x.empty() && c.y.empty()))
    throw KeyError("matrix", "a matrix that the machine sizes cannot take x or y from a file");
}

void check_product_files(Case& c) {
  check_matrix_case_files(c);
  if (!c.x.empty()) read_vector_file(c, "x", c.x, x_length(c, expected_shape(c)));
  if (!c.y.empty()) read_vector_file(c, "y", c.y, y_length(c, expected_shape(c)));
}

double vector_bytes(const Case& c, const MatrixShape& shape) {
  return size_of(c.precision) *
         static_cast<double>(shape.rows + shape.cols + (c.beta != 0.0 ? y_length(c, shape) : 0));
}

Work product_work(const Case& c, const MatrixShape& shape) {
  const auto nnz = static_cast<double>(shape.nnz);
  const auto ends = static_cast<double>(shape.rows + shape.cols);
  const double size = size_of(c.precision);
  const double matrix = nnz * (4 + size);
  const double real_flops = 2 * nnz + (c.beta != 0.0 ? static_cast<double>(y_length(c, shape)) : 0);
  // The device holds the HYB matrix with its padding, and beside it the CSR or a plan and its scratch.
  return {matrix + vector_bytes(c, shape), (is_complex(c.precision) ? 4 : 1) * real_flops,
          matrix + size * ends, (c.trans == Trans::n ? 2.5 : 3.5) * matrix + (16 + size) * ends,
          matrix + 8 * nnz + (48 + 2 * size) * ends};
}

}  // namespace minimove::driver
