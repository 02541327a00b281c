// exchange: two ranks trade device vectors.
#include "common/functions/exchange.hpp"
#include "bench/device/timer.hpp"
#include "bench/kernels/library.hpp"
#include "bench/kernels/problems.hpp"
#include "bench/reference/moves.hpp"
#include "minimove/transfer/transfer.hpp"

namespace minimove::driver {
namespace {

struct ExchangeOperands {
  Team& team;
  const size_t& partner;  ///< Read at each call.
  Precision precision;
  int64_t n;
  const Array &x, &y;
  int64_t incx, incy;
};

constexpr int64_t usual_chunks = 16, least_chunk_bytes = 256 << 10, most_chunk_bytes = 4 << 20;
/// MPI moves a message only while it is called, so packing must not run far ahead of sending.
constexpr size_t chunks_in_flight = 2;

template <class T>
struct StridedCopy {
  T* to;
  int64_t to_step;
  const T* from;
  int64_t from_step;

  KOKKOS_INLINE_FUNCTION void operator()(int64_t i) const { to[i * to_step] = from[i * from_step]; }
};

/// Within the device.
void copy_elements(const Queue& queue, Precision precision, int64_t n, std::byte* to, int64_t to_step,
                   const std::byte* from, int64_t from_step) {
  with_library_type(precision, [&](auto type) {
    using T = decltype(type);
    queue.parallel_for(
        "minimove::exchange::pack", n,
        StridedCopy<T>{reinterpret_cast<T*>(to), to_step, reinterpret_cast<const T*>(from), from_step});
  });
}

/// In chunks, so that one is sent while others are packed and unpacked. If it is `direct`, MPI is given
/// device memory, and otherwise pinned memory that the library's transfers fill and empty.
class Pipeline {
 public:
  Pipeline(const ExchangeOperands& operands, const Method& method, bool direct)
      : a_(operands),
        size_(size_of(a_.precision)),
        direct_(direct),
        packs_(!direct || a_.incx > 1),
        unpacks_(!direct || a_.incy > 1),
        chunk_(packs_ || unpacks_
                   ? std::clamp(a_.n * size_ / usual_chunks, least_chunk_bytes, most_chunk_bytes) / size_
                   : a_.n),
        outgoing_(packs_ ? buffer() : parcel_of(a_.x)),
        incoming_(unpacks_ ? buffer() : parcel_of(a_.y)),
        workspace_(method, 64) {}

  void operator()(const Queue& queue) const {
    Transits arrivals;
    Transits departures;
    for (int64_t first = 0; first < a_.n; first += chunk_)
      arrivals.push_back(a_.team.receive(a_.partner, chunk_of(incoming_, first)));
    size_t unpacked = 0;
    const auto unpack_next = [&] { unpack(static_cast<int64_t>(unpacked++) * chunk_); };
    const std::function<void()> unpack_arrived = [&] {
      while (unpacked < arrivals.size() && arrivals[unpacked]->is_done()) unpack_next();
    };
    pack(queue, 0);
    for (int64_t first = 0; first < a_.n; first += chunk_) {
      if (departures.size() >= chunks_in_flight)
        a_.team.wait(*departures[departures.size() - chunks_in_flight], Team::Expect::soon, unpack_arrived);
      if (packs_) queue.exec().fence();
      // A GPU packs the next chunk while MPI works on this one. A CPU would only delay it.
      if (on_gpu) pack(queue, first + chunk_);
      departures.push_back(a_.team.send(a_.partner, chunk_of(outgoing_, first)));
      unpack_arrived();
      if (!on_gpu) pack(queue, first + chunk_);
    }
    while (unpacked < arrivals.size()) {
      a_.team.wait(*arrivals[unpacked], Team::Expect::soon, {});
      unpack_next();
    }
    a_.team.wait(departures);
    if (unpacks_) device::second_queue().exec().fence();
  }

 private:
  Parcel buffer() const {
    return allocate_parcel(direct_ ? device::Space::device : device::Space::pinned, a_.n * size_);
  }
  int64_t count_from(int64_t first) const { return std::min(chunk_, a_.n - first); }
  Parcel chunk_of(const Parcel& all, int64_t first) const {
    return all.part(first * size_, count_from(first) * size_);
  }

  void pack(const Queue& queue, int64_t first) const {
    if (!packs_ || first >= a_.n) return;
    const Parcel x = parcel_of(a_.x).from(first * a_.incx * size_);
    const Parcel packed = chunk_of(outgoing_, first);
    if (direct_)
      return copy_elements(queue, a_.precision, count_from(first), packed.data, 1, x.data, a_.incx);
    get_vector_async(queue.exec(), count_from(first), size_, bytes_of(x), a_.incx,
                     bytes_of<PinnedSpace>(packed), 1, workspace_);
  }

