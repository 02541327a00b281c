#include "judge/rules/matching.hpp"

#include <algorithm>
#include <filesystem>

#include "common/model/settings.hpp"

namespace minimove::driver {
namespace {

Names keys_with_no_part() {
  Names names{"iters", "cold_iters", "calls_per_sample", "verify", "repeat", "skip", "sampling"};
  Case any;
  for (const Key& key : keys_of(any, Role::score)) names.emplace_back(key.name);
  return names;
}

std::string entry_text(const Case& c) {
  Names words{c.function->name};
  for (const Setting& setting : entry_of(c))
    words.push_back(fmt::format("{}={}", setting.key, describe(setting.value)));
  return join(words, " ");
}

}  // namespace

Names case_identities(const Run& run) {
  static const Names no_part = keys_with_no_part();
  Names identities;
  std::map<std::string, size_t> repeats;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    const Case& c = run.cases[index];
    std::string identity = c.function->name;
    if (const size_t team = run.most_sharers(index); team > 1) identity += fmt::format(" on {}", team);
    for (const Setting& setting : entry_of(c)) {
      if (contains(no_part, setting.key) || setting.file == slot::File::Use::written) continue;
      const std::string text = describe(setting.value);
      identity += fmt::format("\n{}={}", setting.key,
                              setting.file ? std::filesystem::path(text).filename().string() : text);
    }
    identities.push_back(fmt::format("{}\n{}", identity, repeats[identity]++));
  }
  return identities;
}

std::vector<std::optional<size_t>> match_cases(const Run& from, const Run& to) {
  std::map<std::string, size_t> known;
  for (std::string& identity : case_identities(to)) known.emplace(std::move(identity), known.size());
  std::vector<std::optional<size_t>> partners;
  for (const std::string& identity : case_identities(from)) {
    const auto found = known.find(identity);
    partners.push_back(found == known.end() ? std::nullopt : std::optional(found->second));
  }
  return partners;
}

std::string deck_difference(const std::vector<Case>& cases, const std::vector<FileHash>& inputs,
                            const Run& run) {
  const auto [ran, wanted] = std::mismatch(
      run.cases.begin(), run.cases.end(), cases.begin(), cases.end(), [](const Case& a, const Case& b) {
        return a.variant == b.variant && a.weight == b.weight && same_problem(a, b);
      });
  if (ran != run.cases.end() || wanted != cases.end()) {
    return fmt::format("as case {} it has {}, in place of {}", ran - run.cases.begin(),
                       ran == run.cases.end() ? "nothing" : entry_text(*ran),
                       wanted == cases.end() ? "nothing" : entry_text(*wanted));
  }
  const std::vector<FileHash>& read = run.deck.inputs;
  const bool same = std::is_permutation(read.begin(), read.end(), inputs.begin(), inputs.end());
  return same ? "" : "its matrix or vector files have other contents";
}

}  // namespace minimove::driver
