#include "common/deck/ranges.hpp"

#include <algorithm>
#include <cmath>

#include "common/deck/sweep.hpp"
#include "common/deck/values.hpp"

namespace minimove::driver {
namespace {

const Names range_keys{"from", "to", "step", "factor"};

/// A long double holds every 64-bit integer exactly.
long double range_number(const std::string& key, const Node& node, NumberKind kind) {
  if (kind == NumberKind::whole) return static_cast<long double>(read_integer(key, node));
  const std::string text(trim(read_text(key, node)));
  const double value = ends_with(text, "%")
                           ? read_real(key, *scalar_node(text.substr(0, text.size() - 1), node.where)) / 100
                           : read_real(key, node);
  if (!std::isfinite(value)) throw InputError(node.where, fmt::format("'{}' must be finite", key));
  return value;
}

}  // namespace

bool is_range(const Node& node) {
  return std::any_of(node.entries.begin(), node.entries.end(),
                     [](const Node::Entry& entry) { return contains(range_keys, folded(entry.key)); });
}

void add_range(const std::string& key, const Node& range, NumberKind kind, std::vector<NodePtr>& values) {
  const std::string subject = "the range of " + quote(key);
  const Node parts = checked_map(subject, range, range_keys);
  const auto require = [&](bool holds, const char* cause) {
    if (!holds) throw InputError(range.where, subject + " " + cause);
  };
  const NodePtr step = parts.find("step"), factor = parts.find("factor");
  require(parts.find("from") && parts.find("to"), "needs 'from' and 'to'");
  require(!step || !factor, "takes 'step' or 'factor', not both");
  const long double from = range_number("from", *parts.find("from"), kind);
  const long double to = range_number("to", *parts.find("to"), kind);
  const long double by = factor ? range_number("factor", *factor, NumberKind::real)
                         : step ? range_number("step", *step, kind)
                                : 1;
  require(from <= to, "is empty: 'to' is less than 'from'");
  require(factor || by > 0, "needs a 'step' above 0");
  require(!factor || (by > 1 && from > 0), "needs a 'factor' above 1, and a 'from' above 0");

  // The slack keeps an end that is missed only by rounding, as 0.3 is in steps of 0.1.
  const bool whole = kind == NumberKind::whole;
  const long double steps = factor ? std::log(to / from) / std::log(by) : (to - from) / by;
  const auto count = static_cast<double>(std::floor(steps + (whole && !factor ? 0 : 1e-9L)) + 1);
  require(step || factor || whole || std::abs(steps + 1 - count) < 1e-9L,
          "needs a 'step', since steps of 1 do not land on 'to'");
  auto total = static_cast<double>(values.size());
  count_cases(total, count, range.where);
  std::string last;
  for (int i = 0; i < count; ++i) {
    long double value = std::min(to, factor ? from * std::pow(by, i) : from + by * i);
    if (!factor && i > 0 && std::abs(value) < 1e-9L * by && !whole) value = 0;
    std::string text =
        whole ? std::to_string(std::llround(value)) : fmt::format("{:.12g}", static_cast<double>(value));
    if (text != last) values.push_back(scalar_node(text, range.where));
    last = std::move(text);
  }
}

}  // namespace minimove::driver
