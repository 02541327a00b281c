// Text that must come out the same in a message as in a result file.
#pragma once

#include <string>

namespace minimove::driver {

bool is_utf8(const std::string& text);

/// As in 2.0 or 1e-05. A stored verdict quotes such numbers, and an audit has to repeat it exactly.
std::string stored_spelling(double value);

}  // namespace minimove::driver
