#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "driver/support/errors.hpp"
#include "driver/support/text.hpp"

namespace minimove::driver {

/// Keeps keys in the order written, for people who read the files.
using Json = nlohmann::ordered_json;

/// On one line, with any bytes that are not UTF-8 replaced.
std::string dump(const Json& value);

/// The field at a path such as "/device/id", or null. A json_pointer would do, but its use with ordered keys
/// draws a deprecation warning from Clang.
const Json& field_at(const Json& value, std::string_view path);

/// A field's number, or 0 if it is absent or is a word such as "unavailable".
double number_or_zero(const Json& object, const char* key);

/// Runs `use`, and reports a missing or mistyped field as a fault of the file at `where`.
template <class Use>
auto reading_fields(const Location& where, const Use& use) {
  try {
    return use();
  } catch (const Json::exception& error) {
    const std::string cause = error.what();
    throw InputError(where, "not a sound result file: " + one_line(cause.substr(cause.find(']') + 2, 300)));
  } catch (const std::invalid_argument& error) {
    throw InputError(where, fmt::format("not a sound result file: {}", error.what()));
  }
}

}  // namespace minimove::driver
