// From deck entries, whose values may be lists, to typed cases.
#pragma once

#include "common/deck/axes.hpp"

namespace minimove::driver {

/// One item of `cases:`, in our own dialect, with what surrounds it.
struct DeckEntry {
  NodePtr keys;
  NodePtr defaults;  ///< May be null.
  std::string directory;
  std::string matrices_directory;  ///< For matrix files that are not in `directory`. May be empty.
  bool takes_collections = false;  ///< Whether a matrix file may be a pattern or a folder.
  bool is_bare_matrix = false;     ///< Whether it stands for a matrix that was named in place of a deck.
};

/// The values of `--set`, as a map. A key may be `matrix.NAME`.
Node parse_overrides(const Names& settings);

/// Every case of the entries, in order, with the variants of one problem next to each other.
/// Counts them first, and reads the cases' input files only if asked to.
std::vector<Case> expand_entries(const std::vector<DeckEntry>& entries, const Node& overrides,
                                 bool check_files);

}  // namespace minimove::driver
