// Cuts the long lists out of a JSON text, so that their items can be parsed one at a time.
#pragma once

#include <map>

#include "common/support/text.hpp"

namespace minimove::driver {

struct Outline {
  std::string rest;  ///< The text, with a 0 in place of each item.
  std::map<std::string_view, std::vector<std::string_view>> items;
};

/// Cuts out the objects in the lists under these keys of the outermost object. Whether the pieces are JSON is
/// the parser's affair. Throws std::invalid_argument if they are nested too deeply for it.
Outline outline_of(std::string_view text, const Names& keys);

}  // namespace minimove::driver
