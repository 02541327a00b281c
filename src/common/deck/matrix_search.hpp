// Finds the matrix files that a deck names: alone, or by a pattern or a folder.
#pragma once

#include "common/deck/sweep.hpp"

namespace minimove::driver {

/// The matrices that a pattern or a folder gave, each with the reason to skip it, if one is known by now.
using Collected = std::map<NodePtr, std::string>;

/// Replaces each matrix whose file is a pattern or a folder by one matrix for each of its files.
Collected expand_collections(Axis& matrices, const DeckEntry& entry);

/// Looks for the case's matrix file beside its deck, and then in `directory`, which may be empty, and reads
/// all its input files. If an optional matrix is in neither place, gives the case a reason to be skipped.
void find_and_check_files(Case& c, const std::string& directory);

/// Gives the case a reason to be skipped that starts with its matrix file. The file is named as the deck
/// names it, so that the deck's hash does not depend on where it was found.
void skip_for_matrix_file(Case& c, const std::string& cause);

}  // namespace minimove::driver
