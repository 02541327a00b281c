#pragma once

// fmt 9 turns constexpr off for nvcc, but in C++20 cannot do without it.
#if defined(__NVCC__) && __cplusplus >= 202002L
#define FMT_USE_CONSTEXPR 1
#endif

#include <fmt/format.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace minimove::driver {

using Names = std::vector<std::string>;

std::string lower(std::string_view text);
std::string_view trim(std::string_view text);
std::string join(const Names& parts, const std::string& separator);
bool ends_with(std::string_view text, std::string_view end);
bool contains(const Names& names, std::string_view name);

bool is_utf8(std::string_view text);

/// "A, B, C, D and 3 more".
std::string first_few(Names names);

/// User text for a message: in quotes, cut short, and without control characters.
std::string quote(std::string_view text);

/// With each character that could drive a terminal, reorder text or spoil XML as \uNNNN, and each byte that
/// is not UTF-8 as \xNN. Tabs and line ends stay.
std::string escaped(std::string_view text);

/// As escaped(), with tabs and line ends as spaces.
std::string one_line(std::string_view text);

/// "did you mean 'NEAREST'? Valid: A, B, C".
std::string suggest(std::string_view wrong, const Names& valid);

/// "'KEY' is 0, but must be at least 1".
std::string out_of_range_text(const std::string& key, std::int64_t value, std::int64_t least,
                              std::int64_t most);

std::string bytes_text(double bytes);
/// GB/s, without the unit.
inline std::string rate_text(double rate) {
  return fmt::format("{:.{}f}", rate, rate >= 1000 ? 0 : rate >= 100 ? 1 : 2);
}

std::string seconds_text(double seconds);

/// The letters that may end a time, in seconds.
inline const std::map<char, double> time_units{{'s', 1}, {'m', 60}, {'h', 3600}};

}  // namespace minimove::driver
