// A summary, as a result file holds it. It is never read back, but derived again.
#pragma once

#include "driver/formats/json.hpp"
#include "driver/model/run.hpp"
#include "driver/model/summary.hpp"

namespace minimove::driver {

Json encode(const Run& run, const Summary& summary);

}  // namespace minimove::driver
