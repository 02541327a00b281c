#include "common/results/record.hpp"

#include <algorithm>

#include "common/model/payback.hpp"
#include "common/results/cases.hpp"

namespace minimove::driver {
namespace {

constexpr std::pair<const char*, double Gauges::*> gauge_fields[] = {
    {"link_lanes", &Gauges::link_lanes}, {"link_gt_per_s", &Gauges::link_gt_per_s},
    {"celsius", &Gauges::celsius},       {"memory_celsius", &Gauges::memory_celsius},
    {"clock_mhz", &Gauges::clock_mhz},   {"memory_clock_mhz", &Gauges::memory_clock_mhz}};

template <class Enum>
Enum value_named(const Json& fields, const char* key, const Names& names) {
  const auto& name = fields.at(key).get_ref<const std::string&>();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw std::invalid_argument(fmt::format("unknown {} {}", key, quote(name)));
  return static_cast<Enum>(found - names.begin());
}

void encode_timing(const Observed& facts, Json& fields) {
  Json& seconds = fields["seconds"] = object_with_room(9);
  seconds["calls_per_sample"] = facts.samples.calls_per_sample;
  seconds["warm_up_calls"] = facts.samples.warm_up_calls;
  if (facts.samples.turns > 0) seconds["turns"] = facts.samples.turns;
  seconds["samples"] = facts.samples.seconds;
  if (facts.sampling) fields["sampling"] = name_of(*facts.sampling);
  if (!facts.sampling_reason.empty()) fields["sampling_reason"] = facts.sampling_reason;
  fields["moved_bytes"] = facts.moved_bytes;
  if (facts.watts) fields["watts"] = *facts.watts;
  fields["throttling"] = facts.throttling;
  Json gauges = object_with_room(std::size(gauge_fields));
  for (const auto& [key, gauge] : gauge_fields) {
    if (facts.under_load.*gauge > 0) gauges[key] = facts.under_load.*gauge;
  }
  if (!gauges.empty()) fields["under_load"] = std::move(gauges);
}

void decode_timing(const Json& fields, Observed& facts) {
  const Json& seconds = fields.at("seconds");
  facts.samples = {seconds.at("samples").get<std::vector<double>>(),
                   seconds.value("calls_per_sample", int64_t{0}), seconds.value("warm_up_calls", int64_t{0}),
                   seconds.value("turns", int64_t{0})};
  if (fields.contains("sampling")) facts.sampling = value_named<Sampling>(fields, "sampling", sampling_names);
  facts.sampling_reason = fields.value("sampling_reason", "");
  facts.moved_bytes = fields.at("moved_bytes");
  if (fields.contains("watts")) facts.watts = fields["watts"].get<double>();
  facts.throttling = fields.value("throttling", facts.throttling);
  const Json& gauges = field_at(fields, "/under_load");
  for (const auto& [key, gauge] : gauge_fields) facts.under_load.*gauge = number_or_zero(gauges, key);
}

void encode_joint(const Observed& facts, Json& fields) {
  if (facts.no_partner) fields["no_partner"] = true;
  if (facts.ended_by) fields["ended_by"] = facts.ended_by == replaced_rank ? Json() : Json(*facts.ended_by);
  for (const LinkTime& link : facts.links) {
    fields["links"].push_back(
        {{"peer", link.peer}, {"seconds", link.median}, {"min_seconds", link.min}, {"spread", link.spread}});
  }
  if (const std::optional<Share>& share = facts.share) {
    fields["distributed"] = {{"ranks", share->ranks}, {"first_row", share->first_row},
                             {"rows", share->rows},   {"nnz", share->nnz},
                             {"halo", share->halo},   {"neighbours", share->neighbours}};
    if (facts.samples.seconds.empty()) return;
    fields["distributed"].update({{"computing_seconds", share->seconds.computing},
                                  {"packing_seconds", share->seconds.packing},
                                  {"waiting_seconds", share->seconds.waiting}});
  }
}

void decode_joint(const Json& fields, Observed& facts) {
  facts.no_partner = fields.value("no_partner", false);
  if (fields.contains("ended_by"))
    facts.ended_by = fields["ended_by"].is_null() ? replaced_rank : fields["ended_by"].get<uint32_t>();
  for (const Json& link : field_at(fields, "/links"))
    facts.links.push_back({link.at("peer"), link.at("seconds"), link.at("min_seconds"), link.at("spread")});
  if (const Json& part = field_at(fields, "/distributed"); !part.is_null()) {
    const Phases seconds{number_or_zero(part, "computing_seconds"), number_or_zero(part, "packing_seconds"),
                         number_or_zero(part, "waiting_seconds")};
    facts.share = {part.at("ranks"), part.at("first_row"),  part.at("rows"), part.at("nnz"),
                   part.at("halo"),  part.at("neighbours"), seconds};
    if (facts.share->ranks == 0 || facts.share->ranks > INT32_MAX)
      throw std::invalid_argument("distributed.ranks is out of range");
  }
}

Json encode_survey(const Survey& s) {
  return {{"shortest_row", s.shortest_row},
          {"median_row", s.median_row},
          {"longest_row", s.longest_row},
          {"empty_rows", s.empty_rows},
          {"bandwidth", s.bandwidth},
          {"gather_misses", s.gather_misses},
          {"remedy", s.remedy},
          {"launches", s.launches},
          {"launch_seconds", s.launch_seconds},
          {"pattern", s.pattern},
          {"row_encodings", s.row_encodings}};
}

Survey decode_survey(const Json& s) {
  return {s.at("shortest_row"),   s.at("median_row"),    s.at("longest_row"),  s.at("empty_rows"),
          s.at("bandwidth"),      s.at("gather_misses"), s.at("remedy"),       s.at("launches"),
          s.at("launch_seconds"), s.at("pattern"),       s.at("row_encodings")};
}

/// Which figures a record has follows from its facts alone.
void visit_figures(const Record& record, const Payback& payback, const FigureVisitor& visit) {
  const Figures& f = record.figures;
  visit(nullptr, "status", name_of(record.state));
  if (record.ran() && record.plan_bytes > 0) visit("plan", "over_csr", f.plan_over_csr);
  if (!record.timed()) return;
  visit("seconds", "median", f.seconds.median);
  visit("seconds", "min", f.seconds.min);
  visit("seconds", "max", f.seconds.max);
  visit("seconds", "mean", f.seconds.mean);
  visit("seconds", "spread", f.seconds.spread);
  visit(nullptr, "gbytes_per_s", f.rate);
  visit(nullptr, "gflops_per_s", f.gflops);
  visit(nullptr, "bytes", f.bytes);
  visit(nullptr, "least_bytes", f.least_bytes);
  visit(nullptr, "flops", f.flops);
  visit(nullptr, "share_of_ceiling", f.share);
  visit(nullptr, "working_set_bytes", f.working_set);
  visit(nullptr, "cache_multiple", f.cache_multiple);
  visit(nullptr, "fits_in_cache", f.fits_in_cache);
  visit(nullptr, "beyond_hardware", f.beyond_hardware);
  visit(nullptr, "energy_joules",
        record.watts ? Json(*record.watts * f.seconds.median) : Json("unavailable"));
  if (record.plan_bytes > 0) {
    visit("plan", "products", f.plan_products);
    visit("plan", "pays_after_products", or_null(payback.products));
    visit("plan", "pays_against", name_of(payback.against));
    visit("plan", "pays_against_seconds", payback.seconds);
  }
  if (record.soak.count > 0) visit("soak", "drift", record.soak.drift());
  if (record.share)
    visit("distributed", "total_gbytes_per_s", f.rate * static_cast<double>(record.share->ranks));
  for (const LinkTime& link : record.links) visit("links", "gbytes_per_s", record.rate_of(link));
}

/// The object that holds a figure. Each figure of the group `links` is in the next of them.
Json& holder_of(Json& fields, const char* group, size_t& links) {
  if (group == nullptr) return fields;
  return fields[group].is_array() ? fields[group].at(links++) : fields[group];
}

}  // namespace

void encode_facts(const Observed& facts, const char* shape_key, Json& fields) {
  fields["status"] = name_of(facts.state);
  if (facts.state != State::passed) fields["reason"] = facts.reason;
  if (facts.no_peer) fields["no_peer"] = true;
  if (!facts.algorithm.empty()) fields["algorithm"] = facts.algorithm;
  if (const MatrixShape& shape = facts.shape; shape_key != nullptr) {
    fields[shape_key] = {{"rows", shape.rows},
                         {"cols", shape.cols},
                         {"nnz", shape.nnz},
                         {"ell_width", shape.ell_width},
                         {"coo_nnz", shape.coo_nnz}};
  }
  if (facts.norm_error) fields["norm_error"] = *facts.norm_error;
  if (facts.reproducible) fields["reproducible"] = *facts.reproducible;
  if (!facts.samples.seconds.empty()) encode_timing(facts, fields);
  if (facts.plan_bytes > 0) {
    Json& plan = fields["plan"] = object_with_room(10);
    plan["bytes"] = facts.plan_bytes;
    for (const PlanPart& part : facts.plan_parts)
      plan["parts"].push_back({{"encoding", part.encoding}, {"entries", part.entries}});
    if (facts.survey) plan["survey"] = encode_survey(*facts.survey);
    if (!facts.samples.seconds.empty())
      plan.update({{"seconds", facts.plan_seconds}, {"baseline_seconds", facts.seconds_without_plan}});
  }
  encode_joint(facts, fields);
  for (const auto& [algorithm, median] : facts.candidates)
    fields["candidates"].push_back({{"algorithm", algorithm}, {"median", median}});
  if (const Soak& soak = facts.soak; soak.count > 0)
    fields["soak"] = {{"passes", soak.count}, {"passes_per_point", soak.per_point}, {"medians", soak.points}};
}

Observed decode_facts(const Json& fields) {
  Observed facts{value_named<State>(fields, "status", state_names), fields.value("reason", ""),
                 fields.value("algorithm", "")};
  if (const Json& shape = field_at(fields, fields.contains("matrix") ? "/matrix" : "/vector");
      !shape.is_null()) {
    facts.shape = {shape.at("rows"), shape.at("cols"), shape.at("nnz"), shape.value("ell_width", int64_t{0}),
                   shape.value("coo_nnz", int64_t{0})};
  }
  facts.no_peer = fields.value("no_peer", false);
  if (fields.contains("norm_error")) facts.norm_error = number_or_zero(fields, "norm_error");
  if (fields.contains("reproducible")) facts.reproducible = fields["reproducible"].get<bool>();
  if (fields.contains("seconds")) decode_timing(fields, facts);
  if (const Json& plan = field_at(fields, "/plan"); !plan.is_null()) {
    facts.plan_bytes = plan.at("bytes");
    for (const Json& part : field_at(plan, "/parts"))
      facts.plan_parts.push_back({part.at("encoding"), part.at("entries")});
    if (plan.contains("survey")) facts.survey = std::make_shared<Survey>(decode_survey(plan["survey"]));
    facts.plan_seconds = number_or_zero(plan, "seconds");
    facts.seconds_without_plan = number_or_zero(plan, "baseline_seconds");
  }
  decode_joint(fields, facts);
  for (const Json& tried : field_at(fields, "/candidates"))
    facts.candidates.emplace_back(tried.at("algorithm"), tried.at("median"));
  if (const Json& soak = field_at(fields, "/soak"); !soak.is_null())
    facts.soak = {soak.at("medians").get<std::vector<double>>(), soak.at("passes_per_point"),
                  soak.at("passes")};
  return facts;
}

Json labels_of(const Case& resolved) {
  Json labels = object_with_room(40);
  labels["name"] = resolved.name;
  labels["function"] = resolved.function->name;
  labels["precision"] = name_of(resolved.precision);
  labels["variant"] = name_of(resolved.variant);
  labels["params"] = encode(params_of(resolved));
  if (!resolved.category.empty()) labels["category"] = resolved.category;
  return labels;
}

Json encode(const Run& run, const Record& record, const Case& resolved) {
  Json fields = labels_of(resolved);
  fields["case"] = record.index;
  fields["rank"] = record.rank;
  fields["host"] = run.hosts[record.rank];
  encode_facts(record, resolved.own->shape_name(), fields);
  size_t links = 0;
  visit_figures(run, record, [&](const char* group, const char* key, Json value) {
    holder_of(fields, group, links)[key] = std::move(value);
  });
  return fields;
}

StatedRecord decode_stated(Json& fields, const Record& record, const StatedRecord* before) {
  Json labels = object_with_room(6);
  for (const char* key : {"name", "function", "precision", "variant", "params", "category"}) {
    if (const auto found = fields.find(key); found != fields.end()) labels[key] = std::move(*found);
  }
  StatedRecord stated{record.index, record.rank, fields.at("host")};
  stated.labels = before != nullptr && *before->labels == labels
                      ? before->labels
                      : std::make_shared<const Json>(std::move(labels));
  stated.figures.reserve(record.timed() ? 22 : 1);
  size_t links = 0;
  visit_figures(record, {}, [&](const char* group, const char* key, const Json&) {
    Json& holder = holder_of(fields, group, links);
    const auto found = holder.find(key);
    stated.figures.push_back(found != holder.end() ? std::move(*found) : Json(Json::value_t::discarded));
  });
  return stated;
}

void visit_figures(const Run& run, const Record& record, const FigureVisitor& visit) {
  visit_figures(record, record.timed() && record.plan_bytes > 0 ? payback_of(run, record) : Payback(), visit);
}

}  // namespace minimove::driver
