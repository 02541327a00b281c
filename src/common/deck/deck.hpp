#pragma once

#include "common/deck/sweep.hpp"

namespace minimove::driver {

struct DeckOptions {
  Names paths, include_directories, filters, categories, settings;
  std::string matrices_directory;
  bool no_ceiling = false;
};

/// The checked cases of one or more deck files.
struct Deck {
  std::string name;
  std::vector<Case> cases;
  Names files;           ///< The decks, and what they include.
  Names changes;         ///< The flags that filtered or overrode the decks.
  bool scored = false;   ///< Whether, as written, the decks give any case a weight.
  bool floored = false;  ///< The same for a floor.
  bool ceiling = false;  ///< Whether any of the decks wants the ceiling measured.
  std::string left_out;  ///< A line on the tests of functions that are not ours.
};

/// Another program's kind of deck.
class Dialect {
 public:
  virtual ~Dialect() = default;

  /// Adds a file's tests as entries of our own dialect. Returns false if the file is not of this kind.
  virtual bool translate(const std::string& path, const std::vector<NodePtr>& documents,
                         std::vector<DeckEntry>& entries) = 0;

  /// A line on the tests that could not be translated; empty if there were none.
  virtual std::string left_out() const = 0;
};

/// Reads decks of our own dialect or the foreign one, and checks every case and input file. Throws
/// InputError.
Deck load_deck(const DeckOptions& options, Dialect& foreign);

/// The matrix and vector files that a deck's cases read.
Names input_files(const Deck& deck);

}  // namespace minimove::driver
