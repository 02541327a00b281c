#include "bench/ranks/messages.hpp"

#include "common/results/record.hpp"
#include "common/results/system.hpp"

namespace minimove::driver {

// The JSON library finds these by their names.

void to_json(Json& fields, const System& system) { fields = encode(system); }
void from_json(const Json& fields, System& system) { system = decode_system(fields).value(); }

void to_json(Json& fields, const Report& report) {
  encode_facts(report.observed, "matrix", fields);
  fields["case"] = report.index;
  if (report.ecc_counts) fields["ecc"] = {report.ecc_counts->corrected, report.ecc_counts->uncorrected};
}
void from_json(const Json& fields, Report& report) {
  report = {fields.at("case"), decode_facts(fields)};
  if (fields.contains("ecc")) report.ecc_counts = {fields["ecc"].at(0), fields["ecc"].at(1)};
}

void to_json(Json& fields, const Welcome& welcome) { fields = Json::array({welcome.system, welcome.done}); }
void from_json(const Json& fields, Welcome& welcome) { welcome = {fields.at(0), fields.at(1)}; }

void to_json(Json& fields, const Ending& ending) {
  fields = Json::array({ending.rank, ending.cause, ending.is_fault});
}
void from_json(const Json& fields, Ending& ending) { ending = {fields.at(0), fields.at(1), fields.at(2)}; }

void to_json(Json& fields, const Release& release) {
  fields = Json::array({release.again, release.rank_0_progress, release.step, or_null(release.ending)});
}
void from_json(const Json& fields, Release& release) {
  release = {fields.at(0), fields.at(1), fields.at(2)};
  if (!fields.at(3).is_null()) release.ending = fields[3].get<Ending>();
}

// CBOR, unlike JSON's text, keeps a NaN and a path that is not UTF-8.
template <class Value>
std::string pack(const Value& value) {
  std::string bytes;
  Json::to_cbor(Json(value), bytes);
  return bytes;
}

template <class Value>
Value unpack(std::string_view bytes) {
  return Json::from_cbor(bytes).get<Value>();
}

#define MINIMOVE_MESSAGE(Value)            \
  template std::string pack(const Value&); \
  template Value unpack(std::string_view);
MINIMOVE_MESSAGE(System)
MINIMOVE_MESSAGE(Report)
MINIMOVE_MESSAGE(Welcome)
MINIMOVE_MESSAGE(Ending)
MINIMOVE_MESSAGE(Release)
MINIMOVE_MESSAGE(Names)

}  // namespace minimove::driver
