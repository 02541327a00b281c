#include "common/deck/matrix_search.hpp"

#include <filesystem>

namespace minimove::driver {
namespace {

namespace fs = std::filesystem;

/// A file that cannot be reached for any other cause is left to its reader, which names that cause.
bool is_missing(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type() == fs::file_type::not_found;
}

bool find_file(Case& c, MatrixSpec& matrix, const std::string& directory) {
  if (matrix.kind != MatrixKind::file || !is_missing(c.path(matrix.file))) return true;
  const bool searched = !directory.empty() && fs::path(matrix.file).is_relative();
  if (searched) {
    if (const fs::path path = fs::absolute(directory) / matrix.file; !is_missing(path)) {
      matrix.found_at = path;
      return true;
    }
  }
  const std::string cause =
      fmt::format("the matrix file {} is {}", one_line(matrix.file),
                  searched ? "neither beside the deck nor in the folder of --matrices-dir"
                           : "missing; see --matrices-dir");
  if (matrix.optional) {
    c.skip = cause;
  } else if (searched) {
    throw KeyError("file", cause);
  }
  return !matrix.optional;
}

}  // namespace

bool find_matrix_files(Case& c, const std::string& directory) {
  for (const Key& key : c.own->keys()) {
    const auto* matrix = std::get_if<MatrixSpec*>(&key.slot);
    if (matrix != nullptr && !find_file(c, **matrix, directory)) return false;
  }
  return true;
}

void skip_for_matrix_file(Case& c, const std::string& cause) {
  for (const Key& key : c.own->keys()) {
    const auto* matrix = std::get_if<MatrixSpec*>(&key.slot);
    if (matrix == nullptr) continue;
    const std::string path = c.path((*matrix)->source());
    c.skip = (*matrix)->file + (cause.rfind(path, 0) == 0 ? cause.substr(path.size()) : ": " + cause);
  }
}

}  // namespace minimove::driver
