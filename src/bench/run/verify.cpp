#include "bench/run/verify.hpp"

#include <cstring>

#include "bench/device/team.hpp"

namespace minimove::driver {
namespace {

std::vector<Bytes> snapshot(Problem& problem) {
  std::vector<Bytes> copies;
  for (const Output& output : problem.outputs()) copies.push_back(download(output));
  return copies;
}

bool same_bytes(const std::vector<Bytes>& a, const std::vector<Bytes>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const Bytes& x, const Bytes& y) {
    return x.size() == y.size() && std::memcmp(x.data(), y.data(), x.size()) == 0;
  });
}

/// One call on fresh operands: made directly, or recorded and then replayed.
Fault apply(const Case& c, Problem& problem, const Call& call) {
  problem.reset();
  if (c.launch == Launch::direct || !problem.is_work()) {
    call(device::queue());
  } else {
    const std::vector<Bytes> before = snapshot(problem);
    const device::RecordedCalls recorded = device::record(call, 1);
    device::fence();
    if (recorded.allocations + recorded.fences > 0) {
      return fmt::format("recording the call made {} allocations and {} fences", recorded.allocations,
                         recorded.fences);
    }
    if (!same_bytes(before, snapshot(problem))) return "the call ran while it was being recorded";
    recorded.replay();
    device::fence();  // Before the graph goes.
  }
  device::fence();
  return std::nullopt;
}

Fault apply_and_check(const Case& c, Problem& problem, const Call& call) {
  const Fault fault = apply(c, problem, call);
  return fault || !c.verify ? fault : problem.check();
}

}  // namespace

Fault verify(Problem& problem, const Implementation& implementation, Result& result) {
  const Case& c = result.resolved;
  result.state = c.verify ? State::passed : State::unverified;
  const auto check_call = [&](const Call& call) {
    Fault fault = apply_and_check(c, problem, call);
    if (!problem.doubt.empty()) {
      result.state = State::unverified;
      result.reason = problem.doubt;
    }
    return fault;
  };
  if (c.verify && implementation.with_device_scalars) {
    const Fault fault = check_call(implementation.with_device_scalars);
    if (fault) return *fault + ", with its scalars on the device";
  }
  if (Fault fault = check_call(implementation.call)) return fault;
  if (c.verify && c.norm_check) result.norm_error = problem.norm_error;
  if (c.repeat == 1) return std::nullopt;

  const std::vector<Bytes> first = snapshot(problem);
  result.reproducible = true;
  for (int64_t run = 2; run <= c.repeat && *result.reproducible; ++run) {
    if (Fault fault = check_call(implementation.call)) return fmt::format("on run {}, {}", run, *fault);
    result.reproducible = same_bytes(first, snapshot(problem));
    if (!*result.reproducible && implementation.reproducible)
      return fmt::format("run {} gave other bits than run 1", run);
    if (c.distributed) result.reproducible = c.team->largest(*result.reproducible ? 0 : 1) == 0;
  }
  return std::nullopt;
}

Fault verify_exactly(const Case& c, Problem& twin, const Implementation& implementation) {
  const Fault fault = apply_and_check(c, twin, implementation.call);
  return fault ? *fault + ", in the exact check on small whole numbers" : fault;
}

}  // namespace minimove::driver
