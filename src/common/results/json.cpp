#include "common/results/json.hpp"

namespace minimove::driver {

std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

const Json& field_at(const Json& value, std::string_view path) {
  static const Json null;
  if (path.empty()) return value;
  const size_t end = std::min(path.size(), path.find('/', 1));
  const auto found = value.find(std::string(path.substr(1, end - 1)));
  return found == value.end() ? null : field_at(*found, path.substr(end));
}

double number_or_zero(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_number() ? object[key].get<double>() : 0;
}

}  // namespace minimove::driver
