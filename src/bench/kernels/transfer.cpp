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
  const auto host = [](std::byte* data, int64_t bytes) {
    return Span<char, Kokkos::HostSpace>(reinterpret_cast<char*>(data), bytes);
  };
  const auto device = [](std::byte* data, int64_t bytes) {
    return Span<char>(reinterpret_cast<char*>(data), bytes);
  };
  using Host = Span<char, Kokkos::HostSpace>;
  using Device = Span<char>;
  const auto& [from, to] = std::pair(leg.from, leg.to);
  if (leg.to_device && leg.matrix) {
    (leg.blocking ? set_matrix<Host, Device>
                  : set_matrix_async<Host, Device>)(exec, leg.rows, leg.cols, leg.elem_size,
                                                    host(from.data, from.bytes), leg.from_leading,
                                                    device(to.data, to.bytes), leg.to_leading, workspace);
  } else if (leg.matrix) {
    (leg.blocking ? get_matrix<Device, Host>
                  : get_matrix_async<Device, Host>)(exec, leg.rows, leg.cols, leg.elem_size,
                                                    device(from.data, from.bytes), leg.from_leading,
                                                    host(to.data, to.bytes), leg.to_leading, workspace);
  } else if (leg.to_device) {
    (leg.blocking ? set_vector<Host, Device>
                  : set_vector_async<Host, Device>)(exec, leg.cols, leg.elem_size,
                                                    host(from.data, from.bytes), leg.from_leading,
                                                    device(to.data, to.bytes), leg.to_leading, workspace);
  } else {
    (leg.blocking ? get_vector<Device, Host>
                  : get_vector_async<Device, Host>)(exec, leg.cols, leg.elem_size,
                                                    device(from.data, from.bytes), leg.from_leading,
                                                    host(to.data, to.bytes), leg.to_leading, workspace);
  }
}

TransferLeg leg_of(const Route& route, size_t leg, Output from, Output to) {
  return {route.to_device(leg), route.blocking, route.matrix, route.rows,         route.cols,
          route.elem_size,      from,           to,           route.leading[leg], route.leading[leg + 1]};
}

class TransferProblem : public Problem {
 public:
  TransferProblem(const Case& c, const TransferParameters& p, bool second_stream = false)
      : route_(p, c.precision) {
    const device::Space host =
        p.host_memory == HostMemory::pinned ? device::Space::pinned : device::Space::pageable;
    for (size_t stop = 0; stop <= route_.legs(); ++stop) {
      const Stream stream = stop == 0 ? Stream::x : stop == route_.legs() ? Stream::y : Stream::middle;
      const char* name = stream == Stream::middle ? "device"
                         : stream == Stream::x    ? (route_.matrix ? "a" : "x")
                                                  : (route_.matrix ? "b" : "y");
      const int64_t count = (route_.cols - 1) * route_.leading[stop] + route_.rows;
      stops_.emplace_back(c, name, route_.on_device(stop) ? device_space(c) : host, c.precision, count,
                          moved_data(c, route_.elem_size, stream, route_.cols), route_.elem_size);
    }
    for (size_t leg = 0; leg < route_.legs(); ++leg)
      legs_.push_back(leg_of(route_, leg, stops_[leg].output(), stops_[leg + 1].output()));
    legs_.back().second_stream = second_stream;
  }

  Candidates candidates(Contender variant) override {
    if (is_peer(variant)) return Peers<TransferOperands>::all().candidates(variant, {legs_});
    const TransferWorkspace workspace(library_method(variant));
    Implementation ours{on_gpu ? "" : "host copy", [this, workspace](const Queue& queue) {
                          for (const TransferLeg& leg : legs_)
                            call_library((leg.second_stream ? device::second_queue() : queue).exec(), leg,
                                         workspace);
                        }};
    // A link carries only the payload. A host copy reads and writes memory, by whole cache lines.
    if (!on_gpu) {
      ours.moved_bytes = [this] {
        double bytes = 0;
        for (size_t leg = 0; leg < route_.legs(); ++leg)
          bytes += route_.touched(leg, sector_bytes()) + route_.touched(leg + 1, sector_bytes());
        return bytes;
      };
    }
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
        for (size_t leg = 0; leg < route_.legs(); ++leg) {
          reference::copy_matrix(route_.rows, route_.cols, route_.elem_size, expected_[leg].data(),
                                 route_.leading[leg], expected_[leg + 1].data(), route_.leading[leg + 1]);
        }
      });
    }
    for (size_t stop = 0; stop < stops_.size(); ++stop) {
      if (Fault fault = stops_[stop].check(expected_[stop].data())) return fault;
    }
    return std::nullopt;
  }

  std::vector<Output> outputs() override { return {legs_.back().to}; }

 private:
  Route route_;
  std::vector<Array> stops_;
  std::vector<TransferLeg> legs_;
  std::vector<Bytes> expected_;
};

class DuplexProblem : public Problem {
 public:
  DuplexProblem(const Case& c, const TransferParameters& p)
      : set_(c, p), get_(reseeded(c), reversed(p), true) {}

  Candidates candidates(Contender variant) override {
    return {[set = set_.candidates(variant).at(0), get = get_.candidates(variant).at(0)] {
      Implementation both = set();
      const Implementation back = get();
      both.call = [there = both.call, back = back.call](const Queue& queue) {
        there(queue);
        back(queue);
      };
      if (both.moved_bytes)
        both.moved_bytes = [there = both.moved_bytes, back = back.moved_bytes] { return there() + back(); };
      return both;
    }};
  }

  void reset() override {
    set_.reset();
    get_.reset();
  }

  Fault check() override {
    if (const Fault fault = set_.check()) return "to the device, " + *fault;
    const Fault fault = get_.check();
    return fault ? "to the host, " + *fault : fault;
  }

  std::vector<Output> outputs() override { return {set_.outputs()[0], get_.outputs()[0]}; }

 private:
  static Case reseeded(Case c) {
    c.seed = ~c.seed;
    return c;
  }
  static TransferParameters reversed(TransferParameters p) {
    std::swap(p.form.sets, p.form.gets);
    return p;
  }

  TransferProblem set_, get_;
};

Probe transfer_probe(const std::string& what, Status expected, const TransferLeg& leg) {
  return {(leg.to_device ? "set with " : "get with ") + what, expected,
          [leg](const Queue& queue, Variant variant) {
            call_library(queue.exec(), leg, TransferWorkspace(variant, 64));
          }};
}

}  // namespace

std::unique_ptr<Problem> make_transfer(const Case& c) {
  const auto& p = c.own.as<TransferParameters>();
  const Route route(p, c.precision);
  if (const auto* duplex = c.own.as_if<DuplexParameters>(); duplex != nullptr && route.moves_data())
    return std::make_unique<DuplexProblem>(c, *duplex);
  if (route.moves_data()) return std::make_unique<TransferProblem>(c, p);
  std::vector<Probe> probes;
  for (size_t leg = 0; leg < route.legs(); ++leg) {
    if (!route.empty() && !route.refused(leg)) continue;
    probes.push_back(transfer_probe("these sizes", route.empty() ? Status::success : Status::invalid_size,
                                    leg_of(route, leg, {}, {})));
  }
  return status_problem(probes);
}

}  // namespace minimove::driver
