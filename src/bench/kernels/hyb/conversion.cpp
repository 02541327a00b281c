// csr2hyb and hyb2csr.
#include "bench/kernels/hyb/hyb.hpp"
#include "bench/kernels/problems.hpp"

namespace minimove::driver {
namespace {

template <class T>
void restore(const Exec& exec, const HybMatrix<T>& hyb, const DeviceCsr& csr, Variant variant) {
  hyb2csr(exec, hyb, view_of<T>(csr.val), view_of<int64_t>(csr.row_ptr), view_of<int32_t>(csr.col), variant);
}

template <class View>
Output output_of(const View& view) {
  return {reinterpret_cast<std::byte*>(view.data()),
          static_cast<int64_t>(view.extent(0) * sizeof(typename View::value_type))};
}

template <class T>
class ToHybProblem : public Problem {
 public:
  ToHybProblem(Case c, std::shared_ptr<const HostMatrix> host)
      : case_(std::move(c)), host_(std::move(host)), csr_(case_, *host_) {
    shape = host_->shape;
  }

  Candidates candidates(Contender contender) override {
    return only({"", [this, variant = library_method(contender).variant()](const Queue& queue) {
                   variant_ = variant;
                   hyb_ = {};
                   hyb_ = convert<T>(queue.exec(), *host_, csr_, variant_);
                 }});
  }

  void reset() override { hyb_ = {}; }

  /// Against the serial conversion, and then back again.
  Fault check() override {
    const auto sizes = [](const MatrixShape& s) {
      return fmt::format("{} x {}, nnz {}, ELL width {}, COO entries {}", s.rows, s.cols, s.nnz, s.ell_width,
                         s.coo_nnz);
    };
    const std::string found = sizes({hyb_.rows, hyb_.cols, hyb_.nnz, hyb_.ell_width, hyb_.coo_nnz});
    if (found != sizes(shape)) return "expected " + sizes(shape) + ", found " + found;
    reference::Hyb want;
    run_reference([&] {
      want = reference::to_hyb(host_->pattern(), host_->values.data(), sizeof(T), shape.ell_width,
                               static_cast<int>(host_->spec.base));
    });
    for (Fault fault :
         {check_bytes("ell_col", Precision::i32, hyb_.ell_col.data(), want.ell_col.data(), hyb_.ell_nnz()),
          check_bytes("ell_val", case_.precision, hyb_.ell_val.data(), want.ell_val.data(), hyb_.ell_nnz()),
          check_bytes("coo_row", Precision::i32, hyb_.coo_row.data(), want.coo_row.data(), hyb_.coo_nnz),
          check_bytes("coo_col", Precision::i32, hyb_.coo_col.data(), want.coo_col.data(), hyb_.coo_nnz),
          check_bytes("coo_val", case_.precision, hyb_.coo_val.data(), want.coo_val.data(), hyb_.coo_nnz),
          csr_.check()}) {
      if (fault) return fault;
    }
    const DeviceCsr back(case_, *host_);
    back.blank(case_);
    restore(device::queue().exec(), hyb_, back, variant_);
    const Fault fault = back.check();
    return fault ? "after the round trip, " + *fault : fault;
  }

  std::vector<Output> outputs() override {
    return {output_of(hyb_.ell_val), output_of(hyb_.ell_col), output_of(hyb_.coo_val),
            output_of(hyb_.coo_row), output_of(hyb_.coo_col)};
  }

 private:
  Case case_;
  std::shared_ptr<const HostMatrix> host_;
  DeviceCsr csr_;
  Variant variant_ = Variant::baseline;  ///< That of the last call.
  HybMatrix<T> hyb_;
};

template <class T>
class ToCsrProblem : public Problem {
 public:
  ToCsrProblem(const Case& c, const HybSpec& spec)
      : case_(c),
        host_(convertible_matrix(c, spec)),
        csr_(c, *host_),
        hyb_(convert<T>(device::queue().exec(), *host_, csr_, Variant::baseline)) {
    shape = host_->shape;
  }

  Candidates candidates(Contender contender) override {
    return only({"", [this, variant = library_method(contender).variant()](const Queue& queue) {
                   restore(queue.exec(), hyb_, csr_, variant);
                 }});
  }
  void reset() override { csr_.blank(case_); }
  Fault check() override { return csr_.check(); }
  std::vector<Output> outputs() override {
    return {csr_.val.output(), csr_.col.output(), csr_.row_ptr.output()};
  }

