// From deck entries, whose values may be lists, to typed cases.
#pragma once

#include <functional>

#include "common/deck/yaml.hpp"
#include "common/model/function.hpp"

namespace minimove::driver {

inline constexpr size_t most_cases = 100'000;

/// One item of `cases:`, in our own dialect, with what surrounds it.
struct DeckEntry {
  NodePtr keys;
  NodePtr defaults;  ///< May be null.
  std::string directory;
  std::string matrices_directory;  ///< For matrix files that are not in `directory`. May be empty.
  bool takes_collections = false;  ///< Whether a matrix file may be a pattern or a folder.
};

/// The values of `--set`, as a map. A key may be `matrix.NAME`.
Node parse_overrides(const Names& settings);

/// Every case of the entries, in order, with the variants of one problem next to each other.
/// Counts them first, and reads the cases' input files only if asked to.
std::vector<Case> expand_entries(const std::vector<DeckEntry>& entries, const Node& overrides,
                                 bool check_files);

/// The values of nested lists, in order. A value that is no list is its own.
std::vector<NodePtr> flattened(const NodePtr& node);

/// Calls `visit` with each choice of one index below each size, the last changing fastest.
void for_each_choice(const std::vector<size_t>& sizes,
                     const std::function<void(const std::vector<size_t>&)>& visit);

/// Adds to a running number of cases, and refuses the deck once that is past the limit.
void count_cases(double& total, double more, const Location& where);

}  // namespace minimove::driver
