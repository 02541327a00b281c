#pragma once

#include "driver/formats/run_file.hpp"

namespace minimove::driver {

/// Recomputes everything in a result file that follows from its samples and its deck, and names each
/// field that differs. `summary` gets the recomputed summary.
Names audit(const RunFile& run, const Json& head, Json& summary);

}  // namespace minimove::driver
