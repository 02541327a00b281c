// For spreadsheets and for CI servers.
#pragma once

#include <ostream>

#include "judge/rules/findings.hpp"

namespace minimove::driver {

void write_csv(std::ostream& out, const Run& run);

/// A test for each record, and one for the verdict if more than the records bears on it.
void write_junit(std::ostream& out, const Run& run, const Verdict& verdict);

/// A test for each finding, and one for the verdict. A note is a test that is skipped.
void write_junit(std::ostream& out, const std::string& suite, const Verdict& verdict);

}  // namespace minimove::driver
