// Numbers as people type them. Each function throws std::invalid_argument with the cause.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace minimove::driver {

/// 12, +12, 012 (decimal), 1_000, 1e6, 1.5e3, 2^20, 2**20, 3*2^20 or 0x10. A comma is refused as ambiguous.
std::int64_t parse_integer(std::string_view text);

/// The same forms, with 0.5 and 1/2, Fortran's 1D-3, and inf and nan in C's or YAML's spelling.
double parse_real(std::string_view text);

}  // namespace minimove::driver
