#pragma once

#include <cmath>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>

#include "common/support/errors.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {

template <class T, class = void>
struct JsonSerializer : nlohmann::adl_serializer<T> {};

/// The library casts any real number to the integer that is asked for, which is undefined out of range.
template <class T>
struct JsonSerializer<T, std::enable_if_t<std::is_integral_v<T>>> : nlohmann::adl_serializer<T> {
  template <class Value>
  static void from_json(const Value& value, T& whole) {
    using Limits = std::numeric_limits<T>;
    const auto* real = value.template get_ptr<const double*>();
    if (real != nullptr &&
        (*real < static_cast<double>(Limits::min()) || *real >= std::ldexp(1, Limits::digits)))
      throw std::invalid_argument(fmt::format("{} is out of range for a count", *real));
    nlohmann::from_json(value, whole);
  }
};

/// Keeps keys in the order written, for people who read the files.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, std::int64_t,
                                  std::uint64_t, double, std::allocator, JsonSerializer>;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// An object that takes this many keys without copying those that it has.
Json object_with_room(size_t keys);

/// Parses an object. Each item of its lists under `keys` goes to `take` and is not kept, so those lists are
/// never held as a tree.
Json parse_handing_over(const std::string& text, const Names& keys,
                        const std::function<void(const std::string& key, Json& item)>& take);

/// On one line unless there is an indent, with any bytes that are not UTF-8 replaced.
std::string dump(const Json& value, int indent = -1);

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
