#include "common/model/matrix.hpp"

#include <algorithm>
#include <filesystem>

namespace minimove::driver {

const Names matrix_kind_names{"file",       "stencil5",    "stencil7",      "stencil9", "stencil27",
                              "uniform",    "rmat",        "band",          "random",   "laplace_2d",
                              "laplace_3d", "tridiagonal", "pentadiagonal", "zero",     "mesh"};

const Names order_names{"none", "rcm", "random"};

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
                                                                 {"uu", &MatrixSpec::uu},
                                                                 {"entries", &MatrixSpec::entries},
                                                                 {"unknowns", &MatrixSpec::unknowns},
                                                                 {"dimensions", &MatrixSpec::dimensions}};

Names counts_of(MatrixKind kind) {
  switch (kind) {
    case MatrixKind::file: return {"entries"};
    case MatrixKind::mesh: return {"rows", "entries", "unknowns", "dimensions"};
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

bool operator==(const MatrixSpec& a, const MatrixSpec& b) {
  return a.kind == b.kind && a.file == b.file && a.order == b.order &&
         std::all_of(matrix_fields.begin(), matrix_fields.end(),
                     [&](const auto& field) { return a.*field.second == b.*field.second; });
}

std::string describe(const MatrixSpec& spec) {
  const bool is_file = spec.kind == MatrixKind::file;
  // Where counts may be left out, their places do not tell them apart.
  const bool named = is_file || spec.kind == MatrixKind::mesh;
  const MatrixSpec usual;
  Names words;
  for (const std::string& key : counts_of(spec.kind)) {
    const auto field = matrix_fields.at(key);
    if (spec.*field != (named ? usual.*field : unset))
      words.push_back((named ? key + "=" : "") + std::to_string(spec.*field));
  }
  if (spec.order != usual_order(spec.kind)) words.push_back("order=" + name_of(spec.order));
  return (is_file ? std::filesystem::path(spec.file).filename().string() : name_of(spec.kind)) +
         (words.empty() ? "" : "(" + join(words, ",") + ")");
}

}  // namespace minimove::driver
