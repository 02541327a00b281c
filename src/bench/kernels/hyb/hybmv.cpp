#include "bench/kernels/hyb/hyb.hpp"
#include "bench/kernels/hyb/peer_products.hpp"
#include "bench/kernels/hyb/product.hpp"
#include "bench/kernels/hyb/share.hpp"
#include "bench/kernels/problems.hpp"
#include "bench/problem/survey.hpp"

namespace minimove::driver {
namespace {

struct NoWork {
  KOKKOS_INLINE_FUNCTION void operator()(int64_t) const {}
};

void time_launches(const Call& product, const std::function<double(const Call&)>& seconds_of,
                   Survey& survey) {
  const Graph counted(device::queue().exec(), [&](const Queue& queue) {
    product(queue);
    survey.launches = queue.recording()->kernels;
  });
  survey.launch_seconds = seconds_of([launches = survey.launches](const Queue& queue) {
    for (int64_t i = 0; i < launches; ++i)
      detail::for_each(queue, "minimove::driver::no_work", on_gpu ? 1 : queue.exec().concurrency(), NoWork());
  });
}

template <class T>
class HybmvProblem : public ProductProblem {
 public:
  HybmvProblem(const Case& c, const ProductParameters& own, std::shared_ptr<const HostMatrix> host,
               Operands operands)
      : ProductProblem(c, own, std::move(host), operands),
        op_(own.trans == Trans::n   ? Operation::none
            : own.trans == Trans::t ? Operation::transpose
                                    : Operation::conjugate_transpose),
        alpha_(scalar_of<T>(own.alpha)),
        beta_(scalar_of<T>(own.beta)),
        scalars_(uploaded("scalars", std::vector<T>{alpha_, beta_})) {}

  Candidates candidates(Contender contender) override {
    prepare_y(contender);
    if (is_peer(contender)) {
      hyb_.reset();
      return peers_.candidates(
          contender, {case_.precision, own_.trans, own_.alpha, own_.beta, *host_, x_.data(), y_.data(),
                      own_.vector_bytes(case_.precision, shape), own_.vectors, own_.layout});
    }
    const Method variant = library_method(contender);
    if (!hyb_) hyb_ = convert<T>(device::queue().exec(), *host_, DeviceCsr(case_, *host_), Variant::baseline);
    return {[this, variant] { return !variant.tuned() ? baseline() : planned(variant); }};
  }

 private:
  template <class U>
  auto vectors_in(const Array& array) const {
    const int64_t length = array.count() / own_.vectors;
    return Kokkos::View<U**, Kokkos::LayoutStride, DeviceSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(
        array.data<U>(), Kokkos::LayoutStride(length, own_.place(1, 0, length), own_.vectors,
                                              std::max<int64_t>(1, own_.place(0, 1, length))));
  }

  auto on_device(int which) const {
    return Kokkos::View<const T, DeviceSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(
        reinterpret_cast<const T*>(scalars_.data) + which);
  }

  /// Both forms of the call, from multiply(queue, alpha, beta).
  template <class Multiply>
  Implementation with_both_scalar_modes(const Multiply& multiply, double matrix_bytes) const {
    Implementation ours{
        "", [this, multiply](const Queue& queue) { multiply(queue, alpha_, beta_); },
        [this, matrix_bytes] { return matrix_bytes + own_.vector_bytes(case_.precision, shape); },
        [this, multiply](const Queue& queue) { multiply(queue, on_device(0), on_device(1)); }};
    ours.recordable = true;
    return ours;
  }

  Implementation baseline() const {
    Implementation ours = with_both_scalar_modes(
        [this, hyb = *hyb_](const Queue& queue, const Coefficient<T>& alpha, const Coefficient<T>& beta) {
          hybmv(queue, op_, alpha, hyb, vectors_in<const T>(x_), beta, vectors_in<T>(y_));
        },
        static_cast<double>(own_.vectors * (shape.nnz * (4 + sizeof(T)) + shape.coo_nnz * 4)));
    ours.reproducible = false;
    return ours;
  }

  Implementation planned(const Method& variant) const {
    double seconds = 0;
    const auto plan = timed_plan(case_, op_, *hyb_, variant, seconds);
    Implementation ours = with_both_scalar_modes(
        [this, plan](const Queue& queue, const Coefficient<T>& alpha, const Coefficient<T>& beta) {
          hybmv(queue, alpha, *plan, vectors_in<const T>(x_), beta, vectors_in<T>(y_));
        },
        matrix_bytes_of(*plan, vectors_in<const T>(x_), vectors_in<T>(y_)));
    ours.without_plan = baseline().call;
    if (own_.partition == HybPartition::user) ours.algorithm = "the plan does not depend on the ELL width";
    ours.plan_seconds = seconds;
    ours.plan_bytes = plan->bytes();
    PlanCensus census(plan->rows());
    plan->visit_parts([&](auto... part) { census.add(part...); });
    ours.plan_parts = census.parts();
    ours.survey = [this, census, remedy = plan->remedy(), call = ours.call](const auto& seconds_of) {
      Survey survey = op_ == Operation::none
                          ? survey_of(host_->csr, sizeof(T))
                          : survey_of(transpose_of(*host_, case_.precision, false).csr, sizeof(T));
      survey.row_encodings = census.row_encodings();
      survey.remedy = remedy;
      time_launches(call, seconds_of, survey);
      return survey;
    };
    return ours;
  }

