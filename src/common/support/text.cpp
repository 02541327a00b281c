#include "common/support/text.hpp"

#include <algorithm>
#include <locale>
#include <numeric>
#include <utility>

namespace minimove::driver {
namespace {

size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

/// The first character and its length, which is 0 if the text does not begin with UTF-8.
std::pair<unsigned, size_t> first_character(std::string_view text) {
  static const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char, std::mbstate_t>>(std::locale::classic());
  std::mbstate_t state{};
  const char* next = nullptr;
  char32_t code = 0;
  char32_t* end = nullptr;
  utf8.in(state, text.data(), text.data() + text.size(), next, &code, &code + 1, end);
  if (end == &code || (code >= 0xD800 && code <= 0xDFFF)) return {static_cast<unsigned char>(text[0]), 0};
  return {code, next - text.data()};
}

bool is_blank_control(unsigned code) { return code == '\t' || code == '\n' || code == '\r'; }

/// C0 and C1, the marks of writing direction, Unicode's line ends, and the two that no XML may hold.
bool is_control(unsigned code) {
  const auto in = [code](unsigned first, unsigned last) { return code >= first && code <= last; };
  return code < ' ' || in(0x7F, 0x9F) || code == 0x61C || in(0x200E, 0x200F) || in(0x2028, 0x202E) ||
         in(0x2066, 0x2069) || in(0xFFFE, 0xFFFF);
}

}  // namespace

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return result;
}

std::string_view trim(std::string_view text) {
  const char* blanks = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string join(const Names& parts, const std::string& separator) {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

std::string first_few(Names names) {
  constexpr size_t named = 4;
  const std::string rest = names.size() > named ? fmt::format(" and {} more", names.size() - named) : "";
  names.resize(std::min(named, names.size()));
  return join(names, ", ") + rest;
}

bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

bool contains(const Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool is_utf8(std::string_view text) {
  while (!text.empty() && first_character(text).second > 0) text.remove_prefix(first_character(text).second);
  return text.empty();
}

std::string escaped(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    if (length == 0) {
      result += fmt::format("\\x{:02x}", code);
    } else if (is_control(code) && !is_blank_control(code)) {
      result += fmt::format("\\u{:04x}", code);
    } else {
      result += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

std::string one_line(std::string_view text) {
  std::string result = escaped(text);
  std::replace_if(result.begin(), result.end(), is_blank_control, ' ');
  return result;
}

std::string quote(std::string_view text) {
  size_t longest = 0;
  while (longest < std::min<size_t>(text.size(), 80))
    longest += std::max<size_t>(1, first_character(text.substr(longest)).second);
  return "'" + one_line(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

std::string suggest(std::string_view wrong, const Names& valid) {
  const std::string typed = lower(wrong.substr(0, 64));
  // Between names equally far away, the one with the same letters is the likelier meant.
  const auto score = [&](const std::string& name) {
    const bool same_letters = std::is_permutation(typed.begin(), typed.end(), name.begin(), name.end());
    return 2 * edit_distance(typed, lower(name)) + (same_letters ? 0 : 3);
  };
  const auto nearest = std::min_element(valid.begin(), valid.end(),
                                        [&](const auto& a, const auto& b) { return score(a) < score(b); });
  return "did you mean " + quote(*nearest) + "? Valid: " + join(valid, ", ");
}

std::string out_of_range_text(const std::string& key, std::int64_t value, std::int64_t least,
                              std::int64_t most) {
  return fmt::format("'{}' is {}, but must be at {} {}", key, value, value < least ? "least" : "most",
                     value < least ? least : most);
}

std::string bytes_text(double bytes) {
  for (const char* unit : {"B", "KiB", "MiB", "GiB", "TiB"}) {
    if (bytes < 1024) return fmt::format("{:.{}f} {}", bytes, bytes < 100 && unit[0] != 'B' ? 1 : 0, unit);
    bytes /= 1024;
  }
  return fmt::format("{:.3g} PiB", bytes);
}

std::string seconds_text(double seconds) {
  if (seconds >= 1) return fmt::format("{:.4g} s", seconds);
  if (seconds >= 1e-3) return fmt::format("{:.4g} ms", seconds * 1e3);
  return fmt::format("{:.4g} us", seconds * 1e6);
}

}  // namespace minimove::driver
