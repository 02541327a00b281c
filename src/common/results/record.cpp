#include "common/results/record.hpp"

#include "common/model/payback.hpp"
#include "common/results/cases.hpp"
#include "common/results/object_text.hpp"

namespace minimove::driver {
namespace {

constexpr std::pair<const char*, double Gauges::*> gauge_fields[] = {
    {"link_lanes", &Gauges::link_lanes}, {"link_gt_per_s", &Gauges::link_gt_per_s},
    {"celsius", &Gauges::celsius},       {"memory_celsius", &Gauges::memory_celsius},
    {"clock_mhz", &Gauges::clock_mhz},   {"memory_clock_mhz", &Gauges::memory_clock_mhz}};

void encode_timing(const Record& record, ObjectText& fields) {
  const Figures& f = record.figures;
  const Samples& samples = record.samples;
  ObjectText seconds;
  seconds.add("median", f.seconds.median).add("min", f.seconds.min).add("max", f.seconds.max);
  seconds.add("mean", f.seconds.mean).add("spread", f.seconds.spread);
  seconds.add("calls_per_sample", samples.calls_per_sample).add("warm_up_calls", samples.warm_up_calls);
  seconds.add("samples", samples.seconds);
  if (samples.turns > 0) seconds.add("turns", samples.turns);
  fields.add("seconds", seconds);
  if (record.sampling) fields.add("sampling", name_of(*record.sampling));
  if (!record.sampling_reason.empty()) fields.add("sampling_reason", record.sampling_reason);
  fields.add("bytes", f.bytes);
  fields.add("gbytes_per_s", f.rate);
  fields.add("flops", f.flops);
  fields.add("gflops_per_s", f.gflops);
  fields.add("moved_bytes", record.moved_bytes);
  fields.add("share_of_ceiling", f.share);
  fields.add("working_set_bytes", f.working_set);
  fields.add("cache_multiple", f.cache_multiple);
  fields.add("fits_in_cache", f.fits_in_cache);
  if (f.least_bytes) fields.add("least_bytes", *f.least_bytes);
  fields.add("beyond_hardware", f.beyond_hardware);
  if (record.watts) {
    fields.add("energy_joules", *record.watts * f.seconds.median).add("watts", *record.watts);
  } else {
    fields.add("energy_joules", "unavailable");
  }
  fields.add("throttling", record.throttling);
  ObjectText gauges;
  for (const auto& [key, gauge] : gauge_fields) {
    if (record.under_load.*gauge > 0) gauges.add(key, record.under_load.*gauge);
  }
  if (!gauges.empty()) fields.add("under_load", gauges);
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

ObjectText encode_plan(const Run& run, const Record& record) {
  const Figures& f = record.figures;
  ObjectText plan;
  plan.add("bytes", record.plan_bytes).add("over_csr", f.plan_over_csr);
  if (!record.timed()) return plan;
  plan.add("seconds", record.plan_seconds);
  plan.add("products", f.plan_products);
  plan.add("baseline_seconds", record.seconds_without_plan);
  plan.add("break_even_products", f.break_even);
  if (!record.sampling)
    return plan;  // The releases that did not record it counted only against the baseline.
  const Payback payback = payback_of(run, record);
  plan.add("pays_after_products", payback.products);
  plan.add("pays_against", name_of(payback.against));
  plan.add("pays_against_seconds", payback.seconds);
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

void encode_joint(const Record& record, ObjectText& fields) {
  if (record.ended_by)
    fields.add("ended_by", record.ended_by == replaced_rank ? Json() : Json(*record.ended_by));
  std::vector<ObjectText> links;
  for (const LinkTime& link : record.links) {
    ObjectText& entry = links.emplace_back().add("peer", link.peer).add("gbytes_per_s", record.rate_of(link));
    entry.add("seconds", link.median).add("min_seconds", link.min).add("spread", link.spread);
  }
  if (!links.empty()) fields.add("links", links);
  if (!record.share) return;
  const Share& share = *record.share;
  ObjectText part;
  part.add("ranks", share.ranks)
      .add("first_row", share.first_row)
      .add("rows", share.rows)
      .add("nnz", share.nnz);
  part.add("halo", share.halo).add("neighbours", share.neighbours);
  if (record.timed()) {
    part.add("total_gbytes_per_s", record.figures.rate * static_cast<double>(share.ranks));
    part.add("computing_seconds", share.seconds.computing).add("packing_seconds", share.seconds.packing);
    part.add("waiting_seconds", share.seconds.waiting);
  }
  fields.add("distributed", part);
}

void decode_joint(const Json& fields, Record& record) {
  if (fields.contains("ended_by"))
    record.ended_by = fields["ended_by"].is_null() ? replaced_rank : fields["ended_by"].get<uint32_t>();
  for (const Json& link : field_at(fields, "/links"))
    record.links.push_back({link.at("peer"), link.at("seconds"), link.at("min_seconds"), link.at("spread")});
  if (const Json& part = field_at(fields, "/distributed"); !part.is_null()) {
    record.share = {part.at("ranks"),
                    part.at("first_row"),
                    part.at("rows"),
                    part.at("nnz"),
                    part.at("halo"),
                    part.at("neighbours"),
                    {number_or_zero(part, "computing_seconds"), number_or_zero(part, "packing_seconds"),
                     number_or_zero(part, "waiting_seconds")}};
    if (record.share->ranks == 0 || record.share->ranks > INT32_MAX)
      throw std::invalid_argument("distributed.ranks is out of range");
  }
}

State state_named(const std::string& name) {
  const auto found = std::find(state_names.begin(), state_names.end(), name);
  if (found == state_names.end()) throw std::invalid_argument("unknown status " + quote(name));
  return static_cast<State>(found - state_names.begin());
}

}  // namespace

std::string line_of(const Run& run, const Record& record) {
  const Case c = run.resolved_case(record.index, record.rank);
  ObjectText fields;
  fields.add("case", record.index).add("name", c.name).add("function", c.function->name);
  fields.add("precision", name_of(c.precision)).add("variant", name_of(c.variant));
  fields.add("params", encode(params_of(c)));
  fields.add("rank", record.rank).add("host", run.systems[record.rank].value().host);
  fields.add("status", name_of(record.state));
  if (record.state != State::passed) fields.add("reason", record.reason);
  if (!c.category.empty()) fields.add("category", c.category);
  if (!record.algorithm.empty()) fields.add("algorithm", record.algorithm);
  if (const char* name = c.own->shape_name()) {
    const MatrixShape& shape = record.shape;
    ObjectText sizes;
    sizes.add("rows", shape.rows).add("cols", shape.cols).add("nnz", shape.nnz);
    fields.add(name, sizes.add("ell_width", shape.ell_width).add("coo_nnz", shape.coo_nnz));
  }
  if (record.norm_error) fields.add("norm_error", *record.norm_error);
  if (record.reproducible) fields.add("reproducible", *record.reproducible);
  if (record.timed()) encode_timing(record, fields);
  if (record.plan_bytes > 0) fields.add("plan", encode_plan(run, record));
  encode_joint(record, fields);
  std::vector<ObjectText> candidates;
  for (const auto& [algorithm, median] : record.candidates)
    candidates.emplace_back().add("algorithm", algorithm).add("median", median);
  if (!candidates.empty()) fields.add("candidates", candidates);
  if (const Soak& soak = record.soak; soak.count > 0) {
    ObjectText passes;
    passes.add("passes", soak.count).add("passes_per_point", soak.per_point);
    fields.add("soak", passes.add("drift", soak.drift()).add("medians", soak.points));
  }
  return fields.text();
}

Record decode_record(const Json& fields) {
  Record record;
  record.present = true;
  record.index = fields.at("case").get<int64_t>();
  record.rank = fields.at("rank").get<int64_t>();
  record.state = state_named(fields.at("status"));
  record.reason = fields.value("reason", "");
  record.no_partner = record.reason == "it has no partner";
  record.algorithm = fields.value("algorithm", "");
  if (const Json& shape = field_at(fields, fields.contains("matrix") ? "/matrix" : "/vector");
      !shape.is_null()) {
    record.shape = {shape.at("rows"), shape.at("cols"), shape.at("nnz"), shape.value("ell_width", int64_t{0}),
                    shape.value("coo_nnz", int64_t{0})};
  }
  if (fields.contains("norm_error")) record.norm_error = number_or_zero(fields, "norm_error");
  if (fields.contains("reproducible")) record.reproducible = fields["reproducible"].get<bool>();
  if (fields.contains("seconds")) decode_timing(fields, record);
  if (fields.contains("plan")) decode_plan(fields["plan"], record);
  decode_joint(fields, record);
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
