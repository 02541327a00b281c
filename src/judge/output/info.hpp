#pragma once

#include <ostream>

#include "common/model/system.hpp"

namespace minimove::driver {

/// One line for each field that a result file would hold of the system, and for each of `more`. Leaves out
/// the warnings, and a ceiling that was not measured.
void print_info(std::ostream& out, const System& system,
                const std::vector<std::pair<std::string, std::string>>& more);

}  // namespace minimove::driver
