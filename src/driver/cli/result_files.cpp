// audit and compare, which need no device.
#include <iostream>

#include "driver/cli/commands.hpp"
#include "driver/verdict/audit.hpp"
#include "driver/verdict/compare.hpp"

namespace minimove::driver {

int audit_command(const std::string& path) {
  Json head;
  const RunFile run = read_run_file(path, head);
  return reading_fields(Location(path), [&] {
    Json summary;
    const Names mismatches = audit(run, head, summary);
    for (const std::string& mismatch : mismatches) std::cout << "Mismatch: " << mismatch << '\n';
    std::cout << "Deck " << quote(run.deck.at("name").get<std::string>()) << ", SHA-256 "
              << hash_of_cases(run.deck["cases"]) << "\n\nAs recomputed:";
    print_summary(std::cout, run, summary);
    std::cout << "\nAudit: "
              << (mismatches.empty() ? "consistent. Every figure follows from the samples and the deck; that "
                                       "does not show that the samples are honest."
                                     : fmt::format("FAILED, with {} mismatches.", mismatches.size()))
              << '\n';
    return mismatches.empty() ? exit_ok : exit_wrong;
  });
}

int compare_command(const std::string& reference, const std::string& fresh, double tolerance_percent) {
  Json head;
  const RunFile before = read_run_file(reference, head);
  const RunFile after = read_run_file(fresh, head);
  return reading_fields(Location(reference + " or " + fresh),
                        [&] { return compare(std::cout, before, after, tolerance_percent / 100); });
}

}  // namespace minimove::driver
