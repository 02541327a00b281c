#include "bench/ranks/terms.hpp"

#include <algorithm>

#include "common/support/build_info.hpp"
#include "common/support/hash.hpp"
#include "common/support/output_file.hpp"

namespace minimove::driver {

void Terms::add_build() {
  const BuildInfo& build = build_info;
  list_.insert(list_.end(), {{"the build's revision", fmt::format("{} {}{}", build.version, build.commit,
                                                                  build.dirty ? ", modified" : "")},
                             {"the build's compiler", build.compiler},
                             {"the build's compiler options", build.flags},
                             {"the build's peers", build.peers},
                             {"the build's program file", "SHA-256 " + sha256_of_file("/proc/self/exe")}});
}

void Terms::add_file(const std::string& flag, const std::string& path) {
  const bool readable_twice = !path.empty() && !is_stream(path);
  list_.emplace_back("the input file of the flag " + flag,
                     readable_twice ? "SHA-256 " + sha256_of_file(path) : path);
  if (!path.empty()) inputs_.push_back(path);
}

void Terms::add_file_of_rank_0(const std::string& flag, const std::string& path) {
  add_flag(flag, path);
  if (!path.empty()) inputs_.push_back(path);
}

void Terms::add_deck(const Deck& deck, const DeckFacts& facts) {
  list_.emplace_back("the deck", fmt::format("{} {}, SHA-256 {}", deck.cases.size(),
                                             deck.cases.size() == 1 ? "case" : "cases", facts.sha256));
  list_.emplace_back("the deck's 'ceiling'", fmt::to_string(deck.ceiling));
  List files;
  for (const FileHash& input : facts.inputs)
    files.emplace_back("the input file " + quote(input.file), "SHA-256 " + input.sha256);
  std::sort(files.begin(), files.end());
  list_.emplace_back("the number of input files", fmt::to_string(files.size()));
  list_.insert(list_.end(), files.begin(), files.end());
  for (const Names& paths : {deck.files, input_files(deck)})
    inputs_.insert(inputs_.end(), paths.begin(), paths.end());
}

void Terms::require_same(const List& of_rank_0) const {
  const auto [own, other] = std::mismatch(list_.begin(), list_.end(), of_rank_0.begin(), of_rank_0.end());
  if (own == list_.end() && other == of_rank_0.end()) return;
  const std::string what = (own != list_.end() ? own : other)->first;
  const auto value_at = [&](List::const_iterator term, const List& list) {
    return term == list.end() || term->first != what || term->second.empty() ? "none"
                                                                             : one_line(term->second);
  };
  throw InputError(fmt::format("{} differs from rank 0's: {} here, and {} there", what, value_at(own, list_),
                               value_at(other, of_rank_0)));
}

}  // namespace minimove::driver
