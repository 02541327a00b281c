// What was observed of one case on one rank, and the record that follows from it.
#pragma once

#include <optional>

#include "driver/device/sampler.hpp"
#include "driver/formats/json.hpp"
#include "driver/model/function.hpp"
#include "driver/model/statistics.hpp"

namespace minimove::driver {

enum class State { passed, failed, skipped, unverified };

const std::string& name_of(State state);
State state_named(const std::string& name);

/// The facts of a `system` that sizes and figures depend on.
struct Machine {
  explicit Machine(const Json& system);
  std::string host, device;
  bool gpu;
  bool one_pool;  ///< The device's memory is the host's.
  int64_t memory_bytes, cache_bytes;
  double copy, to_device, to_host, peak;  ///< GB/s, or 0 where not known.
};

/// Only raw facts: everything else in a record is derived from these, by the run and again by the audit.
struct Result {
  Case resolved;  ///< With the size that this machine gave it.
  State state = State::skipped;
  std::string reason, algorithm;
  MatrixShape shape;
  Samples samples;
  double moved_bytes = 0;
  int64_t plan_bytes = 0;
  double plan_seconds = 0, seconds_without_plan = 0;
  std::vector<std::pair<std::string, double>> candidates;  ///< Each of a peer's algorithms, and its median.
  std::optional<bool> reproducible;
  std::optional<double> norm_error, watts;
  std::string throttling = "unavailable";
  double reference_seconds = 0;
  Trend soak;  ///< The median of each pass.

  bool ran() const { return state == State::passed || state == State::unverified; }
};

Json record_of(const Result& result, size_t index, int rank, const Machine& machine);

/// The raw facts of a record.
Result result_of(const Json& record, const Case& resolved);

}  // namespace minimove::driver
