#include "driver/support/spelling.hpp"

#include <nlohmann/json.hpp>

namespace minimove::driver {

bool is_utf8(const std::string& text) {
  try {
    static_cast<void>(nlohmann::json(text).dump());
    return true;
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
}

std::string stored_spelling(double value) { return nlohmann::json(value).dump(); }

}  // namespace minimove::driver