  Operation op_;
  T alpha_, beta_;
  Parcel scalars_;
  std::optional<HybMatrix<T>> hyb_;
  PeerProducts peers_;
};

template <class T>
struct HybmvArguments {
  HybMatrix<T> a;
  Span<T> x, y;
  Operation op = Operation::none;
  Coefficient<T> alpha = 2, beta = 0;
};

template <class T>
std::vector<Probe> hybmv_probes(const Case& c) {
  using Arguments = HybmvArguments<T>;
  using NullScalar = Kokkos::View<T, DeviceSpace>;
  const ProbeMatrix matrix(c);
  const int64_t n = matrix.host.shape.rows;
  const Vector<T> vectors("minimove::driver::probe", 2 * n);
  const Arguments sound{convert<T>(device::queue().exec(), matrix.host, matrix.csr, Variant::baseline),
                        Span<T>(vectors.data(), n), Span<T>(vectors.data() + n, n)};
  device::fence();
  std::vector<Probe> probes;
  const auto add = [&](const char* what, Status expected, void (*spoil)(Arguments&)) {
    Arguments a = sound;
    spoil(a);
    probes.push_back({what, expected, [a, vectors](const Queue& queue, Variant variant) {
                        if (variant == Variant::baseline)
                          return hybmv(queue, a.op, a.alpha, a.a, a.x, a.beta, a.y);
                        const HybPlan<T> plan(queue.exec(), a.op, a.a, variant);
                        hybmv(queue, a.alpha, plan, a.x, a.beta, a.y);
                        device::fence();
                      }});
  };
  add("sound arguments", Status::success, [](Arguments&) {});
  add("an unknown operation", Status::invalid_value, [](Arguments& a) { a.op = static_cast<Operation>(3); });
  add("a triangular matrix", Status::not_implemented,
      [](Arguments& a) { a.a.descriptor.type = MatrixType::triangular; });
  add("unsorted storage", Status::requires_sorted_storage,
      [](Arguments& a) { a.a.descriptor.storage = Storage::unsorted; });
  add("rows < 0", Status::invalid_size, [](Arguments& a) { a.a.rows = -1; });
  add("ELL width < 0", Status::invalid_size, [](Arguments& a) { a.a.ell_width = -1; });
  add("null ELL values", Status::invalid_pointer, [](Arguments& a) { a.a.ell_val = {}; });
  add("null alpha", Status::invalid_pointer, [](Arguments& a) { a.alpha = NullScalar(); });
  add("null beta", Status::invalid_pointer, [](Arguments& a) { a.beta = NullScalar(); });
  add("null x", Status::invalid_pointer, [](Arguments& a) { a.x = {}; });
  add("null y", Status::invalid_pointer, [](Arguments& a) { a.y = {}; });
  add("short y", Status::invalid_size, [](Arguments& a) { a.y = Span<T>(a.y.data(), 3); });
  add("x and y the same", Status::invalid_value, [](Arguments& a) { a.y = a.x; });
  add("alpha 0, beta 1 and null vectors", Status::success,
      [](Arguments& a) { a = {a.a, {}, {}, a.op, 0, 1}; });
  return probes;
}

}  // namespace

std::unique_ptr<Problem> product_problem(const Case& c, const ProductParameters& own,
                                         std::shared_ptr<const HostMatrix> host,
                                         ProductProblem::Operands operands) {
  if (c.distributed) return distributed_problem(c, own, std::move(host), operands);
  return with_library_type(c.precision, [&](auto type) -> std::unique_ptr<Problem> {
    return std::make_unique<HybmvProblem<decltype(type)>>(c, own, std::move(host), operands);
  });
}

std::unique_ptr<Problem> make_product(const Case& c) {
  if (c.own.as_if<BadArgParameters>() != nullptr)
    return status_problem(
        with_library_type(c.precision, [&](auto type) { return hybmv_probes<decltype(type)>(c); }));
  const auto& p = c.own.as<ProductParameters>();
  if (p.has_negative_size(c)) return negative_size_problem(p.matrix);
  return product_problem(c, p, c.distributed ? shared_rows(c, p) : convertible_matrix(c, p),
                         ProductProblem::Operands::own);
}

}  // namespace minimove::driver
