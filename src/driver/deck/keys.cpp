#include "driver/deck/keys.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "driver/deck/matrix_keys.hpp"
#include "driver/deck/values.hpp"

namespace minimove::driver {
namespace {

const Names precision_names{"f32_r", "f64_r", "f32_c", "f64_c", "i32", "i64"};
const Names variant_names{"baseline", "tuned", "kokkos-kernels", "vendor", "gpu-32", "gpu-64"};
const Names partition_names{"auto", "user", "max"};

/// A label names a case; a setting is common to all functions; a score bears only on the verdict.
enum class Role { label, parameter, setting, score };

struct Key {
  std::string name;
  Role role;
  std::function<void(Case&, const Node&)> read;
  std::function<Json(const Case&)> write;  ///< Null for a key that is not set.
};

Key count_key(const char* name, Role role, int64_t Case::*field, int64_t least = unset + 1,
              int64_t most = INT64_MAX) {
  return {name, role,
          [=](Case& c, const Node& node) {
            c.*field = read_integer(name, node);
            if (c.*field < least || c.*field > most) {
              throw InputError(node.where, fmt::format("'{}' is {}, but must be {}", name, c.*field,
                                                       c.*field < least ? fmt::format("at least {}", least)
                                                                        : fmt::format("at most {}", most)));
            }
          },
          [=](const Case& c) { return c.*field == unset ? Json() : Json(c.*field); }};
}

double read_amount(const char* name, const Node& node, double most) {
  const std::string_view text = trim(read_text(name, node));
  const bool percent = most <= 100 && ends_with(text, "%");
  const double value =
      percent ? read_real(name, *scalar_node(std::string(text.substr(0, text.size() - 1)), node.where)) / 100
              : read_real(name, node);
  if (value >= 0 && value <= most) return value;
  throw InputError(node.where,
                   fmt::format("'{}' is {}, but must be from 0 to {:g}", name, quote(text), most));
}

Key amount_key(const char* name, Role role, double Case::*field, double most = 1e12) {
  return {name, role, [=](Case& c, const Node& node) { c.*field = read_amount(name, node, most); },
          [=](const Case& c) { return Json(c.*field); }};
}

/// A fraction or a percentage. A bare 5 could be either, and as a fraction it would switch a rule off.
Key allowance_key(const char* name, double Case::*field) {
  const auto read = [=](Case& c, const Node& node) {
    c.*field = read_amount(name, node, 100);
    if (c.*field >= 1 && !ends_with(trim(node.text), "%")) {
      throw InputError(node.where,
                       fmt::format("'{}' is {}; write a percentage such as 5%, or a fraction such as 0.05",
                                   name, quote(node.text)));
    }
  };
  return {name, Role::score, read, [=](const Case& c) {
            return c.*field < 1 ? Json(c.*field) : Json(fmt::format("{:.12g}%", 100 * (c.*field)));
          }};
}

Key flag_key(const char* name, bool Case::*field) {
  return {name, Role::setting, [=](Case& c, const Node& node) { c.*field = read_flag(name, node); },
          [=](const Case& c) { return Json(c.*field); }};
}

Key text_key(const char* name, Role role, std::string Case::*field) {
  return {name, role, [=](Case& c, const Node& node) { c.*field = read_utf8(name, node); },
          [=](const Case& c) { return (c.*field).empty() ? Json() : Json(c.*field); }};
}

template <class Enum>
Key choice_key(const char* name, Role role, Enum Case::*field, const Names& names) {
  return {name, role,
          [=](Case& c, const Node& node) { c.*field = static_cast<Enum>(read_choice(name, node, names)); },
          [=](const Case& c) { return Json(names[static_cast<size_t>(c.*field)]); }};
}

Key scalar_key(const char* name, std::complex<double> Case::*field) {
  const auto read = [=](Case& c, const Node& node) {
    if (node.is_map()) {
      const Node parts = checked_map(fmt::format("'{}'", name), node, {"re", "im"});
      const auto part = [&](const char* key) {
        return parts.find(key) ? read_real(key, *parts.find(key)) : 0;
      };
      c.*field = {part("re"), part("im")};
    } else {
      c.*field = read_real(name, node);
    }
    if (!std::isfinite((c.*field).real()) || !std::isfinite((c.*field).imag())) {
      throw InputError(node.where, fmt::format("'{}' must be finite", name));
    }
  };
  return {name, Role::parameter, read, [=](const Case& c) {
            const std::complex<double> value = c.*field;
            return value.imag() == 0 ? Json(value.real()) : Json{{"re", value.real()}, {"im", value.imag()}};
          }};
}

void read_precision(Case& c, const Node& node) {
  static const Names spellings{"f32_r", "f64_r", "f32_c", "f64_c", "i32",   "i64",
                               "s",     "d",     "c",     "z",     "int32", "int64"};
  c.precision = static_cast<Precision>(read_choice("precision", node, spellings) % precision_names.size());
}

/// A number, or a map from variants to numbers. The variant has been read by now.
void read_floor(Case& c, const Node& node) {
  if (!node.is_map()) {
    c.floor = read_amount("floor", node, 1e12);
    return;
  }
  Names variants;
  for (const std::string& name : variant_names) variants.push_back(folded(name));
  c.floor = 0;
  for (const Node::Entry& entry : checked_map("'floor'", node, variants).entries) {
    const double floor = read_amount("floor", *entry.value, 1e12);
    if (entry.key == folded(name_of(c.variant))) c.floor = floor;
  }
}

const std::vector<Key>& key_table() {
  constexpr Role own = Role::parameter;
  constexpr Role setting = Role::setting;
  constexpr int64_t most_calls = 10'000'000;
  static const std::vector<Key> table{
      text_key("name", Role::label, &Case::name),
      text_key("category", Role::label, &Case::category),
      {"precision", Role::label, read_precision, [](const Case& c) { return Json(name_of(c.precision)); }},
      choice_key("variant", Role::label, &Case::variant, variant_names),
      count_key("n", own, &Case::n),
      count_key("rows", own, &Case::rows),
      count_key("cols", own, &Case::cols),
      count_key("incx", own, &Case::incx),
      count_key("incy", own, &Case::incy),
      count_key("lda", own, &Case::lda),
      count_key("ldb", own, &Case::ldb),
      count_key("ldd", own, &Case::ldd),
      count_key("elem_size", own, &Case::elem_size, 1, INT32_MAX),
      count_key("stride_x", own, &Case::stride_x),
      count_key("stride_y", own, &Case::stride_y),
      count_key("batch_count", own, &Case::batch_count),
      choice_key("host_memory", own, &Case::host_memory, {"pageable", "pinned"}),
      {"matrix", own, [](Case& c, const Node& node) { c.matrix = read_matrix(node); },
       [](const Case& c) { return write_matrix(c.matrix); }},
      choice_key("trans", own, &Case::trans, {"N", "T", "C"}),
      scalar_key("alpha", &Case::alpha),
      scalar_key("beta", &Case::beta),
      choice_key("partition", own, &Case::partition, partition_names),
      count_key("ell_width", own, &Case::ell_width),
      count_key("ell_factor", own, &Case::ell_factor, 0),
      choice_key("pattern", own, &Case::pattern,
                 {"random", "near_identity", "identity", "reverse", "rotate", "block", "bit_reverse"}),
      count_key("base", own, &Case::base, 0, 1),
      text_key("x", own, &Case::x),
      text_key("y", own, &Case::y),
      text_key("p", own, &Case::p),
      text_key("save", own, &Case::save),
      amount_key("tolm", own, &Case::tolm),
      amount_key("memory_share", own, &Case::memory_share, 1),
      amount_key("cache_multiple", own, &Case::cache_multiple),
      choice_key("launch", setting, &Case::launch, {"direct", "graph"}),
      choice_key("cache", setting, &Case::cache, {"warm", "cold"}),
      choice_key("memory", setting, &Case::memory, {"device", "managed"}),
      choice_key("init", setting, &Case::init, {"random", "rand_int", "hpl", "trig_float", "nan"}),
      count_key("seed", setting, &Case::seed),
      count_key("guard", setting, &Case::guard, 0, 1 << 20),
      count_key("repeat", setting, &Case::repeat, 1, most_calls),
      flag_key("verify", &Case::verify),
      flag_key("norm_check", &Case::norm_check),
      flag_key("check_status", &Case::check_status),
      flag_key("timing", &Case::timing),
      count_key("iters", setting, &Case::iters, 1, most_calls),
      count_key("cold_iters", setting, &Case::cold_iters, 0, most_calls),
      count_key("calls_per_sample", setting, &Case::calls_per_sample, 1, most_calls),
      text_key("note", setting, &Case::note),
      text_key("skip", setting, &Case::skip),
      amount_key("weight", Role::score, &Case::weight),
      {"floor", Role::score, read_floor, [](const Case& c) { return Json(c.floor); }},
      allowance_key("max_noise", &Case::max_noise),
      allowance_key("max_spread", &Case::max_spread),
  };
  return table;
}

Names key_names(bool with_parameters) {
  Names names{"function"};
  for (const Key& key : key_table()) {
    if (with_parameters || key.role != Role::parameter) names.push_back(key.name);
  }
  return names;
}

const Json& default_of(const Key& key) {
  static const std::vector<Json> defaults = [] {
    std::vector<Json> values;
    for (const Key& each : key_table()) values.push_back(each.write(Case()));
    return values;
  }();
  return defaults[&key - key_table().data()];
}

/// Adds the keys of one role. Zero means "not set" for an amount.
void write_keys(const Case& c, Role role, bool with_defaults, Json& out) {
  for (const Key& key : key_table()) {
    if (key.role != role || (role == Role::parameter && !contains(c.function->keys, key.name))) continue;
    Json value = key.write(c);
    const bool is_default = value == default_of(key);
    const bool zero_amount =
        is_default && value.is_number_float() && key.name != "alpha" && key.name != "beta";
    if (!value.is_null() && (!is_default || (with_defaults && !zero_amount)))
      out[key.name] = std::move(value);
  }
}

}  // namespace

const std::string& name_of(Precision precision) { return precision_names[static_cast<size_t>(precision)]; }
const std::string& name_of(Contender variant) { return variant_names[static_cast<size_t>(variant)]; }
const std::string& name_of(HybPartition partition) { return partition_names[static_cast<size_t>(partition)]; }

const Names& all_keys() {
  static const Names names = key_names(true);
  return names;
}

const Names& common_keys() {
  static const Names names = key_names(false);
  return names;
}

void read_key(Case& c, const std::string& key, const Node& value) {
  for (const Key& known : key_table()) {
    if (known.name == key) return known.read(c, value);
  }
}

Json params_of(const Case& c) {
  Json params = Json::object();
  write_keys(c, Role::parameter, true, params);
  write_keys(c, Role::setting, false, params);
  return params;
}

Json entry_of(const Case& c) {
  Json entry{{"function", c.function->name}};
  write_keys(c, Role::label, true, entry);
  write_keys(c, Role::parameter, true, entry);
  write_keys(c, Role::setting, false, entry);
  write_keys(c, Role::score, false, entry);
  return entry;
}

std::string describe(const Case& c) {
  Json shown = Json::object();
  write_keys(c, Role::parameter, false, shown);
  write_keys(c, Role::setting, false, shown);
  for (const char* quiet : {"skip", "guard", "init", "tolm", "check_status", "timing", "iters", "cold_iters"})
    shown.erase(quiet);
  Names words;
  for (const auto& [key, value] : shown.items()) {
    if (key == "matrix") {
      words.push_back(describe(c.matrix));
    } else if (key == "host_memory" || key == "pattern" || key == "launch" || key == "memory" ||
               key == "note") {
      words.push_back(value.get<std::string>());
    } else if (value.is_object()) {
      words.push_back(
          fmt::format("{}={:g}{:+g}i", key, value["re"].get<double>(), value["im"].get<double>()));
    } else {
      words.push_back(key + "=" + (value.is_string() ? value.get<std::string>() : dump(value)));
    }
  }
  return one_line(join(words, " "));
}

bool same_problem(const Case& a, const Case& b) {
  return a.function == b.function && a.name == b.name && a.precision == b.precision &&
         params_of(a) == params_of(b);
}

}  // namespace minimove::driver
