#include "bench/run/outputs.hpp"

#include <set>

#include "common/model/settings.hpp"
#include "common/support/output_file.hpp"

namespace minimove::driver {
namespace {

bool is_table(std::string_view start) { return start.rfind("name,function,precision,variant,", 0) == 0; }
bool is_junit(std::string_view start) { return start.find("<testsuite") != std::string::npos; }

/// An array of one column.
bool is_saved_vector(std::string_view start) {
  const std::string_view two_lines = start.substr(0, start.find('\n', start.find('\n') + 1));
  return start.rfind("%%MatrixMarket matrix array ", 0) == 0 && ends_with(two_lines, " 1");
}

}  // namespace

void check_outputs(const Deck& deck, const RunOptions& options, const Names& inputs) {
  std::set<std::string> taken;
  for (const std::string& path : inputs) taken.insert(canonical_path(path));
  const auto check = [&](const std::string& path, const OutputKind& kind) {
    if (path.empty()) return;
    if (path == "-") throw InputError("'-' is no file name here, since the table takes the standard output");
    if (!is_stream(path) && !taken.insert(canonical_path(path)).second)
      throw InputError(Location(path), "is an input of this run, or another of its outputs");
    require_replaceable(path, kind);
  };
  check(options.json, {"a result file", is_result_file});
  check(options.csv, {"a table of results", is_table});
  check(options.junit, {"a JUnit report", is_junit});
  for (const Case& c : deck.cases) {
    for (const std::string& file : files_of(c, slot::File::Use::written))
      check(c.path(file), {"a saved vector", is_saved_vector});
  }
  if (options.resume && is_stream(options.json))
    throw InputError(Location(options.json), "cannot be resumed: it is a device, a pipe or a descriptor");
}

}  // namespace minimove::driver
