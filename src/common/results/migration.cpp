#include "common/results/migration.hpp"

#include <algorithm>

#include "common/model/run.hpp"

namespace minimove::driver {

void migrate_head(Json& head, const Location& where) {
  if (!head.is_object() || !head.contains("schema_version"))
    throw InputError(where, "not a miniMove result file: it has no schema_version");
  const Json version = head["schema_version"];
  if (!version.is_number_integer() || version < 1 || version > schema_version) {
    throw InputError(where, fmt::format("its schema_version is {}, and this release reads up to {}",
                                        quote(dump(version)), schema_version));
  }
  if (version != 1) return;
  head.at("run").emplace("resumes", Json::array());
  const Json& cases = head.at("deck").at("cases");
  const bool floored =
      std::any_of(cases.begin(), cases.end(), [](const Json& c) { return c.contains("floor"); });
  head["deck"].emplace("floored", floored);
}

void migrate_record(Json& fields) {
  // Version 1 worked this figure out from other bytes.
  if (!fields.contains("least_bytes")) fields.erase("beyond_hardware");
  // Version 2 had only the sentence.
  if (field_at(fields, "/reason") == "it has no partner") fields.emplace("no_partner", true);
}

}  // namespace minimove::driver
