// hybmv with `distributed: true`. docs/ranks.md describes it.
#include <cstring>
#include <deque>

#include "bench/device/timer.hpp"
#include "bench/kernels/hyb/hyb.hpp"
#include "bench/kernels/hyb/peer_products.hpp"
#include "bench/kernels/hyb/product.hpp"
#include "bench/kernels/hyb/share.hpp"

namespace minimove::driver {
namespace {

template <class T>
struct HaloGather {
  T* packed;
  const T* x;
  const int32_t* wanted;

  KOKKOS_INLINE_FUNCTION void operator()(int64_t i) const { packed[i] = x[wanted[i]]; }
};

/// Brings a rank the elements of x that other ranks own. They land in x, after the rank's own part. If it is
/// `direct`, MPI is given device memory, and otherwise pinned memory.
class Halo {
 public:
  Halo(const Case& c, const MatrixShare& share, const Array& x, bool direct)
      : team_(*c.team),
        precision_(c.precision),
        share_(share),
        direct_(direct),
        x_(parcel_of(x)),
        tail_(x_.from(share.own_cols * size_of(c.precision))),
        wanted_(uploaded("halo", share.wanted)),
        outgoing_(allocate_parcel(direct ? device::Space::device : device::Space::pinned,
                                  static_cast<int64_t>(share.wanted.size()) * size_of(c.precision))),
        incoming_(direct ? tail_ : allocate_parcel(device::Space::pinned, tail_.bytes)) {}

  struct UnderWay {
    Transits arrivals, departures;
  };

  /// Packs what the neighbours need, and starts the messages. x must not be in use by earlier work.
  UnderWay start(const Queue& queue) const {
    const int64_t size = size_of(precision_);
    UnderWay messages;
    for (const auto& [rank, first, count] : share_.sources)
      messages.arrivals.push_back(team_.receive(rank, incoming_.part(first * size, count * size)));
    if (share_.wanted.empty()) return messages;
    // A GPU's kernel writes pinned memory across its link.
    with_library_type(precision_, [&](auto type) {
      using T = decltype(type);
      queue.parallel_for(
          "minimove::halo::pack", share_.wanted.size(),
          HaloGather<T>{reinterpret_cast<T*>(outgoing_.data), reinterpret_cast<const T*>(x_.data),
                        reinterpret_cast<const int32_t*>(wanted_.data)});
    });
    queue.exec().fence();
    for (const auto& [rank, first, count] : share_.targets)
      messages.departures.push_back(team_.send(rank, outgoing_.part(first * size, count * size)));
    return messages;
  }

  /// Once the arrivals are done, before the queue's next work. With `beside`, it does not wait for the
  /// earlier.
  void deliver(const Queue& queue, bool beside) const {
    if (direct_ || tail_.bytes == 0) return;
    const Exec& exec = beside ? device::second_queue().exec() : queue.exec();
    Kokkos::deep_copy(exec, bytes_of(tail_), bytes_of<PinnedSpace>(incoming_));
    if (beside) exec.fence();
  }

 private:
  Team& team_;
  Precision precision_;
  const MatrixShare& share_;
  bool direct_;
  Parcel x_, tail_, wanted_, outgoing_, incoming_;
};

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
  double matrix_bytes = 0, plan_bytes = 0, plan_seconds = 0;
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
  TwoProducts made;
  const auto product = [&](const HostMatrix& part, T beta, Span<const T> x, Span<T> y) -> Call {
    const T alpha = scalar_of<T>(own.alpha);
    const HybMatrix<T> hyb = convert<T>(device::queue().exec(), part, DeviceCsr(c, part), Variant::baseline);
    if (!method.tuned()) {
      made.matrix_bytes += static_cast<double>(part.shape.nnz * (4 + sizeof(T)) + part.shape.coo_nnz * 4);
      return [=](const Queue& queue) { hybmv(queue, Operation::none, alpha, hyb, x, beta, y); };
    }
    const auto plan = timed_plan(c, Operation::none, hyb, method, made.plan_seconds);
    made.matrix_bytes += matrix_bytes_of(*plan, x, y);
    made.plan_bytes += static_cast<double>(plan->bytes());
    return [=](const Queue& queue) { hybmv(queue, alpha, *plan, x, beta, y); };
  };
  const int64_t own_cols = rows.interior.shape.cols;
  const int64_t count = rows.boundary.shape.rows;
  made.interior = product(rows.interior, scalar_of<T>(own.beta), Span<const T>(all_x.data<T>(), own_cols),
                          view_of<T>(all_y));
  if (count == 0) return made;
  const Parcel sums = allocate_parcel(device::Space::device, count * sizeof(T));
  const Parcel places = uploaded("halo", rows.boundary_rows);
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

/// The rank's rows are those of op(A).
ProductParameters untransposed(ProductParameters own) {
  own.trans = Trans::n;
  return own;
}

class DistributedProblem : public ProductProblem {
 public:
  DistributedProblem(const Case& c, const ProductParameters& own, std::shared_ptr<const HostMatrix> host,
                     Operands operands)
      : ProductProblem(c, untransposed(own), std::move(host), operands),
        team_(*c.team),
        part_(*host_->share) {
    share = {team_.size(),
             part_.first_row,
             shape.rows,
             shape.nnz,
             static_cast<int64_t>(part_.halo.size()),
             static_cast<int64_t>(part_.sources.size())};
    shape = part_.whole;
  }

