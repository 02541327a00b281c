// The subcommands that judge the result files of one machine. Each returns the exit status.
#pragma once

#include <functional>
#include <optional>

#include "common/model/run.hpp"

namespace minimove::driver {

/// Reads and audits several files at once, and hands them over in order. Throws InputError.
void for_each_result(const Names& paths, const std::function<void(Run, const FileHash&)>& take);

int merge_command(const Names& paths, const std::string& output);

/// `output` may be empty.
int trend_command(const Names& paths, const std::string& output, std::optional<double> tolerance);

}  // namespace minimove::driver
