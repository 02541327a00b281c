// A run for spreadsheets and for CI servers.
#pragma once

#include "driver/formats/run_file.hpp"

namespace minimove::driver {

void write_csv(const std::string& path, const RunFile& run);
void write_junit(const std::string& path, const RunFile& run, const Json& summary);

}  // namespace minimove::driver
