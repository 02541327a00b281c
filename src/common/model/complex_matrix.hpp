#pragma once

#include "common/model/parameters.hpp"

namespace minimove::driver {

/// The case's matrix file is complex, and its precision is real.
struct ComplexMatrix : KeyError {
  using KeyError::KeyError;
};

}  // namespace minimove::driver
