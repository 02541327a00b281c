#include "driver/deck/matrix_keys.hpp"

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "driver/deck/values.hpp"

namespace minimove::driver {
namespace {

const Names kind_names{"file",       "stencil5",    "stencil7",      "stencil9", "stencil27",
                       "uniform",    "rmat",        "band",          "random",   "laplace_2d",
                       "laplace_3d", "tridiagonal", "pentadiagonal", "zero"};

const std::map<std::string, int64_t MatrixSpec::*> matrix_fields{{"grid", &MatrixSpec::grid},
                                                                 {"rows", &MatrixSpec::rows},
                                                                 {"cols", &MatrixSpec::cols},
                                                                 {"scale", &MatrixSpec::scale},
                                                                 {"per_row", &MatrixSpec::per_row},
                                                                 {"dense_rows", &MatrixSpec::dense_rows},
                                                                 {"width", &MatrixSpec::width},
                                                                 {"dimx", &MatrixSpec::dimx},
                                                                 {"dimy", &MatrixSpec::dimy},
                                                                 {"dimz", &MatrixSpec::dimz},
                                                                 {"ll", &MatrixSpec::ll},
                                                                 {"l", &MatrixSpec::l},
                                                                 {"u", &MatrixSpec::u},
                                                                 {"uu", &MatrixSpec::uu}};

Names counts_of(MatrixKind kind) {
  switch (kind) {
    case MatrixKind::file: return {};
    case MatrixKind::uniform: return {"rows", "cols", "per_row"};
    case MatrixKind::rmat: return {"scale", "per_row"};
    case MatrixKind::band: return {"rows", "width", "dense_rows"};
    case MatrixKind::random:
    case MatrixKind::zero: return {"rows", "cols"};
    case MatrixKind::laplace_2d: return {"dimx", "dimy"};
    case MatrixKind::laplace_3d: return {"dimx", "dimy", "dimz"};
    case MatrixKind::tridiagonal: return {"rows", "cols", "l", "u"};
    case MatrixKind::pentadiagonal: return {"rows", "cols", "ll", "l", "u", "uu"};
    default: return {"grid"};
  }
}

MatrixKind kind_of(const Node& matrix) {
  const NodePtr kind = matrix.find("kind");
  if (!kind && !matrix.find("file")) throw InputError(matrix.where, "'matrix' needs a 'kind' or a 'file'");
  return kind ? static_cast<MatrixKind>(read_choice("matrix kind", *kind, kind_names)) : MatrixKind::file;
}

Names keys_of(MatrixKind kind) {
  Names keys = counts_of(kind);
  keys.emplace_back("kind");
  if (kind == MatrixKind::file) keys.emplace_back("file");
  return keys;
}

}  // namespace

const std::string& name_of(MatrixKind kind) { return kind_names[static_cast<size_t>(kind)]; }

const Names& all_matrix_keys() {
  static const Names keys = [] {
    Names names{"kind", "file"};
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
      spec.file = read_utf8("file", *entry.value);
    } else if (entry.key != "kind") {
      spec.*matrix_fields.at(entry.key) = read_integer(entry.key, *entry.value);
    }
  }
  return spec;
}

Json write_matrix(const MatrixSpec& spec) {
  if (spec.kind == MatrixKind::file) return spec.file.empty() ? Json() : Json{{"file", spec.file}};
  Json matrix{{"kind", name_of(spec.kind)}};
  for (const std::string& key : counts_of(spec.kind)) {
    if (const int64_t value = spec.*matrix_fields.at(key); value != unset) matrix[key] = value;
  }
  return matrix;
}

std::string describe(const MatrixSpec& spec) {
  if (spec.kind == MatrixKind::file) return std::filesystem::path(spec.file).filename();
  Names counts;
  for (const std::string& key : counts_of(spec.kind)) {
    if (const int64_t value = spec.*matrix_fields.at(key); value != unset)
      counts.push_back(std::to_string(value));
  }
  return name_of(spec.kind) + (counts.empty() ? "" : "(" + join(counts, ",") + ")");
}

}  // namespace minimove::driver
