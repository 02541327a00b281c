#include <algorithm>
#include <iostream>

#include "common/support/output_file.hpp"
#include "common/support/output_guard.hpp"
#include "judge/cli/flags.hpp"
#include "judge/output/mismatches.hpp"
#include "judge/output/table.hpp"
#include "judge/terms/contract_file.hpp"

namespace minimove::driver {
namespace {

struct AuditOptions {
  std::string result, contract, bad_hosts;
  DeckOptions folders;
};

bool is_host_list(std::string_view start) {
  return std::all_of(start.begin(), start.end(), [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-._\r\n").find(static_cast<char>(letter)) != std::string::npos;
  });
}

void check_bad_hosts_file(const std::string& path, const Names& inputs) {
  if (path == "-") throw InputError("'-' is no file name here, since the audit takes the standard output");
  for (const std::string& input : inputs) {
    if (!is_stream(path) && canonical_path(input) == canonical_path(path))
      throw InputError(Location(path), "is an input of this audit");
  }
  require_replaceable(path, {"a list of hosts", is_host_list});
}

void print_conclusion(size_t mismatches, const Summary& summary, bool under_contract) {
  std::cout << "\nAudit: "
            << (mismatches == 0 ? "consistent. Every figure follows from the samples and the deck; that "
                                  "does not show that the samples are honest."
                                : fmt::format("FAILED, with {} mismatches.", mismatches))
            << '\n';
  if (under_contract) {
    std::cout << "Contract: " << (mismatches == 0 && summary.exit_status == exit_ok ? "met" : "NOT MET")
              << '\n';
  } else if (mismatches == 0 && summary.exit_status != exit_ok) {
    std::cout << "The run itself did NOT succeed. The status of the audit says so only with --contract.\n";
  }
}

int audit_command(const AuditOptions& options) {
  const bool under_contract = !options.contract.empty();
  const Contract contract = under_contract ? read_contract(options.contract, options.folders) : Contract();
  Names inputs = contract.files;
  inputs.push_back(options.result);
  if (!options.bad_hosts.empty()) check_bad_hosts_file(options.bad_hosts, inputs);
  const RunFile file = read_run_file(options.result);
  const Audit derived = audit(file.run);
  const Names mismatches = mismatches_of(file, derived);
  const Summary summary = under_contract ? summarise(derived.run, contract) : derived.summary;
  for (const std::string& mismatch : mismatches) std::cout << "Mismatch: " << one_line(mismatch) << '\n';
  std::cout << "Deck " << quote(file.run.deck.name) << ", SHA-256 " << file.cases_sha256 << '\n';
  if (const auto& system = file.run.system(); system && !system->launch.tuning_sha256.empty())
    std::cout << one_line("The tuned tier used the tuning with SHA-256 " + system->launch.tuning_sha256)
              << '\n';
  std::cout << (under_contract ? "\nUnder the contract:" : "\nAs recomputed:");
  print_summary(std::cout, derived.run, summary);
  print_conclusion(mismatches.size(), summary, under_contract);
  if (!options.bad_hosts.empty()) {
    std::cout.flush();
    // An earlier list cannot be told from one of expected hosts.
    write_file_keeping_other(options.bad_hosts, [&](std::ostream& out) {
      for (const std::string& host : summary.bad_hosts) out << one_line(host) << '\n';
    });
  }
  return mismatches.empty() && (!under_contract || summary.exit_status == exit_ok) ? exit_ok : exit_wrong;
}

}  // namespace

void add_audit_command(CLI::App& app, Actions& actions) {
  const auto options = std::make_shared<AuditOptions>();
  CLI::App* audit =
      app.add_subcommand("audit", "Recompute a result file's figures from its samples and its deck");
  audit->add_option("RESULT", options->result, "A result file")->required()->type_name("");
  audit->add_option("--contract", options->contract, "Give status 0 only if the run meets this contract")
      ->check(named)
      ->type_name("FILE");
  audit
      ->add_option("--bad-hosts", options->bad_hosts,
                   "List the hosts that are slow, wrong, lost, missing or short of devices")
      ->check(named)
      ->type_name("FILE");
  add_folder_flags(*audit, options->folders);
  actions[audit] = [options] { return audit_command(*options); };
}

}  // namespace minimove::driver
