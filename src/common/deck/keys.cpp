#include "common/deck/keys.hpp"

#include <cmath>

#include "common/deck/values.hpp"

namespace minimove::driver {
namespace {

double read_amount(const std::string& name, const Node& node, double most) {
  const double value = most <= 100 ? read_share(name, node) : read_real(name, node);
  if (value >= 0 && value <= most) return value;
  throw InputError(node.where,
                   fmt::format("'{}' is {}, but must be from 0 to {:g}", name, quote(trim(node.text)), most));
}

struct SlotReader {
  void operator()(slot::Count count) const { *count.value = read_count(name, node, count.least, count.most); }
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
      const double value = read_amount(name, *entry.value, slot::Amount().most);
      if (entry.key == folded(name_of(variant))) *amount.value = value;
    }
  }

  void operator()(slot::File file) const { *file.value = read_path(name, node); }
  void operator()(slot::Choice choice) const {
    choice.set(choice.value, read_choice(name, node, *choice.names));
  }

  void operator()(Precision* precision) const { *precision = read_precision(node); }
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

MatrixKind kind_of(const Node& matrix) {
  const NodePtr kind = matrix.find("kind");
  if (!kind && !matrix.find("file")) throw InputError(matrix.where, "'matrix' needs a 'kind' or a 'file'");
  return kind ? static_cast<MatrixKind>(read_choice("matrix kind", *kind, matrix_kind_names))
              : MatrixKind::file;
}

Names matrix_keys(MatrixKind kind) {
  Names keys = counts_of(kind);
  keys.emplace_back("kind");
  if (kind == MatrixKind::file) keys.insert(keys.end(), {"file", "optional"});
  if (kind == MatrixKind::mesh || kind == MatrixKind::file) keys.emplace_back("order");
  return keys;
}

std::optional<Key> find_key(Case& c, const std::string& name) {
  for (const Role role : all_roles) {
    for (const Key& key : keys_of(c, role)) {
      if (key.name == name) return key;
    }
  }
  return std::nullopt;
}

}  // namespace

Precision read_precision(const Node& node) {
  static const Names spellings{"f32_r", "f64_r", "f32_c", "f64_c", "i32",   "i64",
                               "s",     "d",     "c",     "z",     "int32", "int64"};
  return static_cast<Precision>(read_choice("precision", node, spellings) % precision_names.size());
}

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
  for (const Function* function : functions) {
    Case c = default_case(*function);
    for (const Role role : all_roles) {
      for (const Key& key : keys_of(c, role)) {
        if (!contains(names, key.name)) names.emplace_back(key.name);
      }
    }
  }
  return names;
}

bool takes_count(const Function& function, const std::string& key) {
  Case c = default_case(function);
  return std::holds_alternative<slot::Count>(find_key(c, key).value().slot);
}

void read_key(Case& c, const std::string& key, const Node& value) {
  std::visit(SlotReader{key, value, c.variant}, find_key(c, key).value().slot);
}

const Names& all_matrix_keys() {
  static const Names keys = [] {
    Names names{"kind", "file", "optional", "order"};
    for (const auto& field : matrix_fields) names.push_back(field.first);
    return names;
  }();
  return keys;
}

bool matrix_takes(const Node& matrix, const std::string& key) {
  return contains(matrix_keys(kind_of(matrix)), key);
}

MatrixSpec read_matrix(const Node& node) {
  MatrixSpec spec{kind_of(checked_map("'matrix'", node, all_matrix_keys()))};
  for (const Node::Entry& entry :
       checked_map("a " + name_of(spec.kind) + " matrix", node, matrix_keys(spec.kind)).entries) {
    if (entry.key == "file") {
      spec.file = read_path("file", *entry.value);
    } else if (entry.key == "optional") {
      spec.optional = read_flag("optional", *entry.value);
    } else if (entry.key == "order") {
      spec.order = static_cast<MatrixOrder>(read_choice("order", *entry.value, order_names));
    } else if (entry.key != "kind") {
      spec.*matrix_fields.at(entry.key) = read_integer(entry.key, *entry.value);
    }
  }
  return spec;
}

}  // namespace minimove::driver
