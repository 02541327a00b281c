// The terms of a run: all that its ranks must have in common, and the files that it reads.
#pragma once

#include "common/deck/deck.hpp"
#include "common/model/run.hpp"

namespace minimove::driver {

class Terms {
 public:
  /// Each is what it is, such as "the flag --csv", and its value.
  using List = std::vector<std::pair<std::string, std::string>>;

  /// The revision, the compiler and its flags, and the program's own bytes.
  void add_build();

  template <class Value>
  void add_flag(const std::string& flag, const Value& value) {
    list_.emplace_back("the flag " + flag, fmt::to_string(value));
  }

  /// A flag's file that every rank reads: its contents must agree, and no output may replace it. `path` is
  /// empty if the flag was not given. Throws InputError.
  void add_file(const std::string& flag, const std::string& path);

  /// As add_file(), for one that only rank 0 reads.
  void add_file_of_rank_0(const std::string& flag, const std::string& path);

  /// Its cases and the contents of their files, wherever those lie.
  void add_deck(const Deck& deck, const DeckFacts& facts);

  const List& list() const { return list_; }
  const Names& inputs() const { return inputs_; }

  /// Throws InputError, naming the first term that is not as on rank 0.
  void require_same(const List& of_rank_0) const;

 private:
  List list_;
  Names inputs_;
};

}  // namespace minimove::driver
