// A run for spreadsheets and for CI servers.
#pragma once

#include "common/model/run.hpp"
#include "judge/rules/summary_types.hpp"

namespace minimove::driver {

void write_csv(const std::string& path, const Run& run);
void write_junit(const std::string& path, const Run& run, const Summary& summary);

}  // namespace minimove::driver
