#include "driver/verdict/compare.hpp"

#include <iostream>

#include "driver/cli/comparing_commands.hpp"
#include "driver/formats/comparison.hpp"
#include "driver/formats/mismatches.hpp"
#include "driver/kernels/registry.hpp"

namespace minimove::driver {

int compare_command(const std::string& reference, const std::string& fresh, double tolerance_percent) {
  const Run before = read_audited(reference, registry()).run;
  const Run after = read_audited(fresh, registry()).run;
  const Comparison comparison = compare(before, after, tolerance_percent / 100);
  print_comparison(std::cout, comparison);
  if (!comparison.any_in_common) throw InputError("the two runs have no case in common");
  return comparison.passed() ? exit_ok : exit_wrong;
}

}  // namespace minimove::driver
