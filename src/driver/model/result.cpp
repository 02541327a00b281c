#include "driver/model/result.hpp"

#include <nlohmann/json.hpp>

#include "driver/formats/cases.hpp"

namespace minimove::driver {
namespace {

const Names state_names{"passed", "failed", "skipped", "unverified"};

double number_or_zero(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_number() ? object[key].get<double>() : 0;
}

double ceiling_for(const Function& function, const Machine& machine) {
  if (!machine.gpu || function.ceiling == Ceiling::device) return machine.copy;
  if (function.ceiling == Ceiling::both_ways) return 2 / (1 / machine.to_device + 1 / machine.to_host);
  return function.ceiling == Ceiling::to_device ? machine.to_device : machine.to_host;
}

/// The memory's peak where it is known. Otherwise twice the measured copy, since a kernel that only reads
/// can beat a copy.
double hardware_limit(const Function& function, const Machine& machine) {
  return function.ceiling == Ceiling::device && machine.peak > 0 ? machine.peak
                                                                 : 2 * ceiling_for(function, machine);
}

void add_timing(const Result& result, const Machine& machine, Json& record) {
  const Case& c = result.resolved;
  const Work work = c.work(result.shape);
  const Statistics seconds = statistics_of(result.samples.seconds);
  const double per_second = 1e-9 / seconds.median;
  const double ceiling = ceiling_for(*c.function, machine);
  const auto cache = static_cast<double>(machine.cache_bytes);
  record["seconds"] = {{"median", seconds.median},
                       {"min", seconds.min},
                       {"max", seconds.max},
                       {"mean", seconds.mean},
                       {"spread", seconds.spread},
                       {"calls_per_sample", result.samples.calls_per_sample},
                       {"warm_up_calls", result.samples.warm_up_calls},
                       {"samples", result.samples.seconds}};
  record["bytes"] = work.bytes;
  record["gbytes_per_s"] = work.bytes * per_second;
  record["flops"] = work.flops;
  record["gflops_per_s"] = work.flops * per_second;
  record["moved_bytes"] = result.moved_bytes;
  record["share_of_ceiling"] = ceiling > 0 ? result.moved_bytes * per_second / ceiling : 0;
  record["working_set_bytes"] = work.working_set;
  record["cache_multiple"] = cache > 0 ? work.working_set / cache : 0;
  record["fits_in_cache"] = work.working_set <= cache;
  const double uncached = work.working_set > cache ? 1 - cache / work.working_set : 0;
  record["beyond_hardware"] =
      ceiling > 0 && result.moved_bytes * uncached * per_second > hardware_limit(*c.function, machine);
  record["energy_joules"] = result.watts ? Json(*result.watts * seconds.median) : Json("unavailable");
  if (result.watts) record["watts"] = *result.watts;
  record["throttling"] = result.throttling;
}

Json plan_of(const Result& result) {
  Json plan{
      {"bytes", result.plan_bytes},
      {"over_csr", static_cast<double>(result.plan_bytes) / result.resolved.work(result.shape).csr_bytes}};
  if (result.samples.seconds.empty()) return plan;
  const double median = statistics_of(result.samples.seconds).median;
  const double saved = result.seconds_without_plan - median;
  plan["seconds"] = result.plan_seconds;
  plan["products"] = result.plan_seconds / median;
  plan["baseline_seconds"] = result.seconds_without_plan;
  plan["break_even_products"] = saved > 0 ? Json(std::ceil(result.plan_seconds / saved)) : Json();
  return plan;
}

}  // namespace

const std::string& name_of(State state) { return state_names[static_cast<size_t>(state)]; }

State state_named(const std::string& name) {
  const auto found = std::find(state_names.begin(), state_names.end(), name);
  if (found == state_names.end()) throw std::invalid_argument("unknown status " + quote(name));
  return static_cast<State>(found - state_names.begin());
}

Machine::Machine(const Json& system)
    : host(system.at("host")),
      device(system.at("device").at("id")),
      gpu(system["device"].at("kind") == "gpu"),
      one_pool(!gpu || system["device"].value("shares_host_memory", false)),
      memory_bytes(system["device"].at("memory_bytes")),
      cache_bytes(system["device"].at("cache_bytes")),
      copy(number_or_zero(system, "copy_gbytes_per_s")),
      to_device(number_or_zero(system, "to_device_gbytes_per_s")),
      to_host(number_or_zero(system, "to_host_gbytes_per_s")),
      peak(number_or_zero(system["device"], "peak_gbytes_per_s")) {}

Json record_of(const Result& result, size_t index, int rank, const Machine& machine) {
  const Case& c = result.resolved;
  const State state = result.state == State::passed && !c.verify ? State::unverified : result.state;
  Json record{{"case", index},
              {"name", c.name},
              {"function", c.function->name},
              {"precision", name_of(c.precision)},
              {"variant", name_of(c.variant)},
              {"params", encode(params_of(c))},
              {"rank", rank},
              {"host", machine.host},
              {"status", name_of(state)}};
  if (state != State::passed)
    record["reason"] = state == State::unverified ? "verification is off" : result.reason;
  if (!c.category.empty()) record["category"] = c.category;
  if (!result.algorithm.empty()) record["algorithm"] = result.algorithm;
  const MatrixShape& shape = result.shape;
  if (const char* name = c.own->shape_name()) {
    record[name] = {{"rows", shape.rows},
                    {"cols", shape.cols},
                    {"nnz", shape.nnz},
                    {"ell_width", shape.ell_width},
                    {"coo_nnz", shape.coo_nnz}};
  }
  if (result.norm_error) record["norm_error"] = *result.norm_error;
  if (result.reproducible) record["reproducible"] = *result.reproducible;
  if (!result.ran()) return record;
  if (!result.samples.seconds.empty()) add_timing(result, machine, record);
  if (result.plan_bytes > 0) record["plan"] = plan_of(result);
  for (const auto& [algorithm, median] : result.candidates)
    record["candidates"].push_back({{"algorithm", algorithm}, {"median", median}});
  if (result.soak.count > 0) {
    record["soak"] = {{"passes", result.soak.count},
                      {"passes_per_point", result.soak.per_point},
                      {"drift", result.soak.drift()},
                      {"medians", result.soak.points}};
  }
  return record;
}

Result result_of(const Json& record, const Case& resolved) {
  Result result{resolved, state_named(record.at("status")), record.value("reason", ""),
                record.value("algorithm", "")};
  if (const Json shape = record.value("matrix", record.value("vector", Json())); !shape.is_null()) {
    result.shape = {shape.at("rows"), shape.at("cols"), shape.at("nnz"), shape.at("ell_width"),
                    shape.at("coo_nnz")};
  }
  if (record.contains("seconds")) {
    const Json& seconds = record["seconds"];
    result.samples = {seconds.at("samples").get<std::vector<double>>(), seconds.at("calls_per_sample"),
                      seconds.at("warm_up_calls")};
    result.moved_bytes = record.at("moved_bytes");
    result.throttling = record.at("throttling");
  }
  if (record.contains("plan")) {
    result.plan_bytes = record["plan"].at("bytes");
    result.plan_seconds = number_or_zero(record["plan"], "seconds");
    result.seconds_without_plan = number_or_zero(record["plan"], "baseline_seconds");
  }
  for (const Json& tried : record.value("candidates", Json::array()))
    result.candidates.emplace_back(tried.at("algorithm"), tried.at("median"));
  if (record.contains("reproducible")) result.reproducible = record["reproducible"].get<bool>();
  if (record.contains("norm_error")) result.norm_error = number_or_zero(record, "norm_error");
  if (record.contains("watts")) result.watts = record["watts"].get<double>();
  if (record.contains("soak")) {
    const Json& soak = record["soak"];
    result.soak = {soak.at("medians").get<std::vector<double>>(), soak.at("passes_per_point"),
                   soak.at("passes")};
  }
  return result;
}

}  // namespace minimove::driver
