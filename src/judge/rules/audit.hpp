// Whether a result file is consistent. It compares numbers and names, and never a sentence.
#pragma once

#include "common/results/run_file.hpp"

namespace minimove::driver {

/// A run with every figure derived again from its raw facts and its deck.
struct Audit {
  Run run;
  /// Where the facts contradict each other or the deck, and each number that the file states otherwise.
  Names mismatches;
};

/// It takes the file's runs and records. Throws InputError.
Audit audit(RunFile& file);

/// How every command but audit takes a result file. Throws InputError if it has a mismatch.
Run audited(RunFile& file);
inline Run read_audited(const std::string& path) {
  RunFile file = read_run_file(path);
  return audited(file);
}

}  // namespace minimove::driver
