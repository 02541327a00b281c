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

/// The first of some things, and how many more there are.
void add_difference(const char* what, const Names& things, Names& found) {
  if (things.empty()) return;
  found.push_back(fmt::format("{} {}{}", what, things[0],
                              things.size() > 1 ? fmt::format(" and {} more", things.size() - 1) : ""));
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

Names deck_differences(const Run& reference, const Run& other) {
  Names lacking, added, weighed, unverified, files;
  std::vector<bool> matched(other.cases.size());
  const std::vector<std::optional<size_t>> partners = match_cases(reference, other);
  for (size_t index = 0; index < partners.size(); ++index) {
    const std::optional<size_t> partner = partners[index];
    if (!partner) {
      lacking.push_back(reference.case_text(index));
      continue;
    }
    matched[*partner] = true;
    if (other.cases[*partner].weight != reference.cases[index].weight)
      weighed.push_back(reference.case_text(index));
    if (reference.cases[index].verify && !other.cases[*partner].verify)
      unverified.push_back(reference.case_text(index));
  }
  for (size_t index = 0; index < matched.size(); ++index) {
    if (!matched[index]) added.push_back(other.case_text(index));
  }
  const std::vector<FileHash>& known = reference.deck.inputs;
  for (const FileHash& input : other.deck.inputs) {
    const auto is_namesake = [&](const FileHash& file) { return file.file == input.file; };
    if (std::any_of(known.begin(), known.end(), is_namesake) &&
        std::find(known.begin(), known.end(), input) == known.end())
      files.push_back(quote(input.file));
  }
  Names found;
  add_difference("it lacks", lacking, found);
  add_difference("it adds", added, found);
  add_difference("it gives another weight to", weighed, found);
  add_difference("it does not verify", unverified, found);
  add_difference("it read other contents in", files, found);
  return found;
}

}  // namespace minimove::driver
