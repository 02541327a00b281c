#include "common/deck/values.hpp"

#include <algorithm>

#include "common/support/numbers.hpp"

namespace minimove::driver {
namespace {

const char* describe(const Node& node) {
  return node.is_list()     ? "a list"
         : node.is_map()    ? "a map"
         : node.is_scalar() ? "a single value"
                            : "nothing";
}

template <class Parse>
auto read_number(const std::string& key, const Node& node, const Parse& parse) {
  try {
    return parse(read_text(key, node));
  } catch (const std::invalid_argument& error) {
    throw InputError(node.where, fmt::format("'{}': {}", key, error.what()));
  }
}

/// What a key that is unknown was probably meant to be.
std::string explain_unknown(const Node::Entry& entry, const Names& valid) {
  if (entry.value->kind == Node::Kind::null &&
      entry.key.find_first_not_of("0123456789") == std::string::npos) {
    return "a comma inside a number starts a new key; write 1000, 1_000 or 1.5";
  }
  if (entry.key.find(':') != std::string::npos) return "YAML needs a space after the colon";
  return suggest(entry.key, valid);
}

}  // namespace

const std::string& read_text(const std::string& key, const Node& node) {
  if (!node.is_scalar())
    throw InputError(node.where, fmt::format("'{}' needs a single value, but has {}", key, describe(node)));
  return node.text;
}

std::string read_utf8(const std::string& key, const Node& node) {
  std::string text(trim(read_text(key, node)));
  if (!is_utf8(text)) {
    throw InputError(node.where, fmt::format("'{}' is not UTF-8 text; save the file as UTF-8", key));
  }
  return text;
}

void refuse_nul(const std::string& key, std::string_view name, const Location& where) {
  if (name.find('\0') != std::string::npos)
    throw InputError(where, fmt::format("'{}' has a NUL character, which no file's name can have", key));
}

std::string read_path(const std::string& key, const Node& node) {
  refuse_nul(key, read_text(key, node), node.where);
  return read_utf8(key, node);
}

std::int64_t read_integer(const std::string& key, const Node& node) {
  return read_number(key, node, parse_integer);
}

std::int64_t read_count(const std::string& key, const Node& node, std::int64_t least, std::int64_t most) {
  const std::int64_t count = read_integer(key, node);
  if (count < least || count > most) throw InputError(node.where, out_of_range_text(key, count, least, most));
  return count;
}

double read_real(const std::string& key, const Node& node) { return read_number(key, node, parse_real); }

double read_share(const std::string& key, const Node& node) {
  return read_number(key, node, [](std::string_view text) {
    return ends_with(trim(text), "%") ? parse_real(text.substr(0, text.rfind('%'))) / 100 : parse_real(text);
  });
}

bool read_flag(const std::string& key, const Node& node) {
  static const Names names{"false", "true", "no", "yes", "off", "on", "0", "1"};
  return read_choice(key, node, names) % 2 == 1;
}

std::string folded(std::string_view name) {
  std::string result = lower(trim(name));
  std::replace(result.begin(), result.end(), '-', '_');
  return result;
}

size_t read_choice(const std::string& key, const Node& node, const Names& names) {
  const std::string typed = folded(read_text(key, node));
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].size() == typed.size() && folded(names[i]) == typed) return i;
  }
  throw InputError(node.where,
                   fmt::format("unknown {} {}; {}", key, quote(node.text), suggest(node.text, names)));
}

Node checked_map(const std::string& what, const Node& node, const Names& valid) {
  if (!node.is_map())
    throw InputError(node.where, fmt::format("{} must be a map of keys, but is {}", what, describe(node)));
  Node map = map_node(node.where);
  for (const Node::Entry& entry : node.entries) {
    const std::string key = folded(entry.key);
    if (!contains(valid, key)) {
      throw InputError(entry.where, fmt::format("unknown key {} in {}; {}", quote(entry.key), what,
                                                explain_unknown(entry, valid)));
    }
    for (const Node::Entry& earlier : map.entries) {
      if (earlier.key != key) continue;
      throw InputError(entry.where, fmt::format("the key {} is repeated; it is also at line {}",
                                                quote(entry.key), earlier.where.line));
    }
    map.entries.push_back({key, entry.where, entry.value});
  }
  return map;
}

}  // namespace minimove::driver
