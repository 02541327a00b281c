// A record, as a result file holds it.
#pragma once

#include "common/model/run.hpp"
#include "common/results/json.hpp"

namespace minimove::driver {

/// A thread's share of a machine's records, each time that it takes one.
inline constexpr size_t records_at_a_time = 64;

/// As JSON, on one line.
std::string line_of(const Run& run, const Record& record);

inline Json encode(const Run& run, const Record& record) { return Json::parse(line_of(run, record)); }

/// With the figures that the file states, whether or not they follow from the samples.
Record decode_record(const Json& fields);

}  // namespace minimove::driver
