// hybmv with `distributed: true`. docs/distributed.md describes it.
#include <deque>

#include "bench/kernels/hyb/halo.hpp"
#include "bench/kernels/hyb/hyb.hpp"
#include "bench/kernels/hyb/peer_products.hpp"
#include "bench/kernels/hyb/share.hpp"
#include "bench/kernels/hyb/shared_product.hpp"
#include "minimove/hyb/hybmv.hpp"

namespace minimove::driver {
namespace {

/// The phases of the latest calls.
class PhaseLog {
 public:
  void add(const Phases& call) {
    if (calls_.size() == most_calls) calls_.pop_front();
    calls_.push_back(call);
  }

  /// The mean over the calls that were neither among the fastest quarter nor among the slowest.
  Phases typical() const {
    std::vector<Phases> sorted(calls_.begin(), calls_.end());
    std::sort(sorted.begin(), sorted.end(),
              [](const Phases& a, const Phases& b) { return a.total() < b.total(); });
    const size_t quarter = (sorted.size() + 1) / 4;
    const auto kept = static_cast<double>(sorted.size() - 2 * quarter);
    Phases mean;
    for (size_t i = quarter; i < sorted.size() - quarter; ++i)
      mean = {mean.computing + sorted[i].computing / kept, mean.packing + sorted[i].packing / kept,
              mean.waiting + sorted[i].waiting / kept};
    return mean;
  }

 private:
  static constexpr size_t most_calls = 1024;
  std::deque<Phases> calls_;
};

/// A rank's product in two parts: one that needs no halo, and one that adds the halo's terms.
struct TwoProducts {
  Call interior, boundary;
  double matrix_bytes = 0, plan_seconds = 0;
};

template <class T>
struct AddToRows {
  T* y;
  const T* sums;
  const int32_t* rows;

  KOKKOS_INLINE_FUNCTION void operator()(int64_t i) const { y[rows[i]] += sums[i]; }
};

template <class T>
TwoProducts two_products(const Case& c, const ProductParameters& own, const SplitRows& rows,
                         const Array& all_x, const Array& all_y, const Method& method) {
  const Exec& exec = device::queue().exec();
  TwoProducts made;
  const auto product = [&](const HostMatrix& part, T beta, Span<const T> x, Span<T> y) -> Call {
    const T alpha = scalar_of<T>(own.alpha);
    const HybMatrix<T> hyb = convert<T>(exec, part, DeviceCsr(c, part), Variant::baseline);
    if (!method.tuned()) {
      made.matrix_bytes += static_cast<double>(part.shape.nnz * (4 + sizeof(T)) + part.shape.coo_nnz * 4);
      return [=](const Queue& queue) { hybmv(queue, Operation::none, alpha, hyb, x, beta, y); };
    }
    // The first plan of a process also loads the analysis kernels, which is no part of a plan's cost.
    if (c.timing) HybPlan<T>(exec, Operation::none, hyb, method).bytes();
    device::fence();
    const Stopwatch watch;
    const auto plan = std::make_shared<const HybPlan<T>>(exec, Operation::none, hyb, method);
    made.plan_seconds += watch.seconds();
    made.matrix_bytes += static_cast<double>(plan->bytes());
    return [=](const Queue& queue) { hybmv(queue, alpha, *plan, x, beta, y); };
  };
  const int64_t own_cols = rows.interior.shape.cols;
  const int64_t count = rows.boundary.shape.rows;
  made.interior = product(rows.interior, scalar_of<T>(own.beta), Span<const T>(all_x.data<T>(), own_cols),
                          view_of<T>(all_y));
  if (count == 0) return made;
  const Parcel sums = allocate_parcel(device::Space::device, count * sizeof(T));
  const Parcel places = uploaded(rows.boundary_rows);
  const Call boundary =
      product(rows.boundary, T(0), Span<const T>(all_x.data<T>() + own_cols, rows.boundary.shape.cols),
              Span<T>(reinterpret_cast<T*>(sums.data), count));
  made.boundary = [=, y = all_y.data<T>()](const Queue& queue) {
    boundary(queue);
    queue.parallel_for("minimove::halo::add", count,
                       AddToRows<T>{y, reinterpret_cast<const T*>(sums.data),
                                    reinterpret_cast<const int32_t*>(places.data)});
  };
  return made;
}

/// With `overlaps`, the interior product runs while the halo travels, and otherwise once it has come.
Call whole_call(Team& team, const Halo& halo, const TwoProducts& products, bool overlaps,
                const std::shared_ptr<PhaseLog>& log) {
  return [=, &team](const Queue& queue) {
    const Stopwatch watch;
    const Halo::UnderWay messages = halo.start(queue);
    const double packing = watch.seconds();
    if (overlaps) products.interior(queue);
    // Waiting counts only once the device has nothing to do.
    double idle_from = watch.seconds();
    bool busy = overlaps && on_gpu;
    team.wait(messages.arrivals, [&] {
      if (!busy) return;
      busy = device::is_busy();
      idle_from = watch.seconds();
    });
    double waiting = busy && device::is_busy() ? 0 : watch.seconds() - idle_from;
    halo.deliver(queue, overlaps);
    if (!overlaps) products.interior(queue);
    if (products.boundary) products.boundary(queue);
    // A neighbour may need this rank's MPI to finish its message, so a GPU is not waited for first.
    const Stopwatch sending;
    team.wait(messages.departures);
    if (!device::is_busy()) waiting += sending.seconds();
    queue.exec().fence();
    log->add({watch.seconds() - packing - waiting, packing, waiting});
  };
}

class DistributedProblem : public SharedProductProblem {
 public:
  using SharedProductProblem::SharedProductProblem;

