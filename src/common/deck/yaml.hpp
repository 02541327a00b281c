// YAML as a tree whose every node knows its file and line.
#pragma once

#include <string>
#include <vector>

#include "common/support/errors.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {

inline constexpr size_t most_deck_bytes = 4 << 20;
inline constexpr size_t most_nesting = 64;
inline constexpr size_t most_include_depth = 16;
inline constexpr size_t most_expanded_nodes = 5'000'000;

struct Node;
using NodePtr = std::shared_ptr<const Node>;

/// An alias shares its anchor's node, and merge keys are already merged.
struct Node {
  enum class Kind { null, scalar, list, map };
  struct Entry {
    std::string key;
    Location where;
    NodePtr value;
  };

  Kind kind = Kind::null;
  Location where;
  std::string text;
  std::vector<NodePtr> items;
  std::vector<Entry> entries;  ///< In order, with any repeated keys.

  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }

  /// The last value under exactly this key, or null.
  NodePtr find(std::string_view key) const;

  /// Replaces or adds an entry of a map.
  void set(const std::string& key, const NodePtr& value);
};

NodePtr scalar_node(const std::string& text, const Location& where);
Node map_node(const Location& where);

/// Text, and where each of its lines came from.
struct Source {
  std::string text;
  std::vector<Location> lines;
  Names files;  ///< The deck, then those that it includes.
};

/// Where a deck's relative paths start: its folder, or the working one for a deck on a pipe.
std::string directory_of(const std::string& deck);

/// A file with each `include: FILE` line replaced by that file's text, as ROCm's decks need.
Source read_with_includes(const std::string& path, const Names& include_directories);

/// Text that comes from `where`, and includes nothing.
Source source_from(const std::string& text, const Location& where);

/// The documents of a source that are not empty.
std::vector<NodePtr> parse_yaml(const Source& source);

}  // namespace minimove::driver
