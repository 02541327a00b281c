#include "driver/formats/record.hpp"

#include "driver/formats/cases.hpp"
#include "driver/verdict/payback.hpp"

namespace minimove::driver {
namespace {

constexpr std::pair<const char*, double Gauges::*> gauge_fields[] = {
    {"link_lanes", &Gauges::link_lanes}, {"link_gt_per_s", &Gauges::link_gt_per_s},
    {"celsius", &Gauges::celsius},       {"memory_celsius", &Gauges::memory_celsius},
    {"clock_mhz", &Gauges::clock_mhz},   {"memory_clock_mhz", &Gauges::memory_clock_mhz}};

void encode_timing(const Record& record, Json& fields) {
  const Figures& f = record.figures;
  fields["seconds"] = {{"median", f.seconds.median},
                       {"min", f.seconds.min},
                       {"max", f.seconds.max},
                       {"mean", f.seconds.mean},
                       {"spread", f.seconds.spread},
                       {"calls_per_sample", record.samples.calls_per_sample},
                       {"warm_up_calls", record.samples.warm_up_calls},
                       {"samples", record.samples.seconds}};
  if (record.samples.turns > 0) fields["seconds"]["turns"] = record.samples.turns;
  if (record.sampling) fields["sampling"] = name_of(*record.sampling);
  if (!record.sampling_reason.empty()) fields["sampling_reason"] = record.sampling_reason;
  fields["bytes"] = f.bytes;
  fields["gbytes_per_s"] = f.rate;
  fields["flops"] = f.flops;
  fields["gflops_per_s"] = f.gflops;
  fields["moved_bytes"] = record.moved_bytes;
  fields["share_of_ceiling"] = f.share;
  fields["working_set_bytes"] = f.working_set;
  fields["cache_multiple"] = f.cache_multiple;
  fields["fits_in_cache"] = f.fits_in_cache;
  if (f.least_bytes) fields["least_bytes"] = *f.least_bytes;
  fields["beyond_hardware"] = f.beyond_hardware;
  fields["energy_joules"] = record.watts ? Json(*record.watts * f.seconds.median) : Json("unavailable");
  if (record.watts) fields["watts"] = *record.watts;
  fields["throttling"] = record.throttling;
  for (const auto& [key, gauge] : gauge_fields) {
    if (record.under_load.*gauge > 0) fields["under_load"][key] = record.under_load.*gauge;
  }
}

Sampling sampling_named(const std::string& name) {
  for (const Sampling sampling : {Sampling::interleaved, Sampling::sequential}) {
    if (name == name_of(sampling)) return sampling;
  }
  throw std::invalid_argument("unknown sampling " + quote(name));
}

void decode_timing(const Json& fields, Record& record) {
  const Json& seconds = fields.at("seconds");
  record.samples = {seconds.at("samples").get<std::vector<double>>(),
                    seconds.value("calls_per_sample", int64_t{0}), seconds.value("warm_up_calls", int64_t{0}),
                    seconds.value("turns", int64_t{0})};
  if (fields.contains("sampling")) record.sampling = sampling_named(fields["sampling"]);
  record.sampling_reason = fields.value("sampling_reason", "");
  Figures& f = record.figures;
  f.seconds = {seconds.at("median"), seconds.at("min"), seconds.value("max", 0.0), seconds.value("mean", 0.0),
               seconds.at("spread")};
  f.bytes = fields.value("bytes", 0.0);
  f.rate = fields.at("gbytes_per_s");
  f.flops = fields.value("flops", 0.0);
  f.gflops = fields.at("gflops_per_s");
  record.moved_bytes = fields.at("moved_bytes");
  f.share = fields.at("share_of_ceiling");
  f.working_set = fields.at("working_set_bytes");
  f.cache_multiple = fields.at("cache_multiple");
  f.fits_in_cache = fields.at("fits_in_cache");
  if (fields.contains("least_bytes")) f.least_bytes = fields["least_bytes"].get<double>();
  f.beyond_hardware = fields.at("beyond_hardware");
  if (fields.contains("watts")) record.watts = fields["watts"].get<double>();
  record.throttling = fields.value("throttling", record.throttling);
  const Json& gauges = field_at(fields, "/under_load");
  for (const auto& [key, gauge] : gauge_fields) record.under_load.*gauge = number_or_zero(gauges, key);
}

Json encode_plan(const Run& run, const Record& record) {
  const Figures& f = record.figures;
  Json plan{{"bytes", record.plan_bytes}, {"over_csr", f.plan_over_csr}};
  if (!record.timed()) return plan;
  plan["seconds"] = record.plan_seconds;
  plan["products"] = f.plan_products;
  plan["baseline_seconds"] = record.seconds_without_plan;
  plan["break_even_products"] = f.break_even ? Json(*f.break_even) : Json();
  if (!record.sampling)
    return plan;  // The releases that did not record it counted only against the baseline.
  const Payback payback = payback_of(run, record);
  plan["pays_after_products"] = payback.products ? Json(*payback.products) : Json();
  plan["pays_against"] = name_of(payback.against);
  plan["pays_against_seconds"] = payback.seconds;
  return plan;
}

void decode_plan(const Json& plan, Record& record) {
  record.plan_bytes = plan.at("bytes");
  record.plan_seconds = number_or_zero(plan, "seconds");
  record.seconds_without_plan = number_or_zero(plan, "baseline_seconds");
  record.figures.plan_over_csr = number_or_zero(plan, "over_csr");
  record.figures.plan_products = number_or_zero(plan, "products");
  if (const Json& count = field_at(plan, "/break_even_products"); count.is_number())
    record.figures.break_even = count.get<double>();
}

State state_named(const std::string& name) {
  const auto found = std::find(state_names.begin(), state_names.end(), name);
  if (found == state_names.end()) throw std::invalid_argument("unknown status " + quote(name));
  return static_cast<State>(found - state_names.begin());
}

}  // namespace

Json encode(const Run& run, const Record& record) {
  const Case c = run.resolved_case(record.index, record.rank);
  Json fields{{"case", record.index},
              {"name", c.name},
              {"function", c.function->name},
              {"precision", name_of(c.precision)},
              {"variant", name_of(c.variant)},
              {"params", encode(params_of(c))},
              {"rank", record.rank},
              {"host", run.systems[record.rank].value().host},
              {"status", name_of(record.state)}};
  if (record.state != State::passed) fields["reason"] = record.reason;
  if (!c.category.empty()) fields["category"] = c.category;
  if (!record.algorithm.empty()) fields["algorithm"] = record.algorithm;
  if (const char* name = c.own->shape_name()) {
    const MatrixShape& shape = record.shape;
    fields[name] = {{"rows", shape.rows},
                    {"cols", shape.cols},
                    {"nnz", shape.nnz},
                    {"ell_width", shape.ell_width},
                    {"coo_nnz", shape.coo_nnz}};
  }
  if (record.norm_error) fields["norm_error"] = *record.norm_error;
  if (record.reproducible) fields["reproducible"] = *record.reproducible;
  if (record.timed()) encode_timing(record, fields);
  if (record.plan_bytes > 0) fields["plan"] = encode_plan(run, record);
  for (const auto& [algorithm, median] : record.candidates)
    fields["candidates"].push_back({{"algorithm", algorithm}, {"median", median}});
  if (const Trend& soak = record.soak; soak.count > 0)
    fields["soak"] = {{"passes", soak.count},
                      {"passes_per_point", soak.per_point},
                      {"drift", soak.drift()},
                      {"medians", soak.points}};
  return fields;
}

Record decode_record(const Json& fields) {
  Record record;
  record.present = true;
  record.index = fields.at("case").get<int64_t>();
  record.rank = fields.at("rank").get<int64_t>();
  record.state = state_named(fields.at("status"));
  record.reason = fields.value("reason", "");
  record.algorithm = fields.value("algorithm", "");
  if (const Json shape = fields.value("matrix", fields.value("vector", Json())); !shape.is_null()) {
    record.shape = {shape.at("rows"), shape.at("cols"), shape.at("nnz"), shape.value("ell_width", int64_t{0}),
                    shape.value("coo_nnz", int64_t{0})};
  }
  if (fields.contains("norm_error")) record.norm_error = number_or_zero(fields, "norm_error");
  if (fields.contains("reproducible")) record.reproducible = fields["reproducible"].get<bool>();
  if (fields.contains("seconds")) decode_timing(fields, record);
  if (fields.contains("plan")) decode_plan(fields["plan"], record);
  for (const Json& tried : fields.value("candidates", Json::array()))
    record.candidates.emplace_back(tried.at("algorithm"), tried.at("median"));
  if (fields.contains("soak")) {
    const Json& soak = fields["soak"];
    record.soak = {soak.at("medians").get<std::vector<double>>(), soak.at("passes_per_point"),
                   soak.at("passes")};
  }
  return record;
}

}  // namespace minimove::driver
