#include "judge/terms/contract_file.hpp"

#include <cmath>
#include <ctime>
#include <filesystem>

#include "common/deck/deck.hpp"
#include "common/deck/host_list.hpp"
#include "common/deck/keys.hpp"
#include "common/deck/values.hpp"
#include "judge/rules/audit.hpp"
#include "judge/rules/scores.hpp"
#include "judge/terms/factors.hpp"

namespace minimove::driver {
namespace {

std::string read_commit(const Node& node) {
  std::string commit = lower(trim(read_text("commit", node)));
  if (commit.size() >= 4 && commit.find_first_not_of("0123456789abcdef") == std::string::npos) return commit;
  throw InputError(node.where,
                   fmt::format("'commit' is {}, but must be at least 4 hexadecimal digits of a revision",
                               quote(node.text)));
}

Names read_models(const NodePtr& node) {
  Names models;
  for (const NodePtr& item : flattened(node)) models.push_back(read_utf8("device", *item));
  if (models.empty() || contains(models, ""))
    throw InputError(node->where, "'device' needs the name of a model, or a list of them");
  return models;
}

Floor read_floor(const std::string& name, std::optional<Contender> variant, const Node& node,
                 bool has_reference) {
  const std::string key = one_line(name);
  const bool is_share = ends_with(trim(read_text(key, node)), "%");
  const double amount = is_share ? read_allowance(key, node) : read_real(key, node);
  if (!std::isfinite(amount) || amount < 0) {
    throw InputError(node.where,
                     fmt::format("the floor of {} is {}, but must be a rate in GB/s or a percentage",
                                 quote(name), quote(node.text)));
  }
  if (is_share && !has_reference) {
    throw InputError(
        node.where,
        fmt::format("the floor of {} is a share, but the contract has no 'reference'", quote(name)));
  }
  return {node.where, name, variant, amount, is_share};
}

std::vector<Floor> read_floors(const Node& node, bool has_reference) {
  if (!node.is_map())
    throw InputError(node.where, "'floors' must be a map from case names to floors, such as {swap: 2500}");
  Names variants;
  for (const std::string& variant : variant_names) variants.push_back(folded(variant));
  std::vector<Floor> floors;
  std::map<std::string, long> lines;
  for (const Node::Entry& entry : node.entries) {
    const std::string name(trim(entry.key));
    if (entry.value->kind == Node::Kind::null) {
      throw InputError(
          entry.where,
          fmt::format(
              "{} has no floor; write 'NAME: 2500', with a space after the colon and no comma in the number",
              quote(name)));
    }
    if (const auto [earlier, first] = lines.emplace(name, entry.where.line); !first) {
      throw InputError(entry.where, fmt::format("the floor of {} is repeated; it is also at line {}",
                                                quote(name), earlier->second));
    }
    if (!entry.value->is_map() || entry.value->entries.empty()) {
      floors.push_back(read_floor(name, std::nullopt, *entry.value, has_reference));
      continue;
    }
    for (const Node::Entry& inner :
         checked_map("the floor of " + quote(name), *entry.value, variants).entries) {
      const size_t variant = read_choice("variant", *scalar_node(inner.key, inner.where), variant_names);
      floors.push_back(read_floor(name, static_cast<Contender>(variant), *inner.value, has_reference));
      floors.back().where = entry.where;
    }
  }
  return floors;
}

std::string read_date(const Node& node) {
  std::string date(trim(read_text("not_before", node)));
  std::tm fields{};
  char normal[32] = "";
  if (strptime(date.c_str(), "%F", &fields) != nullptr && timegm(&fields) >= 0)
    std::strftime(normal, sizeof normal, "%F", &fields);
  if (date.empty() || date != normal)
    throw InputError(node.where,
                     fmt::format("'not_before' is {}, but must be a date, such as 2027-03-01", quote(date)));
  return date;
}

/// A bare number could be hours as well as seconds.
double read_soak(const Node& node) {
  const std::string_view text = trim(read_text("soak", node));
  const auto unit = text.empty() ? time_units.end() : time_units.find(text.back());
  if (unit == time_units.end() || !std::isdigit(static_cast<unsigned char>(text[0])))
    throw InputError(node.where,
                     fmt::format("'soak' is {}, but must be a time, such as 90m or 2h", quote(text)));
  const std::string number(trim(text.substr(0, text.size() - 1)));
  return unit->second * read_positive("soak", *scalar_node(number, node.where));
}

void require_reference(const Node& node, const char* what, const Contract& contract) {
  if (!contract.reference)
    throw InputError(node.where, fmt::format("{}, but the contract has no 'reference'", what));
}

std::vector<double> read_factors(const Node& node, const Contract& contract) {
  require_reference(node, "'projected' multiplies rates", contract);
  std::vector<ScoredCase> cases;
  for (const Case& c : contract.reference.value().cases)
    cases.push_back({cases.size(), c.name, c.function->name, c.function->kernel, c.variant, c.weight});
  return projection_of(read_projection(node), cases).factors;
}

double read_min_score(const Node& node, Contender tier, const Contract& contract) {
  if (!ends_with(trim(read_text("min_score", node)), "%")) return read_positive("min_score", node);
  require_reference(node, "'min_score' is a share", contract);
  const std::optional<double> score = sustained_scores_of(contract.reference.value(), contract.factors)[tier];
  if (!score) throw InputError(node.where, "the reference has no " + name_of(tier) + " score");
  return *score * read_allowance("min_score", node);
}

/// One figure is for each tier that the contract's deck scores, or for both if it scores none.
std::map<Contender, double> read_min_scores(const Node& node, const Contract& contract) {
  const Node by_tier = node.entries.empty() ? Node() : checked_map("'min_score'", node, tier_names);
  std::set<Contender> scored;
  for (const Case& c : contract.cases) {
    if (c.weight > 0 && !is_peer(c.variant)) scored.insert(c.variant);
  }
  std::map<Contender, double> scores;
  for (const Contender tier : scored_tiers) {
    if (const NodePtr own = by_tier.find(name_of(tier))) scores[tier] = read_min_score(*own, tier, contract);
    if (node.entries.empty() && (scored.empty() || scored.count(tier) != 0))
      scores[tier] = read_min_score(node, tier, contract);
  }
  return scores;
}

void read_deck(const std::string& path, DeckOptions folders, Contract& contract) {
  folders.paths = {path};
  const Deck deck = load_deck(folders);
  contract.cases = deck.cases;
  contract.inputs = describe_deck(deck).inputs;
  for (const Names& files : {deck.files, input_files(deck)})
    contract.files.insert(contract.files.end(), files.begin(), files.end());
}

}  // namespace

Contract read_contract(const std::string& path, const DeckOptions& folders) {
  const Source source = read_with_includes(path, folders.include_directories);
  const std::vector<NodePtr> documents = parse_yaml(source);
  if (documents.size() > 1)
    throw InputError(documents[1]->where, "a contract is one YAML document, and this is a second");
  const Node top = checked_map("a contract", documents.empty() ? map_node(Location(path)) : *documents[0],
                               {"deck", "commit", "hosts", "devices_per_host", "reference", "floors",
                                "max_below_median", "max_drift", "max_spread", "device", "ecc", "patches",
                                "min_score", "projected", "soak", "not_before", "max_attempts"});
  if (top.entries.empty() ||
      (top.entries.size() == 1 && top.find("floors") && top.entries[0].value->entries.empty()))
    throw InputError(top.where, "a contract needs at least one term, such as 'deck', 'reference' or a floor");
  Contract contract;
  contract.files = source.files;
  const auto with_file = [&](const char* key, const auto& read) {
    const NodePtr node = top.find(key);
    if (!node) return;
    const std::string name = read_path(key, *node);
    if (name.empty()) throw InputError(node->where, fmt::format("'{}' names no file", key));
    const std::string file = std::filesystem::path(directory_of(*node->where.file)) / name;
    contract.files.push_back(file);
    try {
      read(file);
    } catch (const InputError& error) {
      throw InputError(node->where, fmt::format("'{}': {}", key, error.what()));
    }
  };
  if (const NodePtr node = top.find("commit")) contract.commit = read_commit(*node);
  if (const NodePtr node = top.find("devices_per_host"))
    contract.devices_per_host = read_count("devices_per_host", *node, 1);
  if (const NodePtr node = top.find("floors"))
    contract.floors = read_floors(*node, top.find("reference") != nullptr);
  for (const auto& [key, limit] : {std::pair{"max_below_median", &contract.max_below_median},
                                   {"max_drift", &contract.max_drift},
                                   {"max_spread", &contract.max_spread}}) {
    if (const NodePtr node = top.find(key)) *limit = read_allowance(key, *node);
  }
  if (const NodePtr node = top.find("device")) contract.devices = read_models(node);
  if (const NodePtr node = top.find("ecc")) contract.any_ecc = read_choice("ecc", *node, {"on", "any"}) == 1;
  if (const NodePtr node = top.find("patches"))
    contract.patches = read_choice("patches", *node, {"none", "tuned"}) == 1;
  if (const NodePtr node = top.find("soak")) contract.soak = read_soak(*node);
  if (const NodePtr node = top.find("not_before")) contract.not_before = read_date(*node);
  if (const NodePtr node = top.find("max_attempts"))
    contract.max_attempts = read_count("max_attempts", *node, 1);
  with_file("deck", [&](const std::string& file) { read_deck(file, folders, contract); });
  with_file("hosts", [&](const std::string& file) { contract.hosts = read_host_list(file); });
  with_file("reference", [&](const std::string& file) { contract.reference = read_audited(file); });
  if (contract.cases.empty() && contract.reference) {
    contract.cases = contract.reference->cases;
    for (Case& c : contract.cases) c.max_noise = unwidened_noise(c);  // It may be a bidder's file.
    contract.inputs = contract.reference->deck.inputs;
  }
  if (const NodePtr node = top.find("projected")) contract.factors = read_factors(*node, contract);
  if (const NodePtr node = top.find("min_score")) contract.min_scores = read_min_scores(*node, contract);
  return contract;
}

}  // namespace minimove::driver
