#include "judge/output/host_ranges.hpp"

#include <algorithm>
#include <cstring>

namespace minimove::driver {
namespace {

/// A name about the last number before its domain.
struct NumberedHost {
  std::string prefix, digits, suffix;

  explicit NumberedHost(const std::string& name) : prefix(name) {
    const size_t last = name.find_last_of("0123456789", name.find('.'));
    if (last == std::string::npos) return;
    const size_t first = name.find_last_not_of("0123456789", last) + 1;
    if (last - first >= 18) return;
    prefix = name.substr(0, first), digits = name.substr(first, last + 1 - first),
    suffix = name.substr(last + 1);
  }
  bool is_like(const NumberedHost& other) const {
    return !digits.empty() && !other.digits.empty() && prefix == other.prefix && suffix == other.suffix;
  }
  bool is_followed_by(const NumberedHost& other) const {
    return is_like(other) && fmt::format("{:0{}}", std::stoll(digits) + 1, digits.size()) == other.digits;
  }
};

}  // namespace

bool host_comes_before(const std::string& a, const std::string& b) {
  return strverscmp(a.c_str(), b.c_str()) < 0;
}

std::string host_ranges(Names hosts, size_t most) {
  std::sort(hosts.begin(), hosts.end(), host_comes_before);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  const std::vector<NumberedHost> names(hosts.begin(), hosts.end());
  Names groups;
  size_t end = 0;
  for (size_t first = 0; first < names.size() && most > 0; first = end) {
    Names ranges;
    do {
      const size_t from = end++;
      while (end < names.size() && names[end - 1].is_followed_by(names[end])) ++end;
      ranges.push_back(names[from].digits + (end - from > 1 ? "-" + names[end - 1].digits : ""));
    } while (--most > 0 && end < names.size() && names[end].is_like(names[first]));
    groups.push_back(end - first == 1
                         ? hosts[first]
                         : names[first].prefix + "[" + join(ranges, ",") + "]" + names[first].suffix);
  }
  return one_line(join(groups, ",")) +
         (end < names.size() ? fmt::format(" and {} more", names.size() - end) : "");
}

}  // namespace minimove::driver
