#pragma once

#include "common/results/run_file.hpp"
#include "judge/rules/audit.hpp"

namespace minimove::driver {

/// The audit's own findings, and each field in which the file differs from what the audit derived. Throws
/// InputError.
Names mismatches_of(const RunFile& file, const Audit& derived);

/// How every command but audit reads a result file: all that it returns is derived again from the raw facts.
/// Throws InputError, also for a file that the audit fails.
Audit read_audited(const std::string& path);
Audit audited(const RunFile& file);

}  // namespace minimove::driver
