#pragma once

#include <map>
#include <set>

#include "common/support/text.hpp"

namespace minimove::driver {

/// Tells which of some names are one host. Case plays no part, and a name without a domain stands for the
/// same name with one, unless there are several of those.
class HostKeys {
 public:
  void add(const Names& names) {
    for (const std::string& name : names) {
      if (const size_t dot = name.find('.'); dot != std::string::npos)
        with_domains_[lower(name.substr(0, dot))].insert(lower(name));
    }
  }

  /// The same for all the names of a host.
  std::string of(const std::string& name) const {
    const auto found = with_domains_.find(lower(name));
    return found != with_domains_.end() && found->second.size() == 1 ? *found->second.begin() : lower(name);
  }

  bool is_ambiguous(const std::string& name) const { return with_domains_.count(of(name)) != 0; }

 private:
  std::map<std::string, std::set<std::string>> with_domains_;
};

/// The part of a device's id that is its own wherever it is put. It is empty for an id such as "cpus 0-7",
/// "device 1" or a PCI address, which says only where a rank ran, and for a UUID that was never set.
inline std::string uuid_in(const std::string& id) {
  std::string word = id.substr(id.rfind(' ') + 1);
  const bool is_place = word.find(':') != std::string::npos || id.rfind("cpus ", 0) == 0 || word.size() < 8;
  // ROCm gives a GPU without one the text "XX", in hexadecimal.
  return is_place || word.find_first_not_of('0', word.rfind("5858", 0) == 0 ? 4 : 0) == std::string::npos
             ? ""
             : word;
}

}  // namespace minimove::driver
