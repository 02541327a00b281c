#include "judge/terms/factors.hpp"

#include "common/deck/values.hpp"

namespace minimove::driver {
namespace {

/// One number for both tiers, or a map with a number for each.
void add_factor(const std::string& name, const Location& where, const Node& node,
                std::vector<ProjectedFactor>& factors) {
  for (const ProjectedFactor& earlier : factors) {
    if (earlier.name == name)
      throw InputError(where, fmt::format("the key {} is repeated; it is also at line {}", quote(name),
                                          earlier.where.line));
  }
  if (!node.is_map()) {
    for (const Contender tier : scored_tiers)
      factors.push_back({name, where, tier, read_positive(name, node)});
    return;
  }
  const Node map = checked_map("the factor " + quote(name), node, tier_names);
  if (map.entries.empty()) throw InputError(where, fmt::format("{} has no factor", quote(name)));
  for (const Contender tier : scored_tiers) {
    if (const NodePtr value = map.find(name_of(tier)))
      factors.push_back({name, where, tier, read_positive(name, *value)});
  }
}

}  // namespace

double read_positive(const std::string& key, const Node& node) {
  const double value = read_real(key, node);
  if (value >= 1e-9 && value <= 1e18) return value;
  throw InputError(node.where, fmt::format("{} is {:g}, but must be a positive number, from 1e-9 to 1e18",
                                           quote(key), value));
}

std::vector<ProjectedFactor> read_projection(const Node& node) {
  if (node.entries.empty())
    throw InputError(node.where,
                     "'projected' needs factors, such as {default: 1.5, swap: 1.8}; leave it out for a "
                     "device that was measured");
  std::vector<ProjectedFactor> factors;
  for (const Node::Entry& entry : node.entries) {
    const std::string name(trim(entry.key));
    if (entry.value->kind == Node::Kind::null)
      throw InputError(entry.where, fmt::format("{} has no factor; write NAME: 1.5, with a space after the "
                                                "colon and a point for the decimals",
                                                quote(name)));
    add_factor(folded(name) == "default" ? "default" : name, entry.where, *entry.value, factors);
  }
  return factors;
}

}  // namespace minimove::driver
