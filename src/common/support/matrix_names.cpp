#include "common/support/matrix_names.hpp"

#include <filesystem>

#include "common/support/text.hpp"

namespace minimove::driver {
namespace {

std::filesystem::path without_compression(const std::filesystem::path& path) {
  static const Names endings{".gz", ".bz2", ".xz", ".zst"};
  return contains(endings, lower(path.extension().string())) ? path.stem() : path.filename();
}

}  // namespace

std::string ending_of(const std::string& path) {
  return lower(without_compression(path).extension().string());
}

bool has_matrix_ending(const std::string& path) {
  static const Names endings{".mtx", ".mm",  ".csr",  ".rocsparseio", ".smtx", ".bsmtx", ".npz",
                             ".tar", ".tgz", ".tbz2", ".txz",         ".tzst", ".zip"};
  return contains(endings, ending_of(path));
}

std::string matrix_name(const std::string& path) {
  const std::filesystem::path name = without_compression(path);
  return has_matrix_ending(path) ? name.stem() : name;
}

bool is_main_matrix(const std::string& path) {
  return has_matrix_ending(path) && std::filesystem::path(path).parent_path().filename() == matrix_name(path);
}

bool is_hidden(const std::string& path) {
  return std::filesystem::path(path).filename().string().rfind('.', 0) == 0;
}

}  // namespace minimove::driver
