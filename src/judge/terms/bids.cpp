#include "judge/terms/bids.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "judge/terms/factors.hpp"

namespace minimove::driver {
namespace {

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

BidFile read_result(const char* key, const Node& node) {
  namespace fs = std::filesystem;
  BidFile file{read_name(key, node, read_path), "", node.where};
  // With the point, a file named "-" is not the standard input.
  const std::string directory = directory_of(*node.where.file);
  file.path = fs::path(directory.empty() && file.name == "-" ? "." : directory) / file.name;
  const int error = access(file.path.c_str(), R_OK) != 0 ? errno : fs::is_directory(file.path) ? EISDIR : 0;
  if (error != 0)
    throw InputError(node.where, fmt::format("the result file {} cannot be read: {}", one_line(file.path),
                                             std::strerror(error)));
  return file;
}

double read_total(const char* key, const Node& node) {
  const double total = read_positive(key, node);
  const std::string_view typed = trim(node.text);
  if (const size_t point = typed.find_first_not_of("0123456789");
      total >= 1 && point <= 3 && typed.size() == point + 4 &&
      typed.find_last_not_of("0123456789") == point && typed[point] == '.')
    throw InputError(node.where,
                     fmt::format("'{}': {} could be a decimal or a count of thousands; write it without "
                                 "the point, or with another number of decimals",
                                 key, quote(typed)));
  return total;
}

Bid read_bid(const Node& node, bool is_reference) {
  const char* what = is_reference ? "the reference" : "a bid";
  Names keys{"name", "result", "devices", "devices_per_host", "cost", "watts"};
  if (!is_reference) keys.insert(keys.end(), {"projected", "patched_result"});
  const Node map = checked_map(what, node, keys);
  Bid bid;
  bid.name = is_reference && !map.find("name") ? "reference" : read_name("name", required(map, "name", what));
  bid.devices = read_count("devices", required(map, "devices", what), 1);
  if (const NodePtr count = map.find("devices_per_host"))
    bid.devices_per_host = read_count("devices_per_host", *count, 1);
  if (const NodePtr cost = map.find("cost")) bid.cost = read_total("cost", *cost);
  if (const NodePtr watts = map.find("watts")) bid.watts = read_total("watts", *watts);
  if (const NodePtr projection = map.find("projected")) bid.factors = read_projection(*projection);
  bid.result = read_result("result", required(map, "result", what));
  if (const NodePtr file = map.find("patched_result")) bid.patched = read_result("patched_result", *file);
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
                                                  quote(bid.name), earlier.result.where.line));
    }
    bids.offers.push_back(bid);
  }
  return bids;
}

}  // namespace minimove::driver
