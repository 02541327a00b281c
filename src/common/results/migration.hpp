// Brings the JSON of result files of versions 1 and 2 to today's form. It keeps every measurement.
#pragma once

#include "common/results/json.hpp"

namespace minimove::driver {

/// All of a file but its records. Throws InputError for a version that is not known.
void migrate_head(Json& head, const Location& where);

/// A record may come before its file's version, so it is known by what it lacks.
void migrate_record(Json& fields);

}  // namespace minimove::driver
