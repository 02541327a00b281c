#include "common/deck/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

namespace minimove::driver {
namespace {

Location locate(const Source& source, const YAML::Mark& mark) {
  return source.lines[std::clamp<int>(mark.line, 0, static_cast<int>(source.lines.size()) - 1)];
}

/// Builds a document from the parser's events. yaml-cpp's own tree drops the merge keys' meaning, and
/// gives no way to bound what aliases expand to.
class NodeBuilder : public YAML::EventHandler {
 public:
  explicit NodeBuilder(const Source& source) : source_(source) {}
  std::vector<NodePtr> documents;

  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp reports an empty document for ever at a stray comma, without moving on.
    if (mark.pos == last_start_) throw InputError(locate(source_, mark), "not valid YAML: unexpected text");
    last_start_ = mark.pos;
    anchors_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    open(mark, Node::Kind::null, anchor);
    close();
  }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                const std::string& text) override {
    open(mark, Node::Kind::scalar, anchor);
    open_.back().node->text = text;
    close();
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw InputError(locate(source_, mark), "an alias refers to a value that contains it");
    count(found->second.nodes, found->second.depth, mark);
    attach(found->second);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(mark, Node::Kind::list, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(mark, Node::Kind::map, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  /// A node with its size and depth, were its aliases written out.
  struct Tree {
    std::shared_ptr<Node> node;
    YAML::anchor_t anchor;
    size_t nodes, depth;
  };

  void count(size_t nodes, size_t depth, const YAML::Mark& mark) {
    if (open_.size() + depth > most_nesting) {
      throw InputError(locate(source_, mark),
                       fmt::format("values are nested deeper than the limit of {}", most_nesting));
    }
    if ((expanded_ += nodes) > most_expanded_nodes) {
      throw InputError(locate(source_, mark),
                       fmt::format("aliases expand past the limit of {} values", most_expanded_nodes));
    }
  }

  void open(const YAML::Mark& mark, Node::Kind kind, YAML::anchor_t anchor) {
    count(1, 1, mark);
    open_.push_back({std::make_shared<Node>(Node{kind, locate(source_, mark)}), anchor, 1, 1});
  }

  void close() {
    const Tree tree = std::move(open_.back());
    open_.pop_back();
    if (tree.node->is_map()) pair_up(*tree.node);
    if (tree.anchor != YAML::NullAnchor) anchors_[tree.anchor] = tree;
    attach(tree);
  }

  void attach(const Tree& tree) {
    if (open_.empty()) {
      if (tree.node->kind != Node::Kind::null) documents.push_back(tree.node);
      return;
    }
    Tree& parent = open_.back();
    parent.node->items.push_back(tree.node);
    parent.nodes += tree.nodes;
    parent.depth = std::max(parent.depth, tree.depth + 1);
  }

  /// A map's children arrive as a list of keys and values. As in PyYAML, its own keys outrank merged ones, a
  /// later '<<' an earlier one, and within one list an earlier map a later one.
  static void pair_up(Node& map) {
    std::vector<NodePtr> merged;
    for (size_t i = 0; i + 1 < map.items.size(); i += 2) {
      const Node& key = *map.items[i];
      NodePtr value = map.items[i + 1];
      if (!key.is_scalar()) throw InputError(key.where, "a key must be a name");
      // The parser places an empty value at whatever follows it.
      if (value->kind == Node::Kind::null) value = std::make_shared<Node>(Node{Node::Kind::null, key.where});
      if (key.text != "<<") {
        map.entries.push_back({key.text, key.where, value});
      } else if (value->is_list()) {
        merged.insert(merged.begin(), value->items.begin(), value->items.end());
      } else {
        merged.insert(merged.begin(), value);
      }
    }
    map.items.clear();
    if (merged.empty()) return;
    std::set<std::string> present;
    for (const Node::Entry& entry : map.entries) present.insert(entry.key);
    for (const NodePtr& other : merged) {
      if (!other->is_map()) throw InputError(map.where, "'<<' takes a map or a list of maps");
      for (const Node::Entry& entry : other->entries) {
        if (present.insert(entry.key).second) map.entries.push_back(entry);
      }
    }
  }

  const Source& source_;
  std::vector<Tree> open_;
  std::map<YAML::anchor_t, Tree> anchors_;
  size_t expanded_ = 0;
  int last_start_ = -1;
};

/// The line of the text at which the parser stopped.
std::string_view line_at(const Source& source, const YAML::Mark& mark) {
  std::string_view rest = source.text;
  for (int line = 0; line < mark.line && !rest.empty(); ++line)
    rest.remove_prefix(std::min(rest.size() - 1, rest.find('\n')) + 1);
  return rest.substr(0, rest.find('\n'));
}

/// The parser runs a line of bare text on into the next key, and stumbles only at that key's colon.
[[noreturn]] void refuse_stray_colon(const Source& source, YAML::Mark mark) {
  const Location colon = locate(source, mark);
  for (const int first = std::max(mark.line - 20, 0); --mark.line >= first;) {
    const std::string_view line = trim(line_at(source, mark));
    if (line.empty() || line[0] == '#') continue;
    if (line.find_first_of("-[]{}") == 0 || line.find(": ") != std::string::npos || line.back() == ':') break;
    throw InputError(
        locate(source, mark),
        "not valid YAML: " + quote(line) + " is not 'key: value'; a title or a comment must begin with #");
  }
  throw InputError(
      colon,
      "not valid YAML: no key can stand here; check the indentation, or quote a value that holds ': '");
}

}  // namespace

NodePtr Node::find(std::string_view key) const {
  const auto found =
      std::find_if(entries.rbegin(), entries.rend(), [&](const Entry& e) { return e.key == key; });
  return found == entries.rend() ? nullptr : found->value;
}

void Node::set(const std::string& key, const NodePtr& value) {
  const auto found =
      std::find_if(entries.rbegin(), entries.rend(), [&](const Entry& e) { return e.key == key; });
  (found == entries.rend() ? entries.emplace_back() : *found) = Entry{key, value->where, value};
}

NodePtr scalar_node(const std::string& text, const Location& where) {
  return std::make_shared<Node>(Node{Node::Kind::scalar, where, text});
}

Node map_node(const Location& where) { return Node{Node::Kind::map, where}; }

Source source_from(const std::string& text, const Location& where) { return {text, {where}, {}}; }

std::vector<NodePtr> parse_yaml(const Source& source) {
  std::istringstream in(source.text);
  NodeBuilder builder(source);
  try {
    YAML::Parser parser(in);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    const std::string_view line = line_at(source, error.mark);
    if (const std::string_view start = trim(line).substr(0, 3); start == "```")
      throw InputError(locate(source, error.mark),
                       "not valid YAML: this line is a Markdown fence; remove it");
    const bool tab = line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string::npos;
    // The parser meets a no-break space as part of a word, and so may stumble only on the next line.
    YAML::Mark before = error.mark;
    --before.line;
    for (const YAML::Mark& mark : {error.mark, before}) {
      if (mark.line >= 0 && line_at(source, mark).find("\xC2\xA0") != std::string::npos)
        throw InputError(locate(source, mark),
                         "not valid YAML: this line has a no-break space; use a plain one");
    }
    if (error.msg.rfind(YAML::ErrorMsg::UNKNOWN_ANCHOR, 0) == 0 ||
        error.msg == YAML::ErrorMsg::ALIAS_NOT_FOUND || error.msg == YAML::ErrorMsg::CHAR_IN_ALIAS) {
      throw InputError(locate(source, error.mark),
                       "not valid YAML: a value that begins with * must name an earlier anchor; put a "
                       "pattern of files in quotes");
    }
    if (!tab && error.msg == YAML::ErrorMsg::MAP_VALUE) refuse_stray_colon(source, error.mark);
    throw InputError(
        locate(source, error.mark),
        "not valid YAML: " + (tab ? "a tab indents this line; use spaces" : one_line(error.msg)));
  }
  return std::move(builder.documents);
}

}  // namespace minimove::driver
