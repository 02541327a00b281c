#include "common/deck/host_list.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "common/support/input_file.hpp"

namespace minimove::driver {
namespace {

constexpr size_t most_hosts = 1'000'000;

/// The parts of a text between separators that are outside brackets.
Names split_outside_brackets(std::string_view text, std::string_view separators) {
  Names parts(1);
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '[' ? 1 : letter == ']' ? -1 : 0;
    if (depth == 0 && separators.find(letter) != std::string::npos) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  parts.erase(std::remove(parts.begin(), parts.end(), ""), parts.end());
  return parts;
}

bool is_count(const std::string& text) {
  return !text.empty() && text.size() < 10 && text.find_first_not_of("0123456789") == std::string::npos;
}

void add_hosts(const std::string& pattern, const Location& where, Names& hosts) {
  const size_t open = pattern.find('[');
  const size_t close = pattern.find(']', open);
  if (close == std::string::npos) {
    const auto is_legal = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_';
    };
    if (!std::all_of(pattern.begin(), pattern.end(), is_legal))
      throw InputError(where, quote(pattern) + " is not a host name");
    if (hosts.size() == most_hosts)
      throw InputError(where, fmt::format("more hosts than the limit of {}", most_hosts));
    return hosts.push_back(pattern);
  }
  const Names ranges = split_outside_brackets(pattern.substr(open + 1, close - open - 1), ", ");
  if (ranges.empty()) throw InputError(where, quote(pattern) + " has an empty range");
  for (const std::string& range : ranges) {
    const std::string first = range.substr(0, range.find('-'));
    const std::string last = range.substr(range.find('-') + 1);
    if (!is_count(first) || !is_count(last) || std::stol(last) < std::stol(first))
      throw InputError(where, quote(range) + " is not a range such as 01-16");
    for (long number = std::stol(first); number <= std::stol(last); ++number) {
      add_hosts(pattern.substr(0, open) + fmt::format("{:0{}}", number, static_cast<int>(first.size())) +
                    pattern.substr(close + 1),
                where, hosts);
    }
  }
}

/// A line that starts with a setting is Slurm's, and only its NodeHostname, or else its NodeName, has hosts.
std::string hosts_in(std::string_view line) {
  const Names words = split_outside_brackets(line, " \t\r");
  if (words.empty() || words[0].find('=') == std::string::npos) return std::string(line);
  std::map<std::string, std::string> values;
  for (const std::string& word : words) {
    const std::string value = word.substr(word.find('=') + 1);
    if (lower(value) != "default") values[lower(word.substr(0, word.find('=')))] += value + ' ';
  }
  return values[values.count("nodehostname") != 0 ? "nodehostname" : "nodename"];
}

}  // namespace

Names read_host_list(const std::string& path) {
  InputFile file(path);
  Names hosts;
  for (std::string_view line; file.read_line(line);) {
    for (const std::string& word :
         split_outside_brackets(hosts_in(line.substr(0, line.find('#'))), " \t\r,;\"'")) {
      if (word.size() > 4096) throw InputError(file.where(), quote(word) + " is too long for a host name");
      if (is_count(word))
        throw InputError(file.where(), quote(word) + " is not a host name; write a count as slots=N");
      if (word.find('=') == std::string::npos) add_hosts(word.substr(0, word.find(':')), file.where(), hosts);
    }
  }
  if (hosts.empty()) throw InputError(Location(path), "names no host");
  std::set<std::string> seen;
  hosts.erase(std::remove_if(hosts.begin(), hosts.end(),
                             [&](const std::string& host) { return !seen.insert(lower(host)).second; }),
              hosts.end());
  return hosts;
}

}  // namespace minimove::driver
