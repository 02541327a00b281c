#include "driver/kernels/hyb/product.hpp"

#include <cmath>

#include "driver/kernels/input_files.hpp"
#include "driver/problem/matrix_market.hpp"

namespace minimove::driver {
namespace {

Bytes first_contents(const Case& c, const char* key, const std::string& file, int64_t length, Init init,
                     Stream stream) {
  const Numbers read = file.empty() ? Numbers() : read_vector_file(c, key, file, length);
  const Fill fill =
      file.empty() ? numbers(c.precision, init, c.seed, stream, length) : converted(c.precision, read);
  return materialise(fill, length, size_of(c.precision));
}

}  // namespace

ProductProblem::ProductProblem(Case c, ProductParameters own, std::shared_ptr<const HostMatrix> host)
    : case_(std::move(c)),
      own_(std::move(own)),
      host_(std::move(host)),
      first_x_(first_contents(case_, "x", own_.x, own_.x_length(host_->shape), case_.init, Stream::x)),
      first_y_(first_contents(case_, "y", own_.y, own_.y_length(host_->shape), case_.init, Stream::y)),
      x_(case_, "x", device_space(case_), case_.precision, own_.x_length(host_->shape),
         copied(first_x_.data(), size_of(case_.precision))),
      y_(case_, "y", device_space(case_), case_.precision, own_.y_length(host_->shape),
         copied(first_y_.data(), size_of(case_.precision))) {
  shape = host_->shape;
}

void ProductProblem::prepare_y(Contender variant) {
  if (own_.beta != 0.0) return;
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
        return reference::spmv("NTC"[static_cast<int>(own_.trans)], own_.alpha, host_->pattern(),
                               typed(host_->values), typed(first_x_), own_.beta, typed(first_y_));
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
    if (!ours || (own_.tolm > 0 && !reference::within_upstream_tolerance(expected.value, found,
                                                                         is_single(precision), own_.tolm))) {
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
  if (own_.save.empty()) return;
  write_matrix_market(case_.path(own_.save), case_.precision, y_.download().data(), y_.count());
}

/// Each call multiplies what y held by beta. It may grow or shrink by 2^32 before it is restored.
int64_t ProductProblem::stable_calls() const {
  if (own_.beta == 0.0) return INT64_MAX;
  const double bits_a_call = std::abs(std::log2(std::abs(own_.beta)));
  return static_cast<int64_t>(std::clamp(32 / bits_a_call, 1.0, 1e9));
}

}  // namespace minimove::driver
