#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <set>
#include <unordered_set>

#include "common/deck/rocm.hpp"
#include "common/deck/values.hpp"
#include "common/support/numbers.hpp"

namespace minimove::driver {
namespace {

std::vector<NodePtr> items_of(const Node& document, const char* key) {
  const NodePtr node = document.find(key);
  return node && node->kind != Node::Kind::null ? flattened(node) : std::vector<NodePtr>();
}

void overlay(RocmTest& test, const Node& map) {
  if (!map.is_map()) throw InputError(map.where, "a map of fields is expected here");
  for (const Node::Entry& entry : map.entries) test[entry.key] = entry.value;
}

/// The same for every spelling of one value.
std::string canonical_value(const Node& value) {
  const std::string text = lower(value.text);
  if (text == "true" || text == "false") return text == "true" ? "1" : "0";
  if (text.empty() || text.find_first_not_of("0123456789+-.e") != std::string::npos) return value.text;
  try {
    return fmt::to_string(parse_real(text));
  } catch (const std::invalid_argument&) {
    return value.text;
  }
}

/// Appends a scalar, or the values of a range A..B or A..B..C.
void append_values(const std::string& key, const NodePtr& value, std::vector<NodePtr>& values) {
  const std::string& text = value->text;
  const size_t dots = text.find("..");
  if (dots == 0 || dots == std::string::npos ||
      text.find_first_not_of("0123456789-. ") != std::string::npos) {
    return values.push_back(value);
  }
  const size_t more = text.find("..", dots + 2);
  const auto number = [&](size_t from, size_t to) {
    return read_integer(key, *scalar_node(text.substr(from, to - from), value->where));
  };
  const int64_t first = number(0, dots);
  const int64_t last = number(dots + 2, more);
  const int64_t step = more == std::string::npos ? 1 : number(more + 2, std::string::npos);
  if (step == 0)
    throw InputError(value->where, fmt::format("'{}': the range {} has a step of 0", key, quote(text)));
  __extension__ using Wide = __int128;
  const Wide count = (step > 0) == (last >= first) || last == first ? (Wide{last} - first) / step + 1 : 0;
  limit_cases(static_cast<double>(count + values.size()), value->where);
  for (Wide i = 0; i < count; ++i)
    values.push_back(scalar_node(std::to_string(static_cast<int64_t>(first + i * step)), value->where));
}

/// What the documents of a file have given so far.
struct Expansion {
  ForeignTests& foreign;
  std::vector<RocmTest> tests;
  std::unordered_set<std::string> seen;
  double total = 0;  ///< With the duplicates.
};

class DocumentExpander {
 public:
  DocumentExpander(const Node& document, Expansion& all)
      : document_(document), all_(all), known_bugs_(items_of(document, "Known bugs")) {
    for (const NodePtr& item : items_of(document, "Dictionary lists to expand")) {
      if (item->is_scalar()) dictionaries_.push_back(item->text);
    }
    if (dictionaries_.empty()) {
      dictionaries_ = {"arguments",  "M_N",          "dimx_dimy_dimz", "alpha_beta",  "alpha_alphai",
                       "beta_betai", "alphai_betai", "incx_incy",      "matrix_size", "precision"};
    }
    for (const NodePtr& item : items_of(document, "Lists to not expand")) kept_whole_.push_back(item->text);
    for (const NodePtr& item : items_of(document, "Arguments")) {
      for (const Node::Entry& entry : item->entries) arguments_.insert(entry.key);
    }
  }

  void expand() {
    RocmTest defaults;
    if (const NodePtr node = document_.find("Defaults")) overlay(defaults, *node);
    for (const NodePtr& item : document_.is_list() ? document_.items : items_of(document_, "Tests")) {
      RocmTest test = defaults;
      overlay(test, *item);
      if (test.count("rocblas_function") != 0) name_logged_call(test);
      if (document_.is_list()) test.emplace("timing", scalar_node("1", item->where));
      merge_dictionaries(std::move(test), item->where, 0);
    }
  }

 private:
  /// A log names a call as rocblas_dswap; the document's own table is asked first.
  void name_logged_call(RocmTest& test) const {
    const NodePtr call = test["rocblas_function"];
    const NodePtr table = document_.find("Functions");
    if (const NodePtr row = table ? table->find(call->text) : nullptr) return overlay(test, *row);
    static const std::regex typed("rocblas_([sdcz])(swap(_batched|_strided_batched)?)(_64)?");
    std::smatch parts;
    const std::string name = call->text.substr(0, 64);
    const bool ours = std::regex_match(name, parts, typed);
    test["function"] = ours ? scalar_node(parts[2], call->where) : call;
    if (ours) test["a_type"] = scalar_node(parts[1], call->where);
  }

  bool may_set_function(const RocmTest& test) const {
    return std::any_of(dictionaries_.begin(), dictionaries_.end(), [&](const std::string& key) {
      const auto found = test.find(key);
      if (found == test.end()) return false;
      const std::vector<NodePtr> maps = flattened(found->second);
      return std::any_of(maps.begin(), maps.end(),
                         [](const NodePtr& map) { return map->find("function") != nullptr; });
    });
  }

