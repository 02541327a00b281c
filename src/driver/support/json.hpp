#pragma once

#include <nlohmann/json_fwd.hpp>

namespace minimove::driver {

/// Keeps keys in the order written, for people who read the files.
using Json = nlohmann::ordered_json;

/// On one line, with any bytes that are not UTF-8 replaced.
std::string dump(const Json& value);

}  // namespace minimove::driver
