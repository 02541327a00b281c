// A summary, as a result file holds it. It is never read back, but derived again.
#pragma once

#include "common/model/run.hpp"
#include "common/results/json.hpp"
#include "judge/rules/summary_types.hpp"

namespace minimove::driver {

Json encode(const Run& run, const Summary& summary);

}  // namespace minimove::driver
