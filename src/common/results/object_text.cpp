#include "common/results/object_text.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

namespace minimove::driver {

void ObjectText::write(double value) {
  if (!std::isfinite(value)) return write(std::optional<double>());
  char digits[32];
  char* end = fmt::format_to(digits, FMT_COMPILE("{}"), value);
  text_.append(digits, end - digits);
  if (std::none_of(digits, end, [](char letter) { return letter == '.' || letter == 'e'; })) text_ += ".0";
}

void ObjectText::write(const std::string& value) {
  const auto is_plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (!std::all_of(value.begin(), value.end(), is_plain)) return write(Json(value));
  text_.append(1, '"').append(value) += '"';
}

}  // namespace minimove::driver
