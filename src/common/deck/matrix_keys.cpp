#include "common/deck/matrix_keys.hpp"

#include "common/deck/values.hpp"

namespace minimove::driver {
namespace {

MatrixKind kind_of(const Node& matrix) {
  const NodePtr kind = matrix.find("kind");
  if (!kind && !matrix.find("file")) throw InputError(matrix.where, "'matrix' needs a 'kind' or a 'file'");
  return kind ? static_cast<MatrixKind>(read_choice("matrix kind", *kind, matrix_kind_names))
              : MatrixKind::file;
}

Names keys_of(MatrixKind kind) {
  Names keys = counts_of(kind);
  keys.emplace_back("kind");
  if (kind == MatrixKind::file) keys.insert(keys.end(), {"file", "optional"});
  if (kind == MatrixKind::mesh) keys.emplace_back("order");
  return keys;
}

}  // namespace

const Names& all_matrix_keys() {
  static const Names keys = [] {
    Names names{"kind", "file", "optional", "order"};
    for (const auto& field : matrix_fields) names.push_back(field.first);
    return names;
  }();
  return keys;
}

bool matrix_takes(const Node& matrix, const std::string& key) {
  return contains(keys_of(kind_of(matrix)), key);
}

MatrixSpec read_matrix(const Node& node) {
  MatrixSpec spec;
  spec.kind = kind_of(checked_map("'matrix'", node, all_matrix_keys()));
  for (const Node::Entry& entry :
       checked_map("a " + name_of(spec.kind) + " matrix", node, keys_of(spec.kind)).entries) {
    if (entry.key == "file") {
      spec.file = read_path("file", *entry.value);
    } else if (entry.key == "optional") {
      spec.optional = read_flag("optional", *entry.value);
    } else if (entry.key == "order") {
      spec.order = static_cast<MeshOrder>(read_choice("order", *entry.value, mesh_order_names));
    } else if (entry.key != "kind") {
      spec.*matrix_fields.at(entry.key) = read_integer(entry.key, *entry.value);
    }
  }
  return spec;
}

}  // namespace minimove::driver
