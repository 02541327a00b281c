#include "driver/deck/collection.hpp"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "driver/deck/sweep.hpp"
#include "driver/support/matrix_names.hpp"

namespace minimove::driver {
namespace {

namespace fs = std::filesystem;

/// Links to folders are not followed, so there is no cycle. A folder that cannot be listed stands for itself,
/// and is then skipped with its cause as any unreadable file is.
void add_folder(const fs::path& folder, std::set<std::string>& files) {
  std::error_code error, ignored;
  Names found;
  for (fs::directory_iterator item(folder, error), end; item != end; item.increment(error)) {
    const std::string path = item->path();
    if (is_hidden(path) || files.size() > most_cases) continue;
    if (fs::is_directory(item->symlink_status(ignored))) {
      add_folder(path, files);
    } else if (has_matrix_ending(path)) {
      found.push_back(path);
    }
  }
  if (error) files.insert(folder);
  // An unpacked SuiteSparse tarball has NAME_b.mtx and the like beside its matrix.
  const auto main = std::find_if(found.begin(), found.end(), is_main_matrix);
  const std::string companion = main != found.end() ? matrix_name(*main) + "_" : "/";
  for (const std::string& path : found) {
    if (matrix_name(path).rfind(companion, 0) != 0 || !ends_with(path, ".mtx")) files.insert(path);
  }
}

/// `start` is taken as it is, whatever characters it has.
Names matches_of(const std::string& start, const std::string& pattern) {
  std::string escaped;
  for (const char letter : start) escaped.append(letter == '/' ? "" : "\\").push_back(letter);
  glob_t found{};
  glob((escaped + pattern).c_str(), GLOB_NOSORT, nullptr, &found);
  Names paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

}  // namespace

std::optional<Names> list_collection(const std::string& name, const std::string& directory) {
  if (name.empty()) return std::nullopt;
  const std::string start = name[0] == '/' || directory.empty() ? "" : (fs::path(directory) / "").string();
  std::error_code ignored;
  const bool folder = fs::is_directory(start + name, ignored);
  if (!folder && (name.find_first_of("*?[") == std::string::npos || fs::exists(start + name, ignored)))
    return std::nullopt;
  std::set<std::string> files;
  for (const std::string& path : folder ? Names{start + name} : matches_of(start, name)) {
    if (!fs::is_directory(path, ignored)) {
      files.insert(path);
    } else if (folder || !is_hidden(path)) {
      add_folder(path, files);
    }
  }
  Names names;
  for (const std::string& path : files)
    names.push_back(path.substr(start.size() + (path.compare(start.size(), 2, "./") == 0 ? 2 : 0)));
  return names;
}

}  // namespace minimove::driver
