#include "judge/rules/merge.hpp"

#include <iostream>

#include "common/support/each.hpp"
#include "common/support/hash.hpp"
#include "common/support/output_file.hpp"
#include "common/support/output_guard.hpp"
#include "judge/cli/machine_commands.hpp"
#include "judge/output/mismatches.hpp"
#include "judge/output/table.hpp"
#include "judge/rules/summary.hpp"

namespace minimove::driver {

void for_each_result(const Names& paths, const std::function<void(Run, const FileHash&)>& take) {
  const auto read = [&](size_t i) {
    const RunFile file = read_run_file(paths[i]);
    return std::pair(audited(file).run, FileHash{paths[i], sha256(*file.text)});
  };
  make_in_parallel(paths.size(), 1, read,
                   [&](std::pair<Run, FileHash> result) { take(std::move(result.first), result.second); });
}

int merge_command(const Names& paths, const std::string& output) {
  require_replaceable(output, {"a result file", is_result_file});
  const auto lock = is_stream(output) ? nullptr : std::make_unique<OutputLock>(output);
  Merger merger;
  for_each_result(paths, [&](Run run, const FileHash& file) { merger.add(std::move(run), file); });
  const Run machine = merger.finish();
  const Summary summary = summarise(machine);
  write_run_file(output, machine, summary);
  const size_t hosts = std::set<std::string>(machine.hosts.begin(), machine.hosts.end()).size();
  std::cout << fmt::format("Files: {}; hosts: {}; ranks: {}\n", paths.size(), hosts, machine.ranks());
  print_summary(std::cout, machine, summary);
  return summary.exit_status;
}

}  // namespace minimove::driver
