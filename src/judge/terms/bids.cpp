#include "judge/terms/bids.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "common/deck/values.hpp"

namespace minimove::driver {
namespace {

const Names tier_names{"baseline", "tuned"};

const Node& required(const Node& map, const char* key, const char* what) {
  const NodePtr value = map.find(key);
  if (!value) throw InputError(map.where, fmt::format("{} needs '{}'", what, key));
  return *value;
}

std::string read_name(const char* key, const Node& node, decltype(read_utf8) read = read_utf8) {
  std::string name = read(key, node);
  if (name.empty()) throw InputError(node.where, fmt::format("'{}' is empty", key));
  return name;
}

/// The limits keep every product and quotient of such numbers finite.
double read_positive(const std::string& key, const Node& node) {
  const double value = read_real(key, node);
  if (value >= 1e-9 && value <= 1e18) return value;
  throw InputError(node.where, fmt::format("{} is {:g}, but must be a positive number, from 1e-9 to 1e18",
                                           quote(key), value));
}

/// One number for both tiers, or a map with a number for each.
void add_factor(const std::string& name, const Location& where, const Node& node, Bid& bid) {
  for (const ProjectedFactor& earlier : bid.factors) {
    if (earlier.name == name)
      throw InputError(where, fmt::format("the key {} is repeated; it is also at line {}", quote(name),
                                          earlier.where.line));
  }
  if (!node.is_map()) {
    for (const Contender tier : scored_tiers)
      bid.factors.push_back({name, where, tier, read_positive(name, node)});
    return;
  }
  const Node map = checked_map("the factor " + quote(name), node, tier_names);
  if (map.entries.empty()) throw InputError(where, fmt::format("{} has no factor", quote(name)));
  for (const Contender tier : scored_tiers) {
    if (const NodePtr value = map.find(name_of(tier)))
      bid.factors.push_back({name, where, tier, read_positive(name, *value)});
  }
}

void read_projection(const Node& node, Bid& bid) {
  if (node.entries.empty())
    throw InputError(node.where,
                     "'projected' needs factors, such as {default: 1.5, swap: 1.8}; leave it out of a bid "
                     "that was measured");
  for (const Node::Entry& entry : node.entries) {
    const std::string name(trim(entry.key));
    if (entry.value->kind == Node::Kind::null)
      throw InputError(entry.where, fmt::format("{} has no factor; write NAME: 1.5, with a space after the "
                                                "colon and a point for the decimals",
                                                quote(name)));
    add_factor(folded(name) == "default" ? "default" : name, entry.where, *entry.value, bid);
  }
}

void read_result(const Node& node, Bid& bid) {
  namespace fs = std::filesystem;
  bid.where = node.where;
  bid.result = read_name("result", node, read_path);
  // With the point, a file named "-" is not the standard input.
  const std::string directory = directory_of(*node.where.file);
  bid.path = fs::path(directory.empty() && bid.result == "-" ? "." : directory) / bid.result;
  const int error = access(bid.path.c_str(), R_OK) != 0 ? errno : fs::is_directory(bid.path) ? EISDIR : 0;
  if (error != 0)
    throw InputError(node.where, fmt::format("the result file {} cannot be read: {}", one_line(bid.path),
                                             std::strerror(error)));
}

Bid read_bid(const Node& node, bool is_reference) {
  const char* what = is_reference ? "the reference" : "a bid";
  Names keys{"name", "result", "devices", "devices_per_host", "cost", "watts"};
  if (!is_reference) keys.emplace_back("projected");
  const Node map = checked_map(what, node, keys);
  Bid bid;
  bid.name = is_reference && !map.find("name") ? "reference" : read_name("name", required(map, "name", what));
  bid.devices = read_count("devices", required(map, "devices", what), 1);
  if (const NodePtr count = map.find("devices_per_host"))
    bid.devices_per_host = read_count("devices_per_host", *count, 1);
  if (const NodePtr cost = map.find("cost")) bid.cost = read_positive("cost", *cost);
  if (const NodePtr watts = map.find("watts")) bid.watts = read_positive("watts", *watts);
  if (const NodePtr projection = map.find("projected")) read_projection(*projection, bid);
  read_result(required(map, "result", what), bid);
  return bid;
}

}  // namespace

Bids read_bids(const std::string& path) {
  const Source source = read_with_includes(path, {});
  const std::vector<NodePtr> documents = parse_yaml(source);
  if (documents.empty()) throw InputError(Location(path), "it is empty, but needs 'reference' and 'bids'");
  if (documents.size() > 1)
    throw InputError(documents[1]->where, "a second document begins here, but a file of bids has one");
  const char* what = "a file of bids";
  const Node map = checked_map(what, *documents[0], {"reference", "bids", "order_by"});
  Bids bids;
  bids.files = source.files;
  bids.reference = read_bid(required(map, "reference", what), true);
  if (const NodePtr tier = map.find("order_by")) {
    bids.order_by = scored_tiers[read_choice("order_by", *tier, tier_names)];
    bids.order_by_where = tier->where;
  }
  const Node& list = required(map, "bids", what);
  if (list.items.empty())
    throw InputError(list.where, "'bids' needs a list of at least one bid, each after a dash");
  for (const NodePtr& item : list.items) {
    const Bid bid = read_bid(*item, false);
    for (const Bid& earlier : bids.offers) {
      if (earlier.name == bid.name)
        throw InputError(item->where, fmt::format("two bids are named {}; the other is at line {}",
                                                  quote(bid.name), earlier.where.line));
    }
    bids.offers.push_back(bid);
  }
  return bids;
}

}  // namespace minimove::driver
