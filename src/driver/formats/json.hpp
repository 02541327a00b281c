#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace minimove::driver {

/// Keeps keys in the order written, for people who read the files.
using Json = nlohmann::ordered_json;

/// On one line, with any bytes that are not UTF-8 replaced.
std::string dump(const Json& value);

/// The field at a path such as "/device/id", or null. A json_pointer would do, but its use with ordered keys
/// draws a deprecation warning from Clang.
const Json& field_at(const Json& value, std::string_view path);

}  // namespace minimove::driver
