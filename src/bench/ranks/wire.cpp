#include "bench/ranks/wire.hpp"

#include <cstring>

#include "bench/ranks/terms.hpp"

namespace minimove::driver {
namespace {

// Each of these names all the fields of a type, so that a new field does not compile until it travels too.

template <class Wire>
void carry(Wire& wire, Build& value) {
  auto& [version, commit, dirty, compiler, flags, peers, kokkos, backend, options, loose] = value;
  wire(version, commit, dirty, compiler, flags, peers, kokkos, backend, options, loose);
}

template <class Wire>
void carry(Wire& wire, HostCpu& value) {
  auto& [model, backend, threads, binding, domains, memory] = value;
  wire(model, backend, threads, binding, domains, memory);
}

template <class Wire>
void carry(Wire& wire, Gpu& value) {
  auto& [ordinal, visible, address, domains, far, ecc, shares, clock, multiprocessors, lanes, architecture,
         tuning, managed, runtime, driver, kernel_driver] = value;
  wire(ordinal, visible, address, domains, far, ecc, shares, clock, multiprocessors, lanes, architecture,
       tuning, managed, runtime, driver, kernel_driver);
}

template <class Wire>
void carry(Wire& wire, Device& value) {
  auto& [name, id, memory, cache, clock, peak, gpu, serial, ecc_log] = value;
  wire(name, id, memory, cache, clock, peak, gpu, serial, ecc_log);
}

template <class Wire>
void carry(Wire& wire, LaunchFacts& value) {
  auto& [tuning_sha256, parameters] = value;
  std::vector<std::pair<std::string, double>> pairs(parameters.begin(), parameters.end());
  wire(tuning_sha256, pairs);
  parameters = {pairs.begin(), pairs.end()};
}

template <class Wire>
void carry(Wire& wire, System& value) {
  auto& [build, host, os, cpu, device, sensors, dies, environment, warnings, ceilings, launch] = value;
  wire(build, host, os, cpu, device, sensors, dies, environment, warnings, ceilings, launch);
}

template <class Wire>
void carry(Wire& wire, Samples& value) {
  auto& [seconds, calls, warm_up, turns] = value;
  wire(seconds, calls, warm_up, turns);
}

template <class Wire>
void carry(Wire& wire, Soak& value) {
  auto& [points, per_point, count] = value;
  wire(points, per_point, count);
}

template <class Wire>
void carry(Wire& wire, Observed& value) {
  auto& [state, reason, algorithm, shape, samples, moved, plan_bytes, plan_seconds, without_plan, candidates,
         reproducible, norm_error, watts, throttling, soak, sampling, sampling_reason, under_load, links,
         share, ended_by, no_partner] = value;
  wire(state, reason, algorithm, shape, samples, moved, plan_bytes, plan_seconds, without_plan, candidates,
       reproducible, norm_error, watts, throttling, soak, sampling, sampling_reason, under_load, links, share,
       ended_by, no_partner);
}

template <class Wire>
void carry(Wire& wire, Report& value) {
  auto& [index, observed, ecc_counts] = value;
  wire(index, observed, ecc_counts);
}

template <class Wire>
void carry(Wire& wire, Welcome& value) {
  auto& [system, done] = value;
  wire(system, done);
}

template <class Wire>
void carry(Wire& wire, Release& value) {
  auto& [again, rank_0_progress, step, ending] = value;
  wire(again, rank_0_progress, step, ending);
}

template <class Wire>
void carry(Wire& wire, Ending& value) {
  auto& [rank, cause, is_fault] = value;
  wire(rank, cause, is_fault);
}

template <class Wire, class First, class Second>
void carry(Wire& wire, std::pair<First, Second>& pair) {
  wire(pair.first, pair.second);
}

template <class Wire, class Value>
void carry(Wire& wire, std::optional<Value>& value) {
  bool held = value.has_value();
  wire(held);
  if (held) wire(value ? *value : value.emplace());
}

template <class Wire, class List>
auto carry(Wire& wire, List& list) -> decltype(list.resize(0)) {
  size_t size = list.size();
  wire(size);
  wire.expect(size);
  list.resize(size);
  for (auto& item : list) wire(item);
}

/// Moves values to bytes, or back if it was given some.
class Carrier {
 public:
  Carrier() = default;
  explicit Carrier(std::string_view bytes) : reading_(true), unread_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (move(values), ...);
  }

  void expect(size_t bytes) const { require(!reading_ || bytes <= unread_.size()); }
  void expect_end() const { require(unread_.empty()); }

  std::string written;

 private:
  static void require(bool sound) {
    if (!sound) throw MachineError("a rank's message cannot be read; all ranks must run the same build");
  }

  template <class Value>
  void move(Value& value) {
    if constexpr (!std::is_trivially_copyable_v<Value>) {
      carry(*this, value);
    } else if (reading_) {
      expect(sizeof value);
      std::memcpy(static_cast<void*>(&value), unread_.data(), sizeof value);
      unread_.remove_prefix(sizeof value);
    } else {
      written.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
  }

  bool reading_ = false;
  std::string_view unread_;
};

}  // namespace

template <class Value>
std::string pack(Value value) {
  Carrier carrier;
  carrier(value);
  return std::move(carrier.written);
}

template <class Value>
Value unpack(std::string_view bytes) {
  Value value;
  Carrier carrier(bytes);
  carrier(value);
  carrier.expect_end();
  return value;
}

template std::string pack(System);
template std::string pack(Report);
template std::string pack(Welcome);
template std::string pack(Release);
template std::string pack(Notice);
template std::string pack(Ending);
template std::string pack(Terms::List);
template System unpack(std::string_view);
template Report unpack(std::string_view);
template Welcome unpack(std::string_view);
template Release unpack(std::string_view);
template Notice unpack(std::string_view);
template Ending unpack(std::string_view);
template Terms::List unpack(std::string_view);

}  // namespace minimove::driver
