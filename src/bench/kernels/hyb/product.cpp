#include "bench/kernels/hyb/product.hpp"

#include <atomic>
#include <cmath>

#include "bench/device/team.hpp"
#include "common/functions/input_files.hpp"
#include "common/support/parallel.hpp"

namespace minimove::driver {
namespace {

using Operands = ProductProblem::Operands;

/// Up to this size any entry that the bound could hide calls for the exact check. Above it, where that check
/// takes time, only an entry of typical size does.
constexpr int64_t most_entries_of_small_matrix = 1 << 22;

/// A rank's own part of x, and then its halo.
Fill with_halo(const Fill& whole, const MatrixShare& share, int64_t size) {
  return [=, &share](std::byte* out, int64_t first, int64_t count) {
    const int64_t own = std::clamp<int64_t>(share.own_cols - first, 0, count);
    whole(out, share.first_col + first, own);
    for (int64_t i = own; i < count; ++i) whole(out + i * size, share.whole_column(first + i), 1);
  };
}

Bytes first_contents(const Case& c, Operands operands, const ProductParameters& own, const HostMatrix& a,
                     Stream stream) {
  const bool is_x = stream == Stream::x;
  const char* key = is_x ? "x" : "y";
  const std::string& file = is_x ? own.x : own.y;
  const int64_t count = is_x ? own.x_length(a.shape) : own.y_length(a.shape);
  const int64_t length = !a.share ? count : is_x ? a.share->x_length : a.share->y_length;
  const Numbers read = file.empty() ? Numbers() : read_vector_file(c, key, file, length);
  const Fill fill = operands == Operands::whole ? small_whole_numbers(c.precision, c.seed, stream)
                    : file.empty()              ? numbers(c.precision, c.init, c.seed, stream, length)
                                                : converted(c.precision, read);
  const int64_t size = size_of(c.precision);
  return materialise(!a.share ? fill
                     : is_x   ? with_halo(fill, *a.share, size)
                              : shifted(fill, a.share->first_row),
                     count * own.vectors, size);
}

template <class I>
Buffer<I> copy_of(const Buffer<I>& indices) {
  Buffer<I> copy(indices.size());
  std::copy(indices.begin(), indices.end(), copy.begin());
  return copy;
}

std::shared_ptr<const HostMatrix> with_whole_numbers(const HostMatrix& a, const Case& c) {
  const auto twin =
      std::make_shared<HostMatrix>(Csr{a.csr.rows, a.csr.cols, copy_of(a.csr.row_ptr), copy_of(a.csr.col)},
                                   materialise(small_whole_numbers(c.precision, c.seed, Stream::values),
                                               a.csr.nnz(), size_of(c.precision)));
  twin->spec = a.spec;
  twin->shape = a.shape;
  twin->share = a.share;
  return twin;
}

}  // namespace

ProductProblem::ProductProblem(Case c, ProductParameters own, std::shared_ptr<const HostMatrix> host,
                               Operands operands)
    : operands_(operands),
      case_(std::move(c)),
      own_(std::move(own)),
      host_(std::move(host)),
      first_x_(first_contents(case_, operands, own_, *host_, Stream::x)),
      first_y_(first_contents(case_, operands, own_, *host_, Stream::y)),
      x_(case_, "x", device_space(case_), case_.precision, own_.x_length(host_->shape) * own_.vectors,
         copied(first_x_.data(), size_of(case_.precision))),
      y_(case_, "y", device_space(case_), case_.precision, own_.y_length(host_->shape) * own_.vectors,
         copied(first_y_.data(), size_of(case_.precision))) {
  shape = host_->shape;
}

void ProductProblem::prepare_y(Contender variant) {
  if (own_.beta != 0.0) return;
  const Fill fill =
      numbers(case_.precision, is_peer(variant) ? Init::random : Init::nan, case_.seed, Stream::y, 0);
  parallel_shares(y_.count(), [&](int64_t begin, int64_t end) {
    fill(first_y_.data() + begin * size_of(case_.precision), begin, end - begin);
  });
}

void ProductProblem::reset() {
  x_.reset();
  y_.reset();
}

std::vector<reference::Expected> ProductProblem::expected_of(int64_t v) const {
  return with_value_type(case_.precision, [&](auto type) {
    using T = decltype(type);
    const auto vector_in = [&](const Bytes& all, int64_t length) {
      std::vector<T> own(length);
      for (int64_t i = 0; i < length; ++i)
        own[i] = reinterpret_cast<const T*>(all.data())[own_.place(i, v, length)];
      return own;
    };
    const std::vector<T> x = vector_in(first_x_, x_.count() / own_.vectors),
                         y = vector_in(first_y_, y_.count() / own_.vectors);
    return reference::spmv("NTC"[static_cast<int>(own_.trans)], own_.alpha, host_->pattern(),
                           reinterpret_cast<const T*>(host_->values.data()), x.data(), own_.beta, y.data());
  });
}

/// Each vector's reference is serial, and owes nothing to the others'.
void ProductProblem::find_expected() {
  std::vector<std::vector<reference::Expected>> all(own_.vectors);
  std::atomic<bool> lacks_memory{false};
  run_reference([&] {
    parallel_pieces(own_.vectors, 1, [&](int64_t begin, int64_t end) {
      try {
        for (int64_t v = begin; v < end; ++v) all[v] = expected_of(v);
      } catch (const std::bad_alloc&) {
        lacks_memory = true;
      }
    });
  });
  if (lacks_memory) throw std::bad_alloc();
  expected_ = std::move(all);
  const bool small = shape.nnz <= most_entries_of_small_matrix;
  for (std::vector<reference::Expected>& vector : expected_) {
    for (reference::Expected& expected : vector) {
      if (operands_ == Operands::whole) expected = {expected.value, 0};
      needs_twin_ = needs_twin_ || expected.hides_typical || (small && expected.hides_smallest);
    }
  }
}

Problem* ProductProblem::exact_twin(const std::function<void()>& before_making) {
  if (case_.distributed) needs_twin_ = case_.team->largest(needs_twin_ ? 1 : 0) > 0;
  if (twin_ || !needs_twin_) return twin_.get();
  before_making();
  Case c = case_;
  c.timing = false;
  ProductParameters own = own_;
  own.x = own.y = own.save = "";
  own.tolm = 0;
  // Kernels take their own paths for 0 and 1.
  if (own.alpha != 1.0) own.alpha = -1;
  if (own.beta != 0.0 && own.beta != 1.0) own.beta = 2;
  twin_ = product_problem(c, own, with_whole_numbers(*host_, c), Operands::whole);
  return twin_.get();
}

ProductProblem::Comparison ProductProblem::compare(const Bytes& y, int64_t first, int64_t end) const {
  using reference::Finding;
  const Precision precision = case_.precision;
  const int64_t length = y_.count() / own_.vectors;
  Comparison seen;
  for (int64_t i = first; i < end; ++i) {
    for (int64_t v = 0; v < own_.vectors; ++v) {
      const reference::Expected& expected = expected_[v][i];
      const std::complex<double> found = element(precision, y.data(), own_.place(i, v, length));
      const auto mismatch = [&](const std::string& margin) {
        return fmt::format("y[{}]{}: expected {}{}, found {}",
                           i + (host_->share ? host_->share->first_row : 0),
                           own_.vectors > 1 ? fmt::format(" of vector {}", v) : "",
                           value_text(precision, expected.value), margin, value_text(precision, found));
      };
      const Finding finding = reference::judge(expected, found, is_complex(precision));
      if (finding == Finding::wrong) {
        const bool has_margin = expected.bound > 0 && std::isfinite(std::abs(expected.value));
        return {mismatch(has_margin ? fmt::format(" within {:.3g}", expected.bound) : "")};
      }
      if (finding != Finding::right && seen.doubt.empty()) {
        seen.doubt = fmt::format("the input {} {} on the way to {}",
                                 finding == Finding::overflow ? "overflows" : "underflows",
                                 name_of(precision), mismatch(""));
      }
      if (finding != Finding::right || expected.may_be_nan) continue;
      if (own_.tolm > 0 &&
          !reference::within_upstream_tolerance(expected.value, found, is_single(precision), own_.tolm))
        return {mismatch(" within rocSPARSE's tolerance")};
      if (!std::isfinite(std::norm(expected.value))) continue;
      seen.error += std::norm(found - expected.value);
      seen.size += std::norm(expected.value);
    }
  }
  return seen;
}

Fault ProductProblem::check() {
  if (expected_.empty()) find_expected();
  const Bytes y = y_.download();
  constexpr int64_t piece = 1 << 16;
  const int64_t length = y_.count() / own_.vectors;
  std::vector<Comparison> pieces(length / piece + 1);
  parallel_pieces(static_cast<int64_t>(pieces.size()), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      pieces[i] = compare(y, i * piece, std::min(length, (i + 1) * piece));
  });
  double error = 0, size = 0;
  doubt.clear();
  for (const Comparison& seen : pieces) {
    if (seen.fault) return seen.fault;
    if (doubt.empty()) doubt = seen.doubt;
    error += seen.error;
    size += seen.size;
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
