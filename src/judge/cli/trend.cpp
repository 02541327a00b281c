#include "judge/output/trend.hpp"

#include <iostream>

#include "common/support/output_guard.hpp"
#include "judge/cli/machine_commands.hpp"

namespace minimove::driver {

int trend_command(const Names& paths, const std::string& output, std::optional<double> tolerance) {
  if (!output.empty()) require_replaceable(output, {"a trend", is_history});
  Chronicle chronicle(tolerance);
  for_each_result(paths, [&](const Run& run, const FileHash& file) { chronicle.add(run, file.file); });
  const MachineHistory history = chronicle.finish();
  print_history(std::cout, history);
  std::cout.flush();
  if (!output.empty()) write_history(output, history, paths);
  return history.exit_status;
}

}  // namespace minimove::driver
