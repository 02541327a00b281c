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
  Names files;                   ///< The decks, and what they include.
  Names changes;                 ///< The flags that filtered or overrode the decks.
  bool scored = false;           ///< Whether, as written, the decks give any case a weight.
  bool floored = false;          ///< The same for a floor.
  bool ceiling = false;          ///< Whether any of the decks wants the ceiling measured.
  bool has_bare_matrix = false;  ///< Whether a matrix file was named in place of a deck.
  std::string left_out;          ///< A line on the tests of functions that are not ours.
};

/// Reads our own decks, or those and the logs of rocBLAS and rocSPARSE, and checks every case and input file.
/// A matrix file stands for a deck of its product. Throws InputError.
Deck load_deck(const DeckOptions& options);

/// The matrix and vector files that a deck's cases read.
Names input_files(const Deck& deck);

}  // namespace minimove::driver
