// set and get, of vectors and matrices, each alone or as a round trip; and both at once.
#include "minimove/transfer/transfer.hpp"

#include "bench/kernels/library.hpp"
#include "bench/kernels/peers.hpp"
#include "bench/kernels/problems.hpp"
#include "bench/reference/moves.hpp"
#include "common/functions/transfer.hpp"

namespace minimove::driver {
namespace {

static_assert(most_element_bytes <= device::bounce_bytes);

void call_library(const Exec& exec, const TransferLeg& leg, const TransferWorkspace& workspace) {
  using Host = Span<char, Kokkos::HostSpace>;
  using Device = Span<char>;
  const Host host = bytes_of<Kokkos::HostSpace>(leg.to_device ? leg.from : leg.to);
  const Device device = bytes_of(leg.to_device ? leg.to : leg.from);
  const auto call = [&](auto matrix, auto vector, const auto& from, const auto& to) {
    if (leg.matrix)
      return matrix(exec, leg.rows, leg.cols, leg.elem_size, from, leg.from_leading, to, leg.to_leading,
                    workspace);
    vector(exec, leg.cols, leg.elem_size, from, leg.from_leading, to, leg.to_leading, workspace);
  };
  if (leg.to_device && leg.blocking)
    return call(set_matrix<Host, Device>, set_vector<Host, Device>, host, device);
  if (leg.to_device)
    return call(set_matrix_async<Host, Device>, set_vector_async<Host, Device>, host, device);
  if (leg.blocking) return call(get_matrix<Device, Host>, get_vector<Device, Host>, device, host);
  call(get_matrix_async<Device, Host>, get_vector_async<Device, Host>, device, host);
}

TransferLeg leg_of(const Route& route, size_t leg, Output from, Output to) {
  return {route.to_device(leg), route.blocking, route.matrix, route.rows,         route.cols,
          route.elem_size,      from,           to,           route.leading[leg], route.leading[leg + 1]};
}

class TransferProblem : public Problem {
 public:
  TransferProblem(Case c, TransferParameters p, bool duplex) {
    add_route(c, p, duplex ? "to the device, " : "");
    if (!duplex) return;
    c.seed = ~c.seed;
    std::swap(p.form.sets, p.form.gets);
    add_route(c, p, "to the host, ");
    legs_.back().second_stream = true;
  }

  Candidates candidates(Contender variant) override {
    if (is_peer(variant)) return Peers<TransferOperands>::all().candidates(variant, {legs_});
    const Method method = library_method(variant);
    std::vector<TransferWorkspace> workspaces{TransferWorkspace(method)};
    if (legs_.back().second_stream) workspaces.emplace_back(method);
    Implementation ours{on_gpu ? "" : "host copy"};
    ours.call = [this, workspaces](const Queue& queue) {
      for (const TransferLeg& leg : legs_) {
        const Queue& own = leg.second_stream ? device::second_queue() : queue;
        call_library(own.exec(), leg, workspaces[leg.second_stream ? 1 : 0]);
      }
    };
    // A link carries only the payload. A host copy reads and writes memory, by whole cache lines.
    if (!on_gpu) ours.moved_bytes = [this] { return touched_bytes_; };
    return only(ours);
  }

  void reset() override {
    for (const Array& stop : stops_) stop.reset();
  }

  /// Each array is judged against the serial copy, so a fault in set cannot hide one in get.
  Fault check() override {
    if (expected_.empty()) {
      for (const Array& stop : stops_) expected_.push_back(stop.initial());
      run_reference([&] {
        for (size_t i = 0; i < legs_.size(); ++i) {
          const TransferLeg& leg = legs_[i];
          reference::copy_matrix(leg.rows, leg.cols, leg.elem_size, expected_[sources_[i]].data(),
                                 leg.from_leading, expected_[sources_[i] + 1].data(), leg.to_leading);
        }
      });
    }
    for (size_t stop = 0; stop < stops_.size(); ++stop) {
      if (Fault fault = stops_[stop].check(expected_[stop].data())) return fault;
    }
    return std::nullopt;
  }

  std::vector<Output> outputs() override { return ends_; }

 private:
  /// The names of its arrays start with `label`.
  void add_route(const Case& c, const TransferParameters& p, const std::string& label) {
    const Route route(p, c.precision);
    const device::Space host =
        p.host_memory == HostMemory::pinned ? device::Space::pinned : device::Space::pageable;
    const size_t first = stops_.size();
    for (size_t stop = 0; stop <= route.legs(); ++stop) {
      const Stream stream = stop == 0 ? Stream::x : stop == route.legs() ? Stream::y : Stream::middle;
      const char* name = stream == Stream::middle ? "device"
                         : stream == Stream::x    ? (route.matrix ? "a" : "x")
                                                  : (route.matrix ? "b" : "y");
      const int64_t count = (route.cols - 1) * route.leading[stop] + route.rows;
      stops_.emplace_back(c, label + name, route.on_device(stop) ? device_space(c) : host, c.precision, count,
                          moved_data(c, route.elem_size, stream, route.cols), route.elem_size);
    }
    for (size_t leg = 0; leg < route.legs(); ++leg) {
      sources_.push_back(first + leg);
      legs_.push_back(leg_of(route, leg, stops_[first + leg].output(), stops_[first + leg + 1].output()));
      touched_bytes_ += route.touched(leg, sector_bytes()) + route.touched(leg + 1, sector_bytes());
    }
    ends_.push_back(legs_.back().to);
  }

  std::vector<Array> stops_;
  std::vector<TransferLeg> legs_;
  std::vector<size_t> sources_;  ///< The stop that each leg starts from.
  std::vector<Output> ends_;
  std::vector<Bytes> expected_;
  double touched_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Problem> make_transfer(const Case& c) {
  const auto& p = c.own.as<TransferParameters>();
  const Route route(p, c.precision);
  if (route.moves_data())
    return std::make_unique<TransferProblem>(c, p, c.own.as_if<DuplexParameters>() != nullptr);
  std::vector<Probe> probes;
  for (size_t leg = 0; leg < route.legs(); ++leg) {
    if (!route.empty() && !route.refused(leg)) continue;
    const auto call = [arguments = leg_of(route, leg, {}, {})](const Queue& queue, Variant variant) {
      call_library(queue.exec(), arguments, TransferWorkspace(variant, 64));
    };
    probes.push_back({route.to_device(leg) ? "set with these sizes" : "get with these sizes",
                      route.empty() ? Status::success : Status::invalid_size, call});
  }
  return status_problem(probes);
}

}  // namespace minimove::driver
