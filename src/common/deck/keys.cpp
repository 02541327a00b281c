#include "common/deck/keys.hpp"

#include <cmath>

#include "common/deck/matrix_keys.hpp"
#include "common/deck/values.hpp"

namespace minimove::driver {
namespace {

double read_amount(const std::string& name, const Node& node, double most) {
  const std::string_view text = trim(read_text(name, node));
  const bool percent = most <= 100 && ends_with(text, "%");
  const double value =
      percent ? read_real(name, *scalar_node(std::string(text.substr(0, text.size() - 1)), node.where)) / 100
              : read_real(name, node);
  if (value >= 0 && value <= most) return value;
  throw InputError(node.where,
                   fmt::format("'{}' is {}, but must be from 0 to {:g}", name, quote(text), most));
}

struct SlotReader {
  void operator()(slot::Count count) const {
    const int64_t value = *count.value = read_integer(name, node);
    if (value >= count.least && value <= count.most) return;
    throw InputError(node.where, fmt::format("'{}' is {}, but must be {}", name, value,
                                             value < count.least ? fmt::format("at least {}", count.least)
                                                                 : fmt::format("at most {}", count.most)));
  }

  void operator()(slot::Amount amount) const { *amount.value = read_amount(name, node, amount.most); }

  void operator()(slot::Factor factor) const { *factor.value = read_amount(name, node, 0x1p63); }

  void operator()(slot::Allowance share) const { *share.value = read_allowance(name, node); }
  void operator()(slot::Limit limit) const { *limit.value = read_allowance(name, node); }

  /// The variant has been read by now.
  void operator()(slot::ByVariant amount) const {
    if (!node.is_map()) return (*this)(slot::Amount{amount.value});
    Names variants;
    for (const std::string& each : variant_names) variants.push_back(folded(each));
    *amount.value = 0;
    for (const Node::Entry& entry : checked_map(quote(name), node, variants).entries) {
      double value = 0;
      SlotReader{name, *entry.value, variant}(slot::Amount{&value});
      if (entry.key == folded(name_of(variant))) *amount.value = value;
    }
  }

  void operator()(slot::File file) const { *file.value = read_path(name, node); }
  void operator()(slot::Choice choice) const {
    choice.set(choice.value, read_choice(name, node, *choice.names));
  }

  void operator()(Precision* precision) const {
    static const Names spellings{"f32_r", "f64_r", "f32_c", "f64_c", "i32",   "i64",
                                 "s",     "d",     "c",     "z",     "int32", "int64"};
    *precision = static_cast<Precision>(read_choice(name, node, spellings) % precision_names.size());
  }

  void operator()(bool* flag) const { *flag = read_flag(name, node); }
  void operator()(std::string* text) const { *text = read_utf8(name, node); }

  void operator()(std::complex<double>* scalar) const {
    if (node.is_map()) {
      const Node parts = checked_map(quote(name), node, {"re", "im"});
      const auto part = [&](const char* key) {
        return parts.find(key) ? read_real(key, *parts.find(key)) : 0;
      };
      *scalar = {part("re"), part("im")};
    } else {
      *scalar = read_real(name, node);
    }
    if (!std::isfinite(scalar->real()) || !std::isfinite(scalar->imag()))
      throw InputError(node.where, fmt::format("'{}' must be finite", name));
  }

  void operator()(MatrixSpec* matrix) const { *matrix = read_matrix(node); }

  const std::string& name;
  const Node& node;
  Contender variant;
};

}  // namespace

double read_allowance(const std::string& key, const Node& node) {
  const double share = read_amount(key, node, 100);
  // A bare 5 could be a fraction or a percentage, and as a fraction it would switch a rule off.
  if (share < 1 || ends_with(trim(node.text), "%")) return share;
  throw InputError(node.where,
                   fmt::format("'{}' is {}; write a percentage such as 5%, or a fraction such as 0.05", key,
                               quote(node.text)));
}

Names key_names(const std::vector<const Function*>& functions) {
  Names names{"function"};
  const auto add = [&](Case c, Role role) {
    for (const Key& key : keys_of(c, role)) {
      if (!contains(names, key.name)) names.emplace_back(key.name);
    }
  };
  for (const Role role : {Role::label, Role::setting, Role::score}) add(Case(), role);
  for (const Function* function : functions) add(default_case(*function), Role::parameter);
  return names;
}

bool takes_count(const Function& function, const std::string& key) {
  Case c = default_case(function);
  for (const Role role : all_roles) {
    for (const Key& known : keys_of(c, role)) {
      if (known.name == key) return std::holds_alternative<slot::Count>(known.slot);
    }
  }
  return false;
}

void read_key(Case& c, const std::string& key, const Node& value) {
  for (const Role role : all_roles) {
    for (const Key& known : keys_of(c, role)) {
      if (known.name == key) return std::visit(SlotReader{key, value, c.variant}, known.slot);
    }
  }
}

}  // namespace minimove::driver
