#include <iostream>

#include "driver/cli/flags.hpp"
#include "driver/formats/mismatches.hpp"
#include "driver/formats/table.hpp"
#include "driver/kernels/registry.hpp"

namespace minimove::driver {
namespace {

int audit_command(const std::string& path) {
  const RunFile file = read_run_file(path, registry());
  const Audit derived = audit(file.run);
  const Names mismatches = mismatches_of(file, derived);
  for (const std::string& mismatch : mismatches) std::cout << "Mismatch: " << one_line(mismatch) << '\n';
  std::cout << "Deck " << quote(file.run.deck.name) << ", SHA-256 " << file.cases_sha256 << '\n';
  if (const auto& system = file.run.system(); system && !system->launch.tuning_sha256.empty())
    std::cout << one_line("The tuned tier used the tuning with SHA-256 " + system->launch.tuning_sha256)
              << '\n';
  std::cout << "\nAs recomputed:";
  print_summary(std::cout, derived.run, derived.summary);
  std::cout << "\nAudit: "
            << (mismatches.empty() ? "consistent. Every figure follows from the samples and the deck; that "
                                     "does not show that the samples are honest."
                                   : fmt::format("FAILED, with {} mismatches.", mismatches.size()))
            << '\n';
  return mismatches.empty() ? exit_ok : exit_wrong;
}

}  // namespace

void add_audit_command(CLI::App& app, Actions& actions) {
  const auto path = std::make_shared<std::string>();
  CLI::App* audit =
      app.add_subcommand("audit", "Recompute a result file's figures from its samples and its deck");
  audit->add_option("RESULT", *path, "A result file")->required()->type_name("");
  actions[audit] = [path] { return audit_command(*path); };
}

}  // namespace minimove::driver
