// set and get, of vectors and matrices, each alone or as a round trip.
#include "minimove/transfer/transfer.hpp"

#include "driver/kernels/library.hpp"
#include "driver/kernels/transfer/operands.hpp"
#include "driver/reference/moves.hpp"

namespace minimove::driver {
namespace {

/// A case as a chain of two or three arrays. A vector is a matrix of one row.
struct Route {
  explicit Route(const Case& c)
      : matrix(contains(c.function->keys, "rows")),
        blocking(!ends_with(c.function->name, "_async")),
        sets(c.function->ceiling != Ceiling::to_host),
        gets(c.function->ceiling != Ceiling::to_device),
        rows(matrix ? c.rows : 1),
        cols(matrix ? c.cols : c.n),
        elem_size(c.elem_size != unset ? c.elem_size : size_of(c.precision)) {
    leading.push_back(matrix ? c.lda : c.incx);
    if (sets && gets) leading.push_back(c.ldd);
    leading.push_back(matrix ? c.ldb : c.incy);
  }

  size_t legs() const { return leading.size() - 1; }
  bool to_device(size_t leg) const { return sets && leg == 0; }
  bool on_device(size_t stop) const { return stop == (sets ? 1 : 0); }
  bool empty() const { return rows == 0 || cols == 0; }
  bool refused(size_t leg) const {
    return !empty() && (rows < 0 || cols < 0 || std::min(leading[leg], leading[leg + 1]) < rows);
  }
  bool moves_data() const { return !empty() && !refused(0) && !refused(legs() - 1); }
  double extent(size_t stop) const {
    return static_cast<double>(cols - 1) * static_cast<double>(leading[stop]) + static_cast<double>(rows);
  }
  double touched(size_t stop, double sector) const {
    const double run = static_cast<double>(rows) * static_cast<double>(elem_size);
    return touched_bytes(static_cast<double>(cols), run, leading[stop] > rows ? leading[stop] : 1, sector);
  }

  bool matrix, blocking, sets, gets;
  int64_t rows, cols, elem_size;
  std::vector<int64_t> leading;
};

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
  explicit TransferProblem(const Case& c) : route_(c) {
    const device::Space host =
        c.host_memory == HostMemory::pinned ? device::Space::pinned : device::Space::pageable;
    for (size_t stop = 0; stop <= route_.legs(); ++stop) {
      const Stream stream = stop == 0 ? Stream::x : stop == route_.legs() ? Stream::y : Stream::middle;
      const char* name = stream == Stream::middle ? "device"
                         : stream == Stream::x    ? (route_.matrix ? "a" : "x")
                                                  : (route_.matrix ? "b" : "y");
      const int64_t count = (route_.cols - 1) * route_.leading[stop] + route_.rows;
      stops_.emplace_back(c, name, route_.on_device(stop) ? device_space(c) : host, c.precision, count,
                          moved_data(c, route_.elem_size, stream), route_.elem_size);
    }
    for (size_t leg = 0; leg < route_.legs(); ++leg)
      legs_.push_back(leg_of(route_, leg, stops_[leg].output(), stops_[leg + 1].output()));
  }

  Candidates candidates(Contender variant) override {
    if (is_peer(variant)) return Peers<TransferOperands>::all().candidates(variant, {legs_});
    const TransferWorkspace workspace(library_variant(variant));
    Implementation ours{on_gpu ? "" : "host copy", [this, workspace](const Queue& queue) {
                          for (const TransferLeg& leg : legs_) call_library(queue.exec(), leg, workspace);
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

Probe transfer_probe(const std::string& what, Status expected, const TransferLeg& leg) {
  return {(leg.to_device ? "set with " : "get with ") + what, expected,
          [leg](const Queue& queue, Variant variant) {
            call_library(queue.exec(), leg, TransferWorkspace(variant, 64));
          }};
}

std::unique_ptr<Problem> make_transfer(const Case& c) {
  const Route route(c);
  if (route.moves_data()) return std::make_unique<TransferProblem>(c);
  std::vector<Probe> probes;
  for (size_t leg = 0; leg < route.legs(); ++leg) {
    if (!route.empty() && !route.refused(leg)) continue;
    probes.push_back(transfer_probe("these sizes", route.empty() ? Status::success : Status::invalid_size,
                                    leg_of(route, leg, {}, {})));
  }
  return status_problem(probes);
}

void complete_transfer(Case& c) {
  const bool matrix = contains(c.function->keys, "rows");
  const int64_t least = c.check_status ? unset + 1 : 0;
  if (matrix) {
    require_at_least("rows", c.rows, least);
    require_at_least("cols", c.cols, least);
  } else {
    require_n(c, least);
  }
  const int64_t least_leading = matrix ? std::max<int64_t>(c.rows, 1) : 1;
  const std::pair<const char*, int64_t*> leadings[] = {
      {"incx", &c.incx}, {"incy", &c.incy}, {"lda", &c.lda}, {"ldb", &c.ldb}, {"ldd", &c.ldd}};
  for (const auto& [key, value] : leadings) {
    if (!contains(c.function->keys, key)) continue;
    if (*value == unset) *value = least_leading;
    if (!c.check_status) require_at_least(key, *value, least_leading);
  }
  if (c.elem_size > device::bounce_bytes)
    throw KeyError("elem_size", "'elem_size' may be at most " + bytes_text(device::bounce_bytes));
  if (c.sized_by_machine()) return;
  const Route route(c);
  for (size_t stop = 0; route.moves_data() && stop <= route.legs(); ++stop) {
    require_addressable(matrix ? "cols" : "n", route.extent(stop) * static_cast<double>(route.elem_size));
  }
}

Work transfer_work(const Case& c, const MatrixShape&) {
  const Route route(c);
  Work work;
  if (!route.moves_data()) return work;
  const auto size = static_cast<double>(route.elem_size);
  work.bytes = static_cast<double>(route.legs()) * static_cast<double>(route.rows) *
               static_cast<double>(route.cols) * size;
  for (size_t stop = 0; stop <= route.legs(); ++stop) {
    work.working_set += route.touched(stop, 32);
    (route.on_device(stop) ? work.device_bytes : work.host_bytes) += route.extent(stop) * size;
    work.host_bytes += c.verify ? route.extent(stop) * size : 0;
  }
  return work;
}

}  // namespace

void add_transfer_functions(Registry& registry) {
  const std::pair<std::string, Ceiling> directions[] = {
      {"set", Ceiling::to_device}, {"get", Ceiling::to_host}, {"set_get", Ceiling::both_ways}};
  for (const std::string kind : {"_vector", "_matrix"}) {
    for (const char* mode : {"", "_async"}) {
      for (const auto& [direction, ceiling] : directions) {
        Names keys = kind == "_vector" ? Names{"n", "incx", "incy", "memory_share", "cache_multiple"}
                                       : Names{"rows", "cols", "lda", "ldb"};
        keys.insert(keys.end(), {"elem_size", "host_memory"});
        if (ceiling == Ceiling::both_ways) keys.emplace_back("ldd");
        registry.push_back({fmt::format("{}{}{}", direction, kind, mode), keys, complete_transfer, nullptr,
                            transfer_work, make_transfer, ceiling});
      }
    }
  }
}

}  // namespace minimove::driver
