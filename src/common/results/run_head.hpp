// All of a result file but its summary and its records.
#pragma once

#include <ostream>
#include "common/model/run.hpp"
#include "common/results/json.hpp"

namespace minimove::driver {

std::string hash_of(const std::vector<Case>& cases);

/// Its keys and values, each followed by a comma.
void write_head(std::ostream& out, const Run& run);

/// Writes `"key": [...]`, with each of `count` items that is not empty on a line of its own.
void write_list(std::ostream& out, const char* key, size_t count,
                const std::function<std::string(size_t)>& item);

/// Shapes `run`, and `earlier` if the file has replaced attempts. Returns the hash of the cases that are
/// really there.
std::string read_head(const Json& head, const Location& where, Run& run, Run& earlier);

}  // namespace minimove::driver
