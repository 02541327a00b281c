// The JSON type, for a header that only names it.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace minimove::driver {

template <class T, class = void>
struct JsonSerializer;

/// Keeps keys in the order written, for people who read the files.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, std::int64_t,
                                  std::uint64_t, double, std::allocator, JsonSerializer>;

}  // namespace minimove::driver
