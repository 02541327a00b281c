#include "judge/rules/compare.hpp"

#include <iostream>

#include "judge/cli/comparing_commands.hpp"
#include "judge/output/comparison.hpp"
#include "judge/output/mismatches.hpp"

namespace minimove::driver {

int compare_command(const std::string& reference, const std::string& fresh, double tolerance_percent) {
  const Run before = read_audited(reference).run;
  const Run after = read_audited(fresh).run;
  const Comparison comparison = compare(before, after, tolerance_percent / 100);
  print_comparison(std::cout, comparison);
  if (!comparison.any_in_common) throw InputError("the two runs have no case in common");
  return comparison.passed() ? exit_ok : exit_wrong;
}

}  // namespace minimove::driver
