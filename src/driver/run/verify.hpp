#pragma once

#include "driver/device/problem.hpp"
#include "driver/model/result.hpp"

namespace minimove::driver {

/// Runs an implementation on fresh operands in each way that its case asks for, and checks each outcome.
/// Notes the norm of the error and the verdict on reproducibility in `result`. The operands are left as
/// one call leaves them.
Fault verify(Problem& problem, const Implementation& implementation, Result& result);

}  // namespace minimove::driver
