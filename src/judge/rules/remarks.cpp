// What a buyer should know of a run, though it changes no verdict. docs/health.md lists the remarks.
#include <algorithm>
#include <sstream>

#include "judge/rules/summary.hpp"

namespace minimove::driver {
namespace {

/// Those of the flags that let GCC, Clang, nvcc, hipcc, or Intel's, NVIDIA's or Cray's compiler leave IEEE
/// arithmetic.
Names loose_flags(std::string flags) {
  // Without their leading dashes, and with '=' before a value.
  static const Names loose{"ffast-math",
                           "Ofast",
                           "fast",
                           "use_fast_math",
                           "fastmath",
                           "gpu=fastmath",
                           "ffinite-math-only",
                           "funsafe-math-optimizations",
                           "fassociative-math",
                           "freciprocal-math",
                           "fno-signed-zeros",
                           "fno-honor-nans",
                           "fno-honor-infinities",
                           "fapprox-func",
                           "fcx-limited-range",
                           "ffp-model=fast",
                           "ffp-model=aggressive",
                           "fp-model=fast",
                           "fp-model=fast=1",
                           "fp-model=fast=2",
                           "mdaz-ftz",
                           "ftz",
                           "ftz=true",
                           "prec-div=false",
                           "prec-sqrt=false",
                           "fdenormal-fp-math=preserve-sign",
                           "fdenormal-fp-math=positive-zero",
                           "fgpu-flush-denormals-to-zero",
                           "fcuda-flush-denormals-to-zero",
                           "fgpu-approx-transcendentals",
                           "fno-hip-fp32-correctly-rounded-divide-sqrt",
                           "Mfprelaxed",
                           "Mflushz",
                           "hfp3",
                           "hfp4"};
  // One compiler hands flags to another in quotes, or between commas.
  std::replace_if(
      flags.begin(), flags.end(), [](char c) { return c == ',' || c == '"' || c == '\'' || c == ';'; }, ' ');
  Names words;
  std::istringstream text(flags);
  for (std::string word; text >> word;) words.push_back(word.substr(word.find("=-") + 1));
  Names found;
  for (size_t i = 0; i < words.size(); ++i) {
    const bool valued = i + 1 < words.size() && words[i + 1][0] != '-';
    const auto is_loose = [&](const std::string& flag) {
      return contains(loose, flag.substr(std::min(flag.find_first_not_of('-'), flag.size())));
    };
    std::string flag = words[i];
    if (valued && (is_loose(flag + "=" + words[i + 1]) || words[i + 1] == "false")) flag += "=" + words[++i];
    if (is_loose(flag) && !contains(found, flag)) found.push_back(flag);
  }
  return found;
}

Names remarks_on_build(const Build& build) {
  Names remarks;
  if (build.commit == "unknown") remarks.emplace_back("the build is of an unknown revision");
  if (build.dirty)
    remarks.push_back("the build was modified: its sources differ from commit " + build.commit);
  if (const Names flags = loose_flags(build.flags); !flags.empty())
    remarks.push_back("the build's flags allow arithmetic that is not IEEE's: " + join(flags, " "));
  if (!build.loose_arithmetic.empty())
    remarks.push_back("the build's arithmetic is not IEEE's: " + join(build.loose_arithmetic, ", "));
  return remarks;
}

/// Each remark once, with its ranks unless it holds for all.
Names remarks_on_systems(const Run& run) {
  std::map<std::string, std::vector<size_t>> ranks_of;
  size_t described = 0;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const std::optional<System>& system = run.systems[rank];
    if (!system) continue;
    ++described;
    for (const std::string& remark : remarks_on_build(system->build)) ranks_of[remark].push_back(rank);
    const EccCounts errors = system->device.ecc_log.value_or(EccLog()).errors;
    if (errors.corrected > 0) ranks_of["there were corrected ECC errors during the run"].push_back(rank);
    if (errors.uncorrected > 0) ranks_of["there were UNCORRECTED ECC errors during the run"].push_back(rank);
  }
  Names remarks;
  for (const auto& [remark, ranks] : ranks_of)
    remarks.push_back(one_line(remark) + (ranks.size() < described ? ", on " + run.ranks_text(ranks) : ""));
  return remarks;
}

}  // namespace

Names remarks_on(const Run& run) {
  Names remarks = remarks_on_systems(run);
  for (const Resume& resume : run.resumes) {
    remarks.push_back(one_line(fmt::format("the run was resumed at {}, with {} of its {} cases kept",
                                           resume.time, resume.cases_kept, run.cases.size())));
  }
  return remarks;
}

}  // namespace minimove::driver