 private:
  Case case_;
  std::shared_ptr<const HostMatrix> host_;
  DeviceCsr csr_;
  HybMatrix<T> hyb_;
};

std::unique_ptr<Problem> make_to_hyb(const Case& c, const HybSpec& spec) {
  const bool width_on_trial = c.check_status && spec.partition == HybPartition::user;
  const auto host =
      width_on_trial ? std::make_shared<const HostMatrix>(c, spec) : convertible_matrix(c, spec);
  return with_library_type(c.precision, [&](auto type) -> std::unique_ptr<Problem> {
    using T = decltype(type);
    if (host->refusal().empty()) return std::make_unique<ToHybProblem<T>>(c, host);
    return status_problem(
        {{host->refusal(), Status::invalid_value, [c, host](const Queue& queue, Variant variant) {
            convert<T>(queue.exec(), *host, DeviceCsr(c, *host), variant);
          }}});
  });
}

template <class T>
struct ConversionArguments {
  int64_t rows, cols;
  Span<T> val;
  Span<int64_t> row_ptr;
  Span<int32_t> col;
  Descriptor descriptor;
  Partition partition = Partition::user;
  int64_t width = 1;
};

/// The rules that both directions have, and for csr2hyb those on the sizes and the partition.
template <class T>
std::vector<Probe> conversion_probes(const Case& c, bool to_hyb) {
  using Arguments = ConversionArguments<T>;
  const auto matrix = std::make_shared<const ProbeMatrix>(c);
  std::vector<Probe> probes;
  const auto add = [&](const char* what, Status expected, void (*spoil)(Arguments&)) {
    Arguments a{matrix->host.shape.rows, matrix->host.shape.cols, view_of<T>(matrix->csr.val),
                view_of<int64_t>(matrix->csr.row_ptr), view_of<int32_t>(matrix->csr.col)};
    spoil(a);
    probes.push_back({what, expected, [a, matrix, to_hyb](const Queue& queue, Variant variant) {
                        if (to_hyb)
                          return void(csr2hyb(queue.exec(), a.rows, a.cols, a.descriptor, a.val, a.row_ptr,
                                              a.col, a.partition, a.width, variant));
                        HybMatrix<T> hyb = convert<T>(queue.exec(), matrix->host, matrix->csr, variant);
                        hyb.rows = a.rows;
                        hyb.descriptor = a.descriptor;
                        hyb2csr(queue.exec(), hyb, a.val, a.row_ptr, a.col, variant);
                      }});
  };
  add("sound arguments", Status::success, [](Arguments&) {});
  add("rows < 0", Status::invalid_size, [](Arguments& a) { a.rows = -1; });
  add("a symmetric matrix", Status::not_implemented,
      [](Arguments& a) { a.descriptor.type = MatrixType::symmetric; });
  add("unsorted storage", Status::requires_sorted_storage,
      [](Arguments& a) { a.descriptor.storage = Storage::unsorted; });
  add("base 2", Status::invalid_value, [](Arguments& a) { a.descriptor.base = 2; });
  add("null values", Status::invalid_pointer, [](Arguments& a) { a.val = {}; });
  add("null row pointers", Status::invalid_pointer, [](Arguments& a) { a.row_ptr = {}; });
  add("null columns", Status::invalid_pointer, [](Arguments& a) { a.col = {}; });
  if (!to_hyb) return probes;
  add("cols < 0", Status::invalid_size, [](Arguments& a) { a.cols = -1; });
  add("an unknown partition", Status::invalid_value,
      [](Arguments& a) { a.partition = static_cast<Partition>(3); });
  add("a negative width", Status::invalid_value, [](Arguments& a) { a.width = -1; });
  add("a width past the limit", Status::invalid_value, [](Arguments& a) { a.width = INT64_MAX; });
  add("a column out of range", Status::invalid_value, [](Arguments& a) { a.cols = 2; });
  add("no rows, null arrays and a bad width", Status::success,
      [](Arguments& a) { a = {0, 5, {}, {}, {}, {}, Partition::user, -1}; });
  return probes;
}

HybSpec small_stencil() {
  HybSpec spec{{MatrixKind::stencil5}};
  spec.matrix.grid = 4;
  return spec;
}

}  // namespace

ProbeMatrix::ProbeMatrix(const Case& c) : host(c, small_stencil()), csr(c, host) {}

std::unique_ptr<Problem> negative_size_problem(const MatrixSpec& spec) {
  return status_problem(
      {{"a negative size", Status::invalid_size, [spec](const Queue& queue, Variant variant) {
          csr2hyb(queue.exec(), spec.rows, spec.cols == unset ? spec.rows : spec.cols, {}, Span<float>(),
                  Span<int64_t>(), Span<int32_t>(), Partition::automatic, 0, variant);
        }}});
}

std::shared_ptr<const HostMatrix> convertible_matrix(const Case& c, const HybSpec& spec) {
  auto host = std::make_shared<const HostMatrix>(c, spec);
  if (!host->refusal().empty())
    throw Skip("partition " + name_of(spec.partition) + " does not apply: " + host->refusal());
  return host;
}

std::unique_ptr<Problem> make_conversion(const Case& c) {
  return with_library_type(c.precision, [&](auto type) -> std::unique_ptr<Problem> {
    const auto* bad = c.own.as_if<BadArgParameters>();
    const auto& p = (bad != nullptr ? bad->of : c.own).as<ConversionParameters>();
    const bool to_hyb = p.direction == ConversionParameters::Direction::to_hyb;
    if (bad != nullptr) return status_problem(conversion_probes<decltype(type)>(c, to_hyb));
    if (p.has_negative_size(c)) return negative_size_problem(p.matrix);
    if (to_hyb) return make_to_hyb(c, p);
    return std::make_unique<ToCsrProblem<decltype(type)>>(c, p);
  });
}

}  // namespace minimove::driver
