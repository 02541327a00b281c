// What the table says of a sweep as a whole.
#pragma once

#include <ostream>

#include "common/model/run.hpp"

namespace minimove::driver {

/// In a run of several matrix files: how many had a problem that no variant ran, and which, and why.
void print_skipped_files(std::ostream& out, const Run& run);

/// The tuned tier's geometric mean, worst case and share of wins over each rival.
void print_standings(std::ostream& out, const Run& run);

}  // namespace minimove::driver
