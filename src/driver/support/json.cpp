#include "driver/support/json.hpp"

#include <nlohmann/json.hpp>

namespace minimove::driver {

std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace minimove::driver
