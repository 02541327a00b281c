// All of a result file but its summary and its records.
#pragma once

#include "common/model/run.hpp"
#include "common/results/json.hpp"

namespace minimove::driver {

inline constexpr size_t most_records = 5'000'000;

std::string hash_of(const std::vector<Case>& cases);

/// On several lines, for people to read.
std::string indented(const Json& value);

/// Its keys and values, each followed by a comma.
std::string head_text(const Run& run);

/// Shapes `run`, and `earlier` if the file has replaced attempts. Returns the hash of the cases that are
/// really there.
std::string read_head(const Json& head, const Location& where, Run& run, Run& earlier);

}  // namespace minimove::driver
