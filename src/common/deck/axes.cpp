#include "common/deck/axes.hpp"

#include <algorithm>
#include <cmath>

#include "common/deck/keys.hpp"
#include "common/deck/values.hpp"

namespace minimove::driver {
namespace {

const Names range_keys{"from", "to", "step", "factor"};

/// A long double holds every 64-bit integer exactly.
long double range_number(const std::string& key, const Node& node, NumberKind kind) {
  if (kind == NumberKind::whole) return static_cast<long double>(read_integer(key, node));
  const double value = read_share(key, node);
  if (!std::isfinite(value)) throw InputError(node.where, fmt::format("'{}' must be finite", key));
  return value;
}

bool is_range(const Node& node) {
  return std::any_of(node.entries.begin(), node.entries.end(),
                     [](const Node::Entry& entry) { return contains(range_keys, folded(entry.key)); });
}

/// Appends the values of a range. Whole numbers that grow by a factor are rounded, and none comes twice.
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
  limit_cases(static_cast<double>(values.size()) + count, range.where);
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

void flatten_into(const NodePtr& node, std::vector<NodePtr>& values) {
  if (!node->is_list()) return values.push_back(node);
  for (const NodePtr& item : node->items) flatten_into(item, values);
}

void sweep_map(const Node& map, NumberKind kind, std::vector<NodePtr>& out) {
  std::vector<Axis> axes;
  for (const Node::Entry& entry : map.entries)
    axes.push_back({entry.key, values_of(entry.key, entry.value, kind)});
  limit_cases(static_cast<double>(out.size()) + count_of(axes), map.where);
  for_each_choice(axes, [&](const std::vector<NodePtr>& choice) {
    Node one = map;
    for (size_t i = 0; i < axes.size(); ++i) one.entries[i].value = choice[i];
    out.push_back(std::make_shared<Node>(std::move(one)));
  });
}

}  // namespace

std::vector<NodePtr> flattened(const NodePtr& node) {
  std::vector<NodePtr> values;
  flatten_into(node, values);
  return values;
}

std::vector<NodePtr> values_of(const std::string& key, const NodePtr& node, NumberKind kind) {
  std::vector<NodePtr> values = flattened(node);
  if (values.empty())
    throw InputError(node->where, fmt::format("'{}' is an empty list, which would leave no cases", key));
  for (size_t i = 1; i < values.size(); ++i) {
    // YAML reads [1,000] as the two values 1 and 000.
    const std::string& text = values[i]->text;
    if (text.size() == 3 && text[0] == '0' && text.find_first_not_of("0123456789") == std::string::npos) {
      throw InputError(values[i]->where,
                       fmt::format("'{}': {} could be one number or two; write 1000 or 1_000, with no comma",
                                   key, quote(values[i - 1]->text + "," + text)));
    }
  }
  std::vector<NodePtr> written_out;
  for (const NodePtr& value : values)
    key != "matrix" && is_range(*value) ? add_range(key, *value, kind, written_out)
                                        : written_out.push_back(value);
  return written_out;
}

Axis axis_of(const Function& function, const std::string& key, const NodePtr& node, const Node& overrides) {
  Axis axis{key, {}};
  const NumberKind kind = takes_count(function, key) ? NumberKind::whole : NumberKind::real;
  for (const NodePtr& value : values_of(key, node, kind)) {
    if (!value->is_map()) {
      axis.values.push_back(value);
    } else if (key != "matrix") {
      sweep_map(*value, NumberKind::real, axis.values);
    } else {
      Node matrix = checked_map("'matrix'", *value, all_matrix_keys());
      for (const Node::Entry& setting : overrides.entries) {
        const std::string inner = setting.key.rfind("matrix.", 0) == 0 ? setting.key.substr(7) : "";
        if (!inner.empty() && matrix_takes(matrix, inner)) matrix.set(inner, setting.value);
      }
      sweep_map(matrix, NumberKind::whole, axis.values);
    }
  }
  return axis;
}

double count_of(const std::vector<Axis>& axes) {
  double count = 1;
  for (const Axis& axis : axes) count *= static_cast<double>(axis.values.size());
  return count;
}

void limit_cases(double total, const Location& where) {
  if (total > most_cases) {
    throw InputError(where, fmt::format("the sweeps come to {:.0f} cases by here, past the limit of {}",
                                        total, most_cases));
  }
}

void for_each_choice(const std::vector<Axis>& axes,
                     const std::function<void(const std::vector<NodePtr>&)>& visit) {
  std::vector<NodePtr> choice(axes.size());
  for (size_t number = 0, count = static_cast<size_t>(count_of(axes)); number < count; ++number) {
    for (size_t i = axes.size(), rest = number; i-- > 0; rest /= axes[i].values.size())
      choice[i] = axes[i].values[rest % axes[i].values.size()];
    visit(choice);
  }
}

}  // namespace minimove::driver
