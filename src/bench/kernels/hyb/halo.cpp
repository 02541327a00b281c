#include "bench/kernels/hyb/halo.hpp"

namespace minimove::driver {
namespace {

template <class T>
struct HaloGather {
  T* packed;
  const T* x;
  const int32_t* wanted;

  KOKKOS_INLINE_FUNCTION void operator()(int64_t i) const { packed[i] = x[wanted[i]]; }
};

}  // namespace

Halo::Halo(const Case& c, const MatrixShare& share, const Array& x, bool direct)
    : team_(*c.team),
      precision_(c.precision),
      share_(share),
      direct_(direct),
      x_(parcel_of(x)),
      tail_(x_.from(share.own_cols * size_of(c.precision))),
      wanted_(uploaded(share.wanted)),
      outgoing_(allocate_parcel(direct ? device::Space::device : device::Space::pinned,
                                static_cast<int64_t>(share.wanted.size()) * size_of(c.precision))),
      incoming_(direct ? tail_ : allocate_parcel(device::Space::pinned, tail_.bytes)) {}

Halo::UnderWay Halo::start(const Queue& queue) const {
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

void Halo::deliver(const Queue& queue, bool beside) const {
  if (direct_ || tail_.bytes == 0) return;
  const Exec& exec = beside ? device::second_queue().exec() : queue.exec();
  Kokkos::deep_copy(exec, bytes_of(tail_), bytes_of<PinnedSpace>(incoming_));
  if (beside) exec.fence();
}

}  // namespace minimove::driver
