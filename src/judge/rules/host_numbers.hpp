#pragma once

#include <map>

#include "common/support/text.hpp"

namespace minimove::driver {

/// Numbers hosts from 0, as they come. Case plays no part, and a bare name stands for the same one in a
/// domain.
class HostNumbers {
 public:
  size_t of(const std::string& host) {
    const std::string name = lower(host);
    const std::string bare = name.substr(0, name.find('.'));
    auto& namesakes = known_[bare];
    for (auto& [known, number] : namesakes) {
      if (known == bare) known = name;
      if (known == name || name == bare) return number;
    }
    return namesakes.emplace_back(name, count_++).second;
  }

 private:
  std::map<std::string, std::vector<std::pair<std::string, size_t>>> known_;
  size_t count_ = 0;
};

}  // namespace minimove::driver
