// Which cases of a deck are sampled in turn. It follows from the deck alone, so all ranks agree on it.
#pragma once

#include "common/model/case.hpp"

namespace minimove::driver {

/// Cases [first, end) of a deck, which are the variants of one problem.
struct VariantGroup {
  size_t first, end;
  bool interleaved = false;
  std::string reason;  ///< Why they are not interleaved, if the deck would have them so.
};

/// All the cases, in order.
std::vector<VariantGroup> variant_groups(const std::vector<Case>& cases);

}  // namespace minimove::driver
