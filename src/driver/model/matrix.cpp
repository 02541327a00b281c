#include "driver/model/matrix.hpp"

#include <algorithm>
#include <filesystem>

namespace minimove::driver {

const Names matrix_kind_names{"file",       "stencil5",    "stencil7",      "stencil9", "stencil27",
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

bool operator==(const MatrixSpec& a, const MatrixSpec& b) {
  return a.kind == b.kind && a.file == b.file &&
         std::all_of(matrix_fields.begin(), matrix_fields.end(),
                     [&](const auto& field) { return a.*field.second == b.*field.second; });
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
