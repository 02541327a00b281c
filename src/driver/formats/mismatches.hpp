#pragma once

#include "driver/formats/run_file.hpp"
#include "driver/verdict/audit.hpp"

namespace minimove::driver {

/// The audit's own findings, and each field in which the file differs from what the audit derived. Throws
/// InputError.
Names mismatches_of(const RunFile& file, const Audit& derived);

}  // namespace minimove::driver