  /// On a stream of its own, so that a GPU's link to the host is used both ways at once.
  void unpack(int64_t first) const {
    if (!unpacks_) return;
    const Queue& queue = device::second_queue();
    const Parcel y = parcel_of(a_.y).from(first * a_.incy * size_);
    const Parcel packed = chunk_of(incoming_, first);
    if (direct_)
      return copy_elements(queue, a_.precision, count_from(first), y.data, a_.incy, packed.data, 1);
    set_vector_async(queue.exec(), count_from(first), size_, bytes_of<PinnedSpace>(packed), 1, bytes_of(y),
                     a_.incy, workspace_);
  }

  ExchangeOperands a_;
  int64_t size_;
  bool direct_, packs_, unpacks_;
  int64_t chunk_;
  Parcel outgoing_, incoming_;
  TransferWorkspace workspace_;
};

/// Packs, copies to the host, sends, copies to the device and unpacks, each in turn.
Implementation baseline_exchange(const ExchangeOperands& a) {
  const int64_t bytes = a.n * size_of(a.precision);
  const Parcel out = allocate_parcel(device::Space::device, bytes);
  const Parcel in = allocate_parcel(device::Space::device, bytes);
  const Parcel host_out = on_gpu ? allocate_parcel(device::Space::pinned, bytes) : out;
  const Parcel host_in = on_gpu ? allocate_parcel(device::Space::pinned, bytes) : in;
  return {route_name(!on_gpu), [=](const Queue& queue) {
            copy_elements(queue, a.precision, a.n, out.data, 1, a.x.data(), a.incx);
            if (on_gpu) Kokkos::deep_copy(queue.exec(), bytes_of<PinnedSpace>(host_out), bytes_of(out));
            queue.exec().fence();
            Transits both;
            both.push_back(a.team.receive(a.partner, host_in));
            both.push_back(a.team.send(a.partner, host_out));
            a.team.wait(both);
            if (on_gpu) Kokkos::deep_copy(queue.exec(), bytes_of(in), bytes_of<PinnedSpace>(host_in));
            copy_elements(queue, a.precision, a.n, a.y.data(), a.incy, in.data, 1);
          }};
}

class ExchangeProblem : public Problem {
 public:
  ExchangeProblem(const Case& c, const ExchangeParameters& p)
      : case_(c),
        p_(p),
        x_(c, "x", device_space(c), c.precision, p.extent(p.incx), data_of(c.team->rank, Stream::x)),
        y_(c, "y", device_space(c), c.precision, p.extent(p.incy), data_of(c.team->rank, Stream::y)) {}

  Candidates candidates(Contender variant) override {
    if (is_peer(variant)) throw NoPeer(fmt::format("there is no {} peer for an exchange", name_of(variant)));
    const ExchangeOperands operands{*case_.team, partner, case_.precision, p_.n, x_, y_, p_.incx, p_.incy};
    if (variant == Contender::baseline) return only(baseline_exchange(operands));
    const bool direct = case_.team->goes_direct(case_.route, [&](bool directly) {
      const std::optional<size_t> first = Pairing(p_.which, case_.team->hosts).partner(case_.team->rank, 0);
      partner = first.value_or(0);
      return least_seconds(*case_.team, first ? Call(Pipeline(operands, library_method(variant), directly))
                                              : Call([](const Queue&) {}));
    });
    return only({route_name(direct), Pipeline(operands, library_method(variant), direct)});
  }

  void reset() override {
    x_.reset();
    y_.reset();
  }

  /// The partner's x is made again here, so the check owes nothing to the link.
  Fault check() override {
    const int64_t size = size_of(case_.precision);
    const Bytes theirs = materialise(data_of(partner, Stream::x), x_.count(), size);
    Bytes expected = y_.initial();
    run_reference(
        [&] { reference::copy_matrix(1, p_.n, size, theirs.data(), p_.incx, expected.data(), p_.incy); });
    const Fault fault = y_.check(expected.data());
    return fault ? fault : x_.check();
  }

  std::vector<Output> outputs() override { return {y_.output()}; }

 private:
  /// Each rank's differs, so that a message from the wrong one is caught.
  Fill data_of(size_t rank, Stream stream) const {
    Case own = case_;
    own.seed = static_cast<int64_t>(mix(static_cast<uint64_t>(case_.seed)) + rank);
    return moved_data(own, size_of(case_.precision), stream, p_.n + static_cast<int64_t>(rank));
  }

  Case case_;
  ExchangeParameters p_;
  Array x_, y_;
};

}  // namespace

std::unique_ptr<Problem> make_exchange(const Case& c) {
  const auto& p = c.own.as<ExchangeParameters>();
  if (c.team == nullptr || c.team->size() < 2)
    throw Skip("an exchange needs two ranks or more; start them with mpirun or srun");
  if (Pairing(p.which, c.team->hosts).rounds() == 0) throw Skip("no host has two ranks");
  return std::make_unique<ExchangeProblem>(c, p);
}

}  // namespace minimove::driver
