// A collection: the matrix files that a pattern or a folder stands for.
#pragma once

#include <optional>

#include "common/support/text.hpp"

namespace minimove::driver {

/// The files in sorted order, named from `directory` as `name` is. Nothing if `name` is neither a folder nor
/// a pattern; a file whose own name looks like a pattern is just that file.
std::optional<Names> list_collection(const std::string& name, const std::string& directory);

}  // namespace minimove::driver