  Candidates candidates(Contender variant) override {
    prepare_y(variant);
    // Our halo starts as NaN, and must arrive bit for bit. A peer keeps its own, so there it starts right.
    poisons_halo_ = !is_peer(variant);
    if (is_peer(variant)) {
      return Peers<SharedSpmvOperands>::all().candidates(
          variant,
          {team_, case_.precision, own_.alpha, own_.beta, *host_, x_.data(), y_.data(), vector_bytes()});
    }
    return {[this, variant] { return ours(library_method(variant)); }};
  }

  void reset() override {
    ProductProblem::reset();
    if (!poisons_halo_) return;
    const int64_t size = size_of(case_.precision);
    const Fill nans = numbers(case_.precision, Init::nan, case_.seed, Stream::middle, 0);
    upload(halo(), materialise(nans, halo().bytes / size, size).data());
  }

  Fault check() override {
    const Fault fault = check_halo();
    return fault ? fault : ProductProblem::check();
  }

  std::vector<Output> outputs() override { return {y_.output(), halo()}; }

  void save() override {
    if (own_.save.empty()) return;
    const Bytes own = y_.download();
    std::string whole;
    for (const auto& letter :
         team_.deal({{0, std::string(reinterpret_cast<const char*>(own.data()), own.size())}}))
      whole += letter.second;
    if (team_.rank == 0)
      write_matrix_market(case_.path(own_.save), case_.precision,
                          reinterpret_cast<const std::byte*>(whole.data()), part_.y_length);
  }

 private:
  Output halo() const {
    const int64_t own_bytes = part_.own_cols * size_of(case_.precision);
    return x_.output().part(own_bytes, x_.bytes() - own_bytes);
  }

  Fault check_halo() const {
    const int64_t size = size_of(case_.precision);
    const Bytes found = download(halo());
    const std::byte* expected = first_x_.data() + part_.own_cols * size;
    for (const auto& [rank, first, count] : part_.sources) {
      for (int64_t i = first; i < first + count; ++i) {
        if (std::memcmp(found.data() + i * size, expected + i * size, size) == 0) continue;
        return fmt::format("the halo's x[{}], from {}: expected {}, found {}", part_.halo[i],
                           team_.rank_text(rank),
                           value_text(case_.precision, element(case_.precision, expected, i)),
                           value_text(case_.precision, element(case_.precision, found.data(), i)));
      }
    }
    return std::nullopt;
  }

  double vector_bytes() const { return team_.mean(own_.vector_bytes(case_.precision, host_->shape)); }

  /// The figures of the plans are the ranks' mean, as the byte model is, and their time the longest.
  Implementation ours(const Method& method) const {
    const bool tuned = method.tuned();
    const SplitRows rows(*host_, case_.precision);
    const auto products_by = [&](const Method& which) {
      return with_library_type(case_.precision, [&](auto type) {
        return two_products<decltype(type)>(case_, own_, rows, x_, y_, which);
      });
    };
    const TwoProducts products = products_by(method);
    const auto seconds_by = [&](bool directly) {
      return least_seconds(team_, whole_call(team_, Halo(case_, part_, x_, directly), products, true,
                                             std::make_shared<PhaseLog>()));
    };
    const bool direct = tuned ? team_.goes_direct(case_.route, seconds_by) : !on_gpu;
    const auto log = std::make_shared<PhaseLog>();
    const double moved = team_.mean(products.matrix_bytes) + vector_bytes();
    Implementation made{route_name(direct),
                        whole_call(team_, Halo(case_, part_, x_, direct), products, tuned, log),
                        [moved] { return moved; }};
    made.phases = [log] { return log->typical(); };
    made.reproducible = tuned;
    if (!tuned) return made;
    const double plan_bytes = team_.mean(products.plan_bytes);
    made.plan_bytes = shape.nnz > 0 ? static_cast<int64_t>(plan_bytes) : 0;
    made.plan_seconds = team_.largest(products.plan_seconds);
    if (case_.timing)
      made.without_plan = whole_call(team_, Halo(case_, part_, x_, !on_gpu), products_by(Variant::baseline),
                                     false, std::make_shared<PhaseLog>());
    return made;
  }

  Team& team_;
  const MatrixShare& part_;
  bool poisons_halo_ = true;
};

}  // namespace

std::unique_ptr<Problem> distributed_problem(const Case& c, const ProductParameters& own,
                                             std::shared_ptr<const HostMatrix> host,
                                             ProductProblem::Operands operands) {
  return std::make_unique<DistributedProblem>(c, own, std::move(host), operands);
}

}  // namespace minimove::driver
