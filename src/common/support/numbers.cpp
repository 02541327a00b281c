#include "common/support/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <stdexcept>

#include "common/support/text.hpp"

namespace minimove::driver {
namespace {

[[noreturn]] void refuse(std::string_view text, const char* cause) {
  throw std::invalid_argument(quote(text) + " " + cause);
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Lower case, with no digit separators, and one spelling of powers and exponents.
std::string normalised(std::string_view text) {
  const std::string typed = lower(trim(text));
  if (typed.find(',') != std::string::npos) {
    refuse(text, "has a comma, which could mark thousands or decimals; write 1000, 1_000 or 1.5");
  }
  const bool hexadecimal = typed.find("0x") != std::string::npos;
  std::string plain;
  for (size_t i = 0; i < typed.size(); ++i) {
    if (typed[i] == '_' && i > 0 && is_digit(typed[i - 1]) && is_digit(typed[i + 1])) continue;
    if (typed.compare(i, 2, "**") == 0) {
      plain += '^';
      ++i;
    } else if (typed.compare(i, 4, ".inf") != 0 && typed.compare(i, 4, ".nan") != 0) {
      plain += typed[i] == 'd' && !hexadecimal ? 'e' : typed[i];
    }
  }
  return plain;
}

/// A long double holds every 64-bit integer exactly; a real is read as a double, to round only once.
template <class Number>
Number evaluate(std::string_view original, std::string_view text) {
  text = trim(text);
  if (const size_t at = text.find('*'); at != std::string::npos) {
    return evaluate<Number>(original, text.substr(0, at)) * evaluate<Number>(original, text.substr(at + 1));
  }
  if (const size_t at = text.rfind('/'); at != std::string::npos) {
    const auto divisor = evaluate<Number>(original, text.substr(at + 1));
    if (divisor == 0) refuse(original, "divides by 0");
    return evaluate<Number>(original, text.substr(0, at)) / divisor;
  }
  if (const size_t at = text.find('^'); at != std::string::npos) {
    const auto base = evaluate<Number>(original, text.substr(0, at));
    return std::copysign(std::pow(std::abs(base), evaluate<Number>(original, text.substr(at + 1))), base);
  }
  const std::string digits(text);
  char* end = nullptr;
  const Number value =
      std::is_same_v<Number, double> ? std::strtod(digits.c_str(), &end) : std::strtold(digits.c_str(), &end);
  if (digits.empty() || end != digits.c_str() + digits.size()) refuse(original, "is not a number");
  if (std::isinf(value) && digits.find("inf") == std::string::npos) refuse(original, "is too large");
  return value;
}

template <class Number>
Number evaluate(std::string_view text) {
  if (text.size() > 1024) refuse(text, "is too long for a number");
  return evaluate<Number>(text, normalised(text));
}

template <class Number>
bool parses_plainly(std::string_view text, Number& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

std::int64_t parse_integer(std::string_view text) {
  if (std::int64_t value = 0; parses_plainly(text, value)) return value;
  const auto value = evaluate<long double>(text);
  if (value != std::floor(value) || lower(text).find("inf") != std::string::npos)
    refuse(text, "is not a whole number");
  if (std::abs(value) >= 0x1p63L) refuse(text, "is too large for 64 bits");
  const std::string_view typed = trim(text);
  if (typed.size() > 4 && typed.size() < 8 && typed[0] != '0' && ends_with(typed, ".000")) {
    refuse(text, "could be a decimal or a count of thousands; write it without the point");
  }
  return static_cast<std::int64_t>(value);
}

double parse_real(std::string_view text) {
  double value = 0;
  return parses_plainly(text, value) ? value : evaluate<double>(text);
}

}  // namespace minimove::driver
