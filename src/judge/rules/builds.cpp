// The rules on how the program was built.
#include <algorithm>
#include <sstream>

#include "judge/rules/verdict.hpp"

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

/// Names the ranks for which `fact` is not as for most.
template <class Fact>
void note_odd_ranks(const Run& run, const char* what, const Fact& fact, Findings& found) {
  std::map<std::string, std::vector<size_t>> ranks_of;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (const auto& system = run.systems[rank]) ranks_of[fact(*system)].push_back(rank);
  }
  const auto usual = std::max_element(ranks_of.begin(), ranks_of.end(), [](const auto& a, const auto& b) {
    return a.second.size() < b.second.size();
  });
  for (const auto& [value, ranks] : ranks_of) {
    for (size_t i = 0; i < ranks.size() && value != usual->first; ++i)
      found.of_rank(Code::setups_differ, ranks[i])
          .with(fmt::format("{}: '{}', against '{}'", what, value, usual->first));
  }
}

}  // namespace

void judge_builds(const Run& run, const Terms& terms, Findings& found) {
  const Contract* contract = terms.contract;
  std::map<std::string, Names> loose_by_flags;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (!run.systems[rank]) continue;
    const Build& build = run.systems[rank]->build;
    if (loose_by_flags.count(build.flags) == 0) loose_by_flags[build.flags] = loose_flags(build.flags);
    Names loose = loose_by_flags[build.flags];
    loose.insert(loose.end(), build.loose_arithmetic.begin(), build.loose_arithmetic.end());
    if (!loose.empty()) found.of_rank(Code::loose_arithmetic, rank).with(join(loose, ", "));
    if (build.dirty)
      found.of_rank(Code::modified_build, rank).with(build.commit).fails =
          contract != nullptr && !contract->patches;
    if (build.commit == "unknown") found.of_rank(Code::unknown_commit, rank);
    if (contract != nullptr && lower(build.commit).rfind(contract->commit, 0) != 0)
      found.of_rank(Code::other_commit, rank).with(quote(build.commit));
  }
  if (score_is_unmeasured(run, Contender::tuned)) found.of_run(Code::unmeasured_launch);
  note_odd_ranks(
      run, "partition modes", [](const System& s) { return s.device.gpu ? s.device.gpu->partition : ""; },
      found);
  note_odd_ranks(
      run, "commit", [](const System& s) { return s.build.commit; }, found);
  note_odd_ranks(
      run, "build",
      [](const System& s) {
        return join({s.build.backend, "Kokkos " + s.build.kokkos, s.build.compiler, s.build.flags}, ", ");
      },
      found);
  note_odd_ranks(
      run, "--tuning", [](const System& s) { return s.launch.tuning_sha256; }, found);
}

}  // namespace minimove::driver