  Candidates candidates(Contender variant) override {
    prepare_y(variant);
    prepare_halo(variant);
    if (is_peer(variant)) {
      return Peers<SharedSpmvOperands>::all().candidates(
          variant,
          {team_, case_.precision, own_.alpha, own_.beta, *host_, x_.data(), y_.data(), vector_bytes()});
    }
    return {[this, variant] { return ours(library_method(variant)); }};
  }

 private:
  std::unique_ptr<Problem> make_twin(const Case& c, const ProductParameters& own,
                                     std::shared_ptr<const HostMatrix> host) const override {
    return distributed_problem(c, own, std::move(host), Operands::whole);
  }

  double vector_bytes() const { return team_.mean(own_.vector_bytes(case_.precision, host_->shape)); }

  /// The figures of the plans are the ranks' mean, as the byte model is, and their time the longest.
  Implementation ours(const Method& method) const {
    const bool tuned = method.tuned();
    const bool direct = tuned ? team_.goes_direct(case_.route) : !on_gpu;
    const SplitRows rows(*host_, case_.precision);
    const auto products_by = [&](const Method& which) {
      return with_library_type(case_.precision, [&](auto type) {
        return two_products<decltype(type)>(case_, own_, rows, x_, y_, which);
      });
    };
    const TwoProducts products = products_by(method);
    const auto log = std::make_shared<PhaseLog>();
    const double matrix_bytes = team_.mean(products.matrix_bytes);
    const double moved = matrix_bytes + vector_bytes();
    Implementation made{route_name(direct),
                        whole_call(team_, Halo(case_, part_, x_, direct), products, tuned, log),
                        [moved] { return moved; }};
    made.phases = [log] { return log->typical(); };
    made.reproducible = tuned;
    if (!tuned) return made;
    made.plan_bytes = shape.nnz > 0 ? static_cast<int64_t>(matrix_bytes) : 0;
    made.plan_seconds = team_.largest(products.plan_seconds);
    if (case_.timing)
      made.without_plan = whole_call(team_, Halo(case_, part_, x_, !on_gpu), products_by(Variant::baseline),
                                     false, std::make_shared<PhaseLog>());
    return made;
  }
};

}  // namespace

std::unique_ptr<Problem> distributed_problem(const Case& c, const ProductParameters& own,
                                             std::shared_ptr<const HostMatrix> host,
                                             ProductProblem::Operands operands) {
  return std::make_unique<DistributedProblem>(c, own, std::move(host), operands);
}

}  // namespace minimove::driver