  /// Settles the function first, so that a test which is not ours is never expanded. Returns whether
  /// that has dealt with the test.
  bool split_by_function(RocmTest& test, const Location& where, size_t depth) {
    if (test.count("function") == 0) throw InputError(where, "the test has no 'function'");
    const NodePtr function = test["function"];
    if (function->is_list() || function->is_map()) {
      for (const NodePtr& item : function->items) {
        test["function"] = item;
        merge_dictionaries(test, where, depth + 1);
      }
      for (const Node::Entry& entry : function->entries) {
        test["function"] = scalar_node(entry.key, entry.where);
        test["precision"] = entry.value;
        merge_dictionaries(test, where, depth + 1);
      }
      return true;
    }
    if (is_our_rocm_function(read_text("function", *function))) return false;
    ++all_.foreign[function->text];
    return true;
  }

  void merge_dictionaries(RocmTest test, const Location& where, size_t depth) {
    if (depth > 4 * most_nesting || ++steps_ > 3 * most_cases) {
      throw InputError(where,
                       fmt::format("the test's dictionaries expand past the limit of {} cases", most_cases));
    }
    if (!may_set_function(test) && split_by_function(test, where, depth)) return;
    for (const std::string& key : dictionaries_) {
      const auto found = test.find(key);
      if (found == test.end()) continue;
      const std::vector<NodePtr> maps = flattened(found->second);
      test.erase(found);
      for (const NodePtr& map : maps) {
        RocmTest merged = test;
        overlay(merged, *map);
        merge_dictionaries(std::move(merged), where, depth + 1);
      }
      return;
    }
    multiply_lists(test, where);
  }

  void multiply_lists(const RocmTest& lists, const Location& where) {
    std::vector<Axis> axes;
    for (const auto& [key, node] : lists) {
      if (key == "function" || contains(kept_whole_, key)) continue;
      axes.push_back({key});
      for (const NodePtr& value : flattened(node)) append_values(key, value, axes.back().values);
    }
    all_.total += count_of(axes);
    limit_cases(all_.total, where);
    const NodePtr function = scalar_node(lists.at("function")->text, where);  // Stands for the whole test.
    for_each_choice(axes, [&](const std::vector<NodePtr>& choice) {
      RocmTest test{{"function", function}};
      for (size_t i = 0; i < choice.size(); ++i) test.emplace_hint(test.end(), axes[i].key, choice[i]);
      derive_fields(test);
      if (all_.seen.insert(identity_of(test)).second) all_.tests.push_back(std::move(test));
    });
  }

  void derive_fields(RocmTest& test) const {
    const Location& where = test["function"]->where;
    if (test["function"]->text == "swap_strided_batched" && test.count("stride_scale") != 0) {
      for (const auto& [stride, increment] : {std::pair{"stride_x", "incx"}, std::pair{"stride_y", "incy"}}) {
        if (test.count("N") == 0 || test.count(increment) == 0) continue;
        const double value = read_real("N", *test["N"]) * read_real(increment, *test[increment]) *
                             read_real("stride_scale", *test["stride_scale"]);
        test[stride] = scalar_node(fmt::format("{:.0f}", std::trunc(std::abs(value))), where);
      }
    }
    const auto type = test.find("compute_type");
    if (type != test.end() && ends_with(type->second->text, "_r")) {
      for (const char* key : {"alphai", "betai"}) test[key] = scalar_node("0", where);
    }
    if (std::any_of(known_bugs_.begin(), known_bugs_.end(),
                    [&](const NodePtr& bug) { return matches(*bug, test); })) {
      test["category"] = scalar_node("known_bug", where);
    }
  }

  /// A bug that is known only on named GPUs is a fault of their library, so it never matches.
  static bool matches(const Node& bug, const RocmTest& test) {
    return bug.is_map() && std::all_of(bug.entries.begin(), bug.entries.end(), [&](const Node::Entry& entry) {
             if (entry.key == "known_bug_platforms") return entry.value->text.empty();
             if (entry.key == "category") return true;
             const auto found = test.find(entry.key);
             if (found == test.end()) return false;
             if (entry.key == "function")
               return fnmatch(entry.value->text.c_str(), found->second->text.c_str(), 0) == 0;
             return canonical_value(*entry.value) == canonical_value(*found->second);
           });
  }

  std::string identity_of(const RocmTest& test) const {
    std::string identity;
    for (const auto& [key, value] : test) {
      if (arguments_.empty() ? key == "call_count" : arguments_.count(key) == 0) continue;
      identity.append(key).append(1, '\0').append(canonical_value(*value)).append(1, '\0');
    }
    return identity;
  }

  const Node& document_;
  Expansion& all_;
  std::vector<NodePtr> known_bugs_;
  Names dictionaries_, kept_whole_;
  std::set<std::string> arguments_;
  size_t steps_ = 0;
};

}  // namespace

std::string describe(const ForeignTests& foreign) {
  if (foreign.empty()) return {};
  Names functions;
  size_t entries = 0;
  for (const auto& [function, count] : foreign) {
    if (functions.size() < 5) functions.push_back(functions.size() < 4 ? function : "...");
    entries += count;
  }
  return one_line(fmt::format("Left out: {} test entries for {} functions that miniMove does not have ({})",
                              entries, foreign.size(), join(functions, ", ")));
}

bool is_rocm_document(const NodePtr& document) {
  if (!document->is_list()) return document->find("Tests") != nullptr;
  return std::any_of(document->items.begin(), document->items.end(), [](const NodePtr& item) {
    return item->find("rocblas_function") || item->find("a_type");
  });
}

std::vector<RocmTest> expand_rocm(const std::vector<NodePtr>& documents, ForeignTests& foreign) {
  Expansion all{foreign};
  for (const NodePtr& document : documents) {
    if (is_rocm_document(document)) DocumentExpander(*document, all).expand();
  }
  return std::move(all.tests);
}

}  // namespace minimove::driver
