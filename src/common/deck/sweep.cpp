#include "common/deck/sweep.hpp"

#include <algorithm>

#include "common/deck/keys.hpp"
#include "common/deck/matrix_search.hpp"
#include "common/deck/values.hpp"
#include "common/support/matrix_names.hpp"

namespace minimove::driver {
namespace {

/// An entry for one function, with its defaults and overrides applied.
struct Sweep {
  const Function* function;
  const DeckEntry* entry;
  std::vector<Axis> axes;
  Collected collected;
};

/// A default such as [s, d] is meant for the other functions; one on indices runs once for it, as i32.
void keep_index_precisions(Axis& axis) {
  std::vector<NodePtr> kept;
  for (const NodePtr& value : axis.values) {
    if (is_index(read_precision(*value))) kept.push_back(value);
  }
  axis.values = kept.empty() ? std::vector<NodePtr>{scalar_node("i32", axis.values[0]->where)} : kept;
}

std::vector<const Function*> all_functions() {
  std::vector<const Function*> functions;
  for (const Function& function : registry()) functions.push_back(&function);
  return functions;
}

std::vector<const Function*> functions_of(const NodePtr& names) {
  Names valid;
  for (const Function& function : registry()) valid.push_back(function.name);
  std::vector<const Function*> functions;
  for (const NodePtr& name : values_of("function", names, NumberKind::whole)) {
    // Such as spmv, csrmv or spmm, which are nearer to other names by their spelling.
    if (const std::string typed = folded(name->text);
        !contains(valid, typed) && (ends_with(typed, "mv") || ends_with(typed, "mm") || typed == "matvec"))
      throw InputError(name->where, "unknown function " + quote(name->text) +
                                        "; did you mean 'hybmv'? That is the sparse product");
    functions.push_back(&registry()[read_choice("function", *name, valid)]);
  }
  return functions;
}

/// A default is checked even where no case uses it, by the first function that takes its key.
void check_values(const Node& keys) {
  for (const Node::Entry& entry : keys.entries) {
    if (entry.key == "function" || entry.key.find('.') != std::string::npos) continue;
    Case probe =
        default_case(*std::find_if(registry().begin(), registry().end(), [&](const Function& function) {
          return contains(key_names({&function}), entry.key);
        }));
    for (const NodePtr& value : axis_of(*probe.function, entry.key, entry.value, {}).values)
      read_key(probe, entry.key, *value);
  }
}

void add_sweeps(const DeckEntry& entry, const Node& defaults, const Node& overrides, const Names& all_keys,
                std::vector<Sweep>& sweeps, double& total) {
  Node merged = defaults;
  const Node own = checked_map("a case", *entry.keys, all_keys);
  for (const Node* layer : {&own, &overrides}) {
    for (const Node::Entry& key : layer->entries) merged.set(key.key, key.value);
  }
  const NodePtr names = merged.find("function");
  if (!names) throw InputError(own.where, "the case has no 'function'");
  const std::vector<const Function*> functions = functions_of(names);
  if (!overrides.find("function"))
    checked_map("a " + functions[0]->name + " case", own, key_names(functions));
  const NodePtr skip = merged.find("skip");
  const bool collects = entry.takes_collections && (!skip || trim(skip->text).empty());

  for (const Function* function : functions) {
    Sweep sweep{function, &entry, {}};
    const Names taken = key_names({function});
    for (const Node::Entry& key : merged.entries) {
      if (key.key == "function" || !contains(taken, key.key)) continue;
      sweep.axes.push_back(axis_of(*function, key.key, key.value, overrides));
      if (key.key == "matrix" && collects) sweep.collected = expand_collections(sweep.axes.back(), entry);
      if (key.key == "precision" && function->takes_indices) keep_index_precisions(sweep.axes.back());
    }
    // The variant changes fastest, and a floor may depend on it.
    for (const char* last : {"variant", "floor"}) {
      std::stable_partition(sweep.axes.begin(), sweep.axes.end(),
                            [&](const Axis& axis) { return axis.key != last; });
    }
    total += count_of(sweep.axes);
    limit_cases(total, own.where);
    sweeps.push_back(std::move(sweep));
  }
}

void complete_case(Case& c) {
  if (is_index(c.precision) && !c.function->takes_indices) {
    throw KeyError("precision",
                   c.function->name + " takes f32_r, f64_r, f32_c or f64_c, not " + name_of(c.precision));
  }
  c.own->complete(c);
}

bool sweeps_precision(const Sweep& sweep, Precision precision) {
  for (const Axis& axis : sweep.axes) {
    if (axis.key != "precision") continue;
    for (const NodePtr& value : axis.values) {
      if (read_precision(*value) == precision) return true;
    }
  }
  return false;
}

/// A file of a collection cannot spoil the deck. If it is complex it takes the matching complex precision, or
/// gives nothing where the sweep has that case anyway. For any other fault its case is skipped, unless
/// the command line named that very file.
std::optional<Case> make_collected_case(const Sweep& sweep, Case written) {
  Case c = written;
  complete_case(c);
  try {
    find_and_check_files(c, sweep.entry->matrices_directory);
  } catch (const ComplexMatrix&) {
    written.precision = is_single(c.precision) ? Precision::f32_c : Precision::f64_c;
    if (sweeps_precision(sweep, written.precision)) return std::nullopt;
    return make_collected_case(sweep, std::move(written));
  } catch (const KeyError& error) {
    if (sweep.entry->is_bare_matrix) throw InputError(error.what());
    skip_for_matrix_file(c, error.what());
  } catch (const MachineError& error) {
    skip_for_matrix_file(c, error.what());
  }
  return c;
}

std::optional<Case> make_case(const Sweep& sweep, const std::vector<NodePtr>& choice, bool check_files) {
  Case c = default_case(*sweep.function);
  c.where = sweep.entry->keys->where;
  c.directory = sweep.entry->directory;
  const Collected::value_type* collected = nullptr;
  for (size_t i = 0; i < choice.size(); ++i) {
    read_key(c, sweep.axes[i].key, *choice[i]);
    if (const auto found = sweep.collected.find(choice[i]); found != sweep.collected.end())
      collected = &*found;
  }
  if (collected != nullptr) {
    const auto& [matrix, fault] = *collected;
    if (c.skip.empty()) c.skip = fault;
    if (c.name.empty() && fault.empty()) c.name = trim(matrix_name(matrix->find("file")->text));
  }
  if (c.name.empty()) c.name = c.function->name;
  if (!c.skip.empty()) return c;
  try {
    if (collected != nullptr || sweep.entry->is_bare_matrix) return make_collected_case(sweep, c);
    complete_case(c);
    if (check_files) find_and_check_files(c, sweep.entry->matrices_directory);
  } catch (const KeyError& error) {
    for (size_t i = 0; i < choice.size(); ++i) {
      const NodePtr value = sweep.axes[i].key == error.key ? choice[i] : choice[i]->find(error.key);
      if (value) throw InputError(value->where, error.what());
    }
    throw InputError(c.where, error.what());
  }
  return c;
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

/// Every case holds its own copy of a name, a note or a path.
void refuse_too_much_text(const std::vector<Sweep>& sweeps) {
  constexpr double most_bytes = 128 << 20;
  double bytes = 0;
  for (const Sweep& sweep : sweeps) {
    for (const Axis& axis : sweep.axes) {
      const double copies = count_of(sweep.axes) / static_cast<double>(axis.values.size());
      for (const NodePtr& value : axis.values) {
        size_t size = value->text.size();
        for (const Node::Entry& inner : value->entries) size += inner.value->text.size();
        if ((bytes += copies * static_cast<double>(size)) <= most_bytes) continue;
        throw InputError(value->where,
                         fmt::format("'{}': the text of all the cases together is past the limit of {}",
                                     axis.key, bytes_text(most_bytes)));
      }
    }
  }
}

}  // namespace

Node parse_overrides(const Names& settings) {
  Names valid = key_names(all_functions());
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
  check_values(overrides);
  return overrides;
}

std::vector<Case> expand_entries(const std::vector<DeckEntry>& entries, const Node& overrides,
                                 bool check_files) {
  const Names all_keys = key_names(all_functions());
  std::vector<Sweep> sweeps;
  double total = 0;
  NodePtr checked;
  Node defaults;
  for (const DeckEntry& entry : entries) {
    if (entry.defaults != checked) {
      checked = entry.defaults;
      defaults = checked ? checked_map("'defaults'", *checked, all_keys) : Node();
      check_values(defaults);
    }
    add_sweeps(entry, defaults, overrides, all_keys, sweeps, total);
  }
  refuse_unused_overrides(sweeps, overrides);
  if (check_files) refuse_too_much_text(sweeps);
  std::vector<Case> cases;
  cases.reserve(static_cast<size_t>(total));
  for (const Sweep& sweep : sweeps) {
    const size_t first = cases.size();
    for_each_choice(sweep.axes, [&](const auto& choice) {
      if (std::optional<Case> c = make_case(sweep, choice, check_files)) cases.push_back(std::move(*c));
    });
    // These decide which other keys apply, so under --set the entry is not to blame for one that does not.
    if (!overrides.find("precision") && !overrides.find("partition") && !overrides.find("distributed"))
      refuse_dropped_keys(sweep, cases.data() + first, cases.data() + cases.size());
  }
  return cases;
}

}  // namespace minimove::driver
