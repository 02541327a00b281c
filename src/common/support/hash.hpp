#pragma once

#include <string>
#include <string_view>

namespace minimove::driver {

/// As sha256sum prints them.
std::string sha256(std::string_view bytes);
std::string sha256_of_file(const std::string& path);

}  // namespace minimove::driver
