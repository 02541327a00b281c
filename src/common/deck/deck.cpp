#include "common/deck/deck.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "common/deck/rocm.hpp"
#include "common/deck/values.hpp"
#include "common/model/settings.hpp"
#include "common/support/matrix_names.hpp"

namespace minimove::driver {
namespace {

namespace fs = std::filesystem;

void add_own_entries(const Node& document, const std::string& path, const DeckOptions& options, Deck& deck,
                     std::vector<DeckEntry>& entries) {
  const Node top =
      checked_map("a deck", document, {"name", "description", "definitions", "ceiling", "defaults", "cases"});
  if (const NodePtr name = top.find("name"); name && deck.name.empty()) deck.name = read_utf8("name", *name);
  if (const NodePtr ceiling = top.find("ceiling"); !ceiling || read_flag("ceiling", *ceiling))
    deck.ceiling = true;
  const NodePtr cases = top.find("cases");
  if (!cases || !cases->is_list() || cases->items.empty()) {
    throw InputError((cases ? *cases : top).where, "a deck needs 'cases', a list of at least one case");
  }
  NodePtr defaults = top.find("defaults");
  if (defaults && defaults->kind == Node::Kind::null) defaults = nullptr;
  for (const NodePtr& item : cases->items)
    entries.push_back({item, defaults, directory_of(path), options.matrices_directory, true});
}

/// The product on one matrix, by every variant.
DeckEntry bare_matrix_entry(const std::string& path, const DeckOptions& options) {
  const Location where(path);
  if (!is_utf8(path)) throw InputError(where, "its name is not UTF-8; rename it");
  Node keys =
      *parse_yaml(source_from("{function: hybmv, variant: [baseline, tuned, kokkos-kernels, vendor]}", where))
           .at(0);
  Node matrix = map_node(where);
  matrix.set("file", scalar_node(path, where));
  keys.set("name", scalar_node(matrix_name(path), where));
  keys.set("matrix", std::make_shared<Node>(std::move(matrix)));
  return {std::make_shared<Node>(std::move(keys)), nullptr, "", options.matrices_directory, false, true};
}

void select_cases(const DeckOptions& options, std::vector<Case>& cases) {
  const auto unwanted = [&](const Case& c) {
    const auto in_name = [&](const std::string& text) {
      return lower(c.name).find(lower(text)) != std::string::npos ||
             c.function->name.find(lower(text)) != std::string::npos;
    };
    const auto is_category = [&](const std::string& name) { return folded(name) == folded(c.category); };
    return (!options.filters.empty() &&
            std::none_of(options.filters.begin(), options.filters.end(), in_name)) ||
           (!options.categories.empty() &&
            std::none_of(options.categories.begin(), options.categories.end(), is_category));
  };
  cases.erase(std::remove_if(cases.begin(), cases.end(), unwanted), cases.end());
}

Names changes_of(const DeckOptions& options) {
  Names changes;
  for (const std::string& text : options.filters) changes.push_back("--filter " + text);
  for (const std::string& text : options.categories) changes.push_back("--category " + text);
  for (const std::string& text : options.settings) changes.push_back("--set " + text);
  return changes;
}

bool some_case_has(double Case::*amount, const std::vector<Case>& cases) {
  return std::any_of(cases.begin(), cases.end(), [&](const Case& c) { return c.*amount > 0; });
}

/// Whether a number, or one in a list or a map, is other than 0.
bool is_nonzero(const Node& node) {
  return node.text.find_first_of("123456789") != std::string::npos ||
         std::any_of(node.items.begin(), node.items.end(),
                     [](const NodePtr& item) { return is_nonzero(*item); }) ||
         std::any_of(node.entries.begin(), node.entries.end(),
                     [](const auto& e) { return is_nonzero(*e.value); });
}

/// Whether the decks give the amount. Under --set the cases cannot tell: it may have replaced the amount, or
/// the variant that had it.
bool is_written(const char* key, double Case::*amount, const std::vector<Case>& cases,
                const std::vector<DeckEntry>& entries, const Node& overrides) {
  const auto gives_it = [&](const NodePtr& map) {
    return map && std::any_of(map->entries.begin(), map->entries.end(),
                              [&](const auto& e) { return folded(e.key) == key && is_nonzero(*e.value); });
  };
  if (overrides.entries.empty()) return some_case_has(amount, cases);
  return std::any_of(entries.begin(), entries.end(), [&](const DeckEntry& entry) {
    return gives_it(entry.keys) || gives_it(entry.defaults);
  });
}

}  // namespace

Deck load_deck(const DeckOptions& options) {
  Deck deck;
  ForeignTests foreign;
  const Node overrides = parse_overrides(options.settings);
  std::vector<DeckEntry> entries;
  for (const std::string& path : options.paths) {
    if (has_matrix_ending(path)) {
      entries.push_back(bare_matrix_entry(path, options));
      deck.ceiling = deck.has_bare_matrix = true;
      continue;
    }
    const Source source = read_with_includes(path, options.include_directories);
    deck.files.insert(deck.files.end(), source.files.begin(), source.files.end());
    const std::vector<NodePtr> documents = parse_yaml(source);
    if (documents.empty()) throw InputError(Location(path, 1), "the deck is empty");
    if (std::any_of(documents.begin(), documents.end(), is_rocm_document)) {
      const std::string& given = options.matrices_directory;
      const std::string directory = given.empty() ? fs::path(path).parent_path().string() : given;
      for (const RocmTest& test : expand_rocm(documents, foreign))
        entries.push_back({translate_rocm(test, directory)});
      deck.ceiling = true;
    } else {
      for (const NodePtr& document : documents) add_own_entries(*document, path, options, deck, entries);
    }
  }
  if (deck.name.empty()) deck.name = options.paths.at(0) == "-" ? "stdin" : fs::path(options.paths[0]).stem();
  if (options.no_ceiling) deck.ceiling = false;
  deck.left_out = describe(foreign);
  deck.changes = changes_of(options);
  deck.cases = expand_entries(entries, overrides, true);
  deck.scored = some_case_has(&Case::weight, deck.cases) ||
                is_written("weight", &Case::weight, deck.cases, entries, overrides);
  deck.floored = is_written("floor", &Case::floor, deck.cases, entries, overrides);
  const size_t all = deck.cases.size();
  select_cases(options, deck.cases);
  if (deck.cases.empty()) {
    throw InputError(Location(join(options.paths, ", ")),
                     all > 0 ? fmt::format("none of the {} cases matches {}", all, join(deck.changes, " "))
                             : "there is no case to run. " + deck.left_out);
  }
  return deck;
}

Names input_files(const Deck& deck) {
  std::set<std::string> files;
  for (const Case& c : deck.cases) {
    if (!c.skip.empty()) continue;
    for (const std::string& file : files_of(c, slot::File::Use::read)) files.insert(c.path(file));
  }
  return {files.begin(), files.end()};
}

}  // namespace minimove::driver
