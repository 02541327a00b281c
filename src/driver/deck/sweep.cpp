#include "driver/deck/sweep.hpp"

#include <algorithm>

#include "driver/deck/keys.hpp"
#include "driver/deck/matrix_keys.hpp"
#include "driver/deck/matrix_search.hpp"
#include "driver/deck/values.hpp"

namespace minimove::driver {
namespace {

struct Axis {
  std::string key;
  std::vector<NodePtr> values;
};

/// An entry for one function, with its defaults and overrides applied.
struct Sweep {
  const Function* function;
  const DeckEntry* entry;
  std::vector<Axis> axes;
};

std::vector<NodePtr> values_of(const std::string& key, const NodePtr& node) {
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
  return values;
}

std::vector<size_t> sizes_of(const std::vector<Axis>& axes) {
  std::vector<size_t> sizes;
  sizes.reserve(axes.size());
  for (const Axis& axis : axes) sizes.push_back(axis.values.size());
  return sizes;
}

double count_of(const std::vector<Axis>& axes) {
  double count = 1;
  for (const Axis& axis : axes) count *= static_cast<double>(axis.values.size());
  return count;
}

/// Lists inside a map sweep too: {kind: stencil7, grid: [10, 20]} is two matrices.
void sweep_map(const Node& map, std::vector<NodePtr>& out) {
  std::vector<Axis> axes;
  for (const Node::Entry& entry : map.entries) axes.push_back({entry.key, values_of(entry.key, entry.value)});
  auto total = static_cast<double>(out.size());
  count_cases(total, count_of(axes), map.where);
  for_each_choice(sizes_of(axes), [&](const std::vector<size_t>& choice) {
    Node one = map;
    for (size_t i = 0; i < axes.size(); ++i) one.entries[i].value = axes[i].values[choice[i]];
    out.push_back(std::make_shared<Node>(std::move(one)));
  });
}

Axis axis_of(const std::string& key, const NodePtr& node, const Node& overrides) {
  Axis axis{key, {}};
  for (const NodePtr& value : values_of(key, node)) {
    if (!value->is_map()) {
      axis.values.push_back(value);
    } else if (key != "matrix") {
      sweep_map(*value, axis.values);
    } else {
      Node matrix = checked_map("'matrix'", *value, all_matrix_keys());
      for (const Node::Entry& setting : overrides.entries) {
        const std::string inner = setting.key.rfind("matrix.", 0) == 0 ? setting.key.substr(7) : "";
        if (!inner.empty() && matrix_takes(matrix, inner)) matrix.set(inner, setting.value);
      }
      sweep_map(matrix, axis.values);
    }
  }
  return axis;
}

/// A default such as [s, d] is meant for the other functions; one on indices runs once for it, as i32.
void keep_index_precisions(Axis& axis) {
  std::vector<NodePtr> kept;
  for (const NodePtr& value : axis.values) {
    Case probe;
    read_key(probe, "precision", *value);
    if (is_index(probe.precision)) kept.push_back(value);
  }
  axis.values = kept.empty() ? std::vector<NodePtr>{scalar_node("i32", axis.values[0]->where)} : kept;
}

std::vector<const Function*> all_functions(const Registry& registry) {
  std::vector<const Function*> functions;
  for (const Function& function : registry) functions.push_back(&function);
  return functions;
}

std::vector<const Function*> functions_of(const NodePtr& names, const Registry& registry) {
  Names valid;
  for (const Function& function : registry) valid.push_back(function.name);
  std::vector<const Function*> functions;
  for (const NodePtr& name : values_of("function", names))
    functions.push_back(&registry[read_choice("function", *name, valid)]);
  return functions;
}

/// A default is checked even where no case uses it, by the first function that takes its key.
void check_values(const Node& keys, const Registry& registry) {
  for (const Node::Entry& entry : keys.entries) {
    if (entry.key == "function" || entry.key.find('.') != std::string::npos) continue;
    Case probe = default_case(*std::find_if(registry.begin(), registry.end(), [&](const Function& function) {
      return contains(key_names({&function}), entry.key);
    }));
    for (const NodePtr& value : axis_of(entry.key, entry.value, {}).values)
      read_key(probe, entry.key, *value);
  }
}

void add_sweeps(const DeckEntry& entry, const Node& defaults, const Node& overrides, const Registry& registry,
                const Names& all_keys, std::vector<Sweep>& sweeps, double& total) {
  Node merged = defaults;
  const Node own = checked_map("a case", *entry.keys, all_keys);
  for (const Node* layer : {&own, &overrides}) {
    for (const Node::Entry& key : layer->entries) merged.set(key.key, key.value);
  }
  const NodePtr names = merged.find("function");
  if (!names) throw InputError(own.where, "the case has no 'function'");
  const std::vector<const Function*> functions = functions_of(names, registry);
  if (!overrides.find("function"))
    checked_map("a " + functions[0]->name + " case", own, key_names(functions));

  for (const Function* function : functions) {
    Sweep sweep{function, &entry, {}};
    const Names taken = key_names({function});
    for (const Node::Entry& key : merged.entries) {
      if (key.key == "function" || !contains(taken, key.key)) continue;
      sweep.axes.push_back(axis_of(key.key, key.value, overrides));
      if (key.key == "precision" && function->takes_indices) keep_index_precisions(sweep.axes.back());
    }
    // The variant changes fastest, and a floor may depend on it.
    for (const char* last : {"variant", "floor"}) {
      std::stable_partition(sweep.axes.begin(), sweep.axes.end(),
                            [&](const Axis& axis) { return axis.key != last; });
    }
    count_cases(total, count_of(sweep.axes), own.where);
    sweeps.push_back(std::move(sweep));
  }
}

Case make_case(const Sweep& sweep, const std::vector<size_t>& choice, bool check_files) {
  Case c = default_case(*sweep.function);
  c.where = sweep.entry->keys->where;
  c.directory = sweep.entry->directory;
  for (size_t i = 0; i < choice.size(); ++i) read_key(c, sweep.axes[i].key, *sweep.axes[i].values[choice[i]]);
  if (c.name.empty()) c.name = c.function->name;
  if (!c.skip.empty()) return c;
  try {
    if (is_index(c.precision) && !c.function->takes_indices) {
      throw KeyError("precision",
                     c.function->name + " takes f32_r, f64_r, f32_c or f64_c, not " + name_of(c.precision));
    }
    c.own->complete(c);
    if (check_files && find_matrix_files(c, sweep.entry->matrices_directory)) c.own->check_files(c);
  } catch (const KeyError& error) {
    for (size_t i = 0; i < choice.size(); ++i) {
      const Node& value = *sweep.axes[i].values[choice[i]];
      if (sweep.axes[i].key == error.key) throw InputError(value.where, error.what());
      if (const NodePtr inner = value.find(error.key)) throw InputError(inner->where, error.what());
    }
    throw InputError(c.where, error.what());
  }
  return c;
}

/// Whether --set has replaced a key that decides which other keys apply.
bool overrides_a_selector(const Node& overrides, Case c) {
  for (const Role role : all_roles) {
    for (const Key& key : keys_of(c, role)) {
      if (key.selects && overrides.find(key.name)) return true;
    }
  }
  return false;
}

/// A key that the entry itself gives, and that none of its cases could use, is a mistake.
void refuse_dropped_keys(const Sweep& sweep, const Case* first, const Case* end) {
  for (const auto& dropped : first->dropped) {
    const auto drops_it = [&](const Case& c) {
      return std::any_of(c.dropped.begin(), c.dropped.end(),
                         [&](const auto& other) { return other.first == dropped.first; });
    };
    for (const Node::Entry& own : sweep.entry->keys->entries) {
      if (folded(own.key) != dropped.first || first->check_status || !std::all_of(first, end, drops_it))
        continue;
      throw InputError(own.where, fmt::format("'{}' {}", dropped.first, dropped.second));
    }
  }
}

bool is_overridden_by(const Axis& axis, const std::string& setting) {
  if (axis.key != "matrix" || setting.rfind("matrix.", 0) != 0) return axis.key == setting;
  return std::any_of(axis.values.begin(), axis.values.end(),
                     [&](const NodePtr& matrix) { return matrix->find(setting.substr(7)) != nullptr; });
}

void refuse_unused_overrides(const std::vector<Sweep>& sweeps, const Node& overrides) {
  for (const Node::Entry& setting : overrides.entries) {
    const auto uses_it = [&](const Sweep& sweep) {
      return std::any_of(sweep.axes.begin(), sweep.axes.end(),
                         [&](const Axis& axis) { return is_overridden_by(axis, setting.key); });
    };
    if (setting.key == "function" || sweeps.empty() || std::any_of(sweeps.begin(), sweeps.end(), uses_it))
      continue;
    throw InputError(setting.where, "no case takes the key " + quote(setting.key));
  }
}

void flatten_into(const NodePtr& node, std::vector<NodePtr>& values) {
  if (!node->is_list()) return values.push_back(node);
  for (const NodePtr& item : node->items) flatten_into(item, values);
}

}  // namespace

std::vector<NodePtr> flattened(const NodePtr& node) {
  std::vector<NodePtr> values;
  flatten_into(node, values);
  return values;
}

void for_each_choice(const std::vector<size_t>& sizes,
                     const std::function<void(const std::vector<size_t>&)>& visit) {
  if (std::count(sizes.begin(), sizes.end(), 0) > 0) return;
  std::vector<size_t> choice(sizes.size());
  for (;;) {
    visit(choice);
    size_t axis = sizes.size();
    for (; axis > 0 && ++choice[axis - 1] == sizes[axis - 1]; --axis) choice[axis - 1] = 0;
    if (axis == 0) return;
  }
}

void count_cases(double& total, double more, const Location& where) {
  total += more;
  if (total > most_cases) {
    throw InputError(where, fmt::format("the sweeps come to {:.0f} cases by here, past the limit of {}",
                                        total, most_cases));
  }
}

Node parse_overrides(const Names& settings, const Registry& registry) {
  Names valid = key_names(all_functions(registry));
  for (const std::string& key : all_matrix_keys()) valid.push_back("matrix." + key);
  Node overrides = map_node(Location("--set"));
  for (const std::string& setting : settings) {
    const Location where("--set " + one_line(setting));
    const size_t equals = setting.find('=');
    const std::vector<NodePtr> value = equals == std::string::npos
                                           ? std::vector<NodePtr>()
                                           : parse_yaml(source_from(setting.substr(equals + 1), where));
    if (value.size() != 1) throw InputError(where, "expected KEY=VALUE");
    Node one = map_node(where);
    one.set(setting.substr(0, equals), value[0]);
    overrides.set(checked_map("--set", one, valid).entries[0].key, value[0]);
  }
  check_values(overrides, registry);
  return overrides;
}

std::vector<Case> expand_entries(const std::vector<DeckEntry>& entries, const Node& overrides,
                                 const Registry& registry, bool check_files) {
  const Names all_keys = key_names(all_functions(registry));
  std::vector<Sweep> sweeps;
  double total = 0;
  NodePtr checked;
  Node defaults;
  for (const DeckEntry& entry : entries) {
    if (entry.defaults != checked) {
      checked = entry.defaults;
      defaults = checked ? checked_map("'defaults'", *checked, all_keys) : Node();
      check_values(defaults, registry);
    }
    add_sweeps(entry, defaults, overrides, registry, all_keys, sweeps, total);
  }
  refuse_unused_overrides(sweeps, overrides);
  std::vector<Case> cases;
  cases.reserve(static_cast<size_t>(total));
  for (const Sweep& sweep : sweeps) {
    const size_t first = cases.size();
    for_each_choice(sizes_of(sweep.axes),
                    [&](const auto& choice) { cases.push_back(make_case(sweep, choice, check_files)); });
    if (!overrides_a_selector(overrides, cases[first]))
      refuse_dropped_keys(sweep, cases.data() + first, cases.data() + cases.size());
  }
  return cases;
}

}  // namespace minimove::driver
