#pragma once

#include "bench/device/problem.hpp"
#include "common/model/result.hpp"

namespace minimove::driver {

/// Runs an implementation on fresh operands in each way that its case asks for, and checks each outcome.
/// Notes in `result` whether it passed or is unverified, the norm of the error and the verdict on
/// reproducibility. The operands are left as one call leaves them.
Fault verify(Problem& problem, const Implementation& implementation, Result& result);

/// One checked call of an implementation of a problem's exact twin.
Fault verify_exactly(const Case& c, Problem& twin, const Implementation& implementation);

}  // namespace minimove::driver
