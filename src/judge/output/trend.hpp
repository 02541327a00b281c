#pragma once

#include <ostream>

#include "judge/rules/trend.hpp"

namespace minimove::driver {

void print_history(std::ostream& out, const MachineHistory& history);

/// Whether a file that begins so is one of write_history's.
bool is_history(std::string_view start);

/// `inputs` are the result files, in the order given. Throws MachineError.
void write_history(const std::string& path, const MachineHistory& history, const Names& inputs);

}  // namespace minimove::driver
