#include "common/deck/collection.hpp"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "common/deck/sweep.hpp"
#include "common/support/matrix_names.hpp"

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
Names shell_matches(const std::string& start, const std::string& pattern) {
  std::string escaped;
  for (const char letter : start) escaped.append(letter == '/' ? "" : "\\").push_back(letter);
  glob_t found{};
  glob((escaped + pattern).c_str(), GLOB_NOSORT, nullptr, &found);
  Names paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

/// A part `**` stands for any depth of folders, none of them hidden or a link. `seen` keeps several such
/// parts from multiplying the work.
void add_matches(const std::string& start, const std::string& pattern, std::set<std::string>& matches,
                 std::set<std::pair<std::string, size_t>>& seen) {
  if (!seen.emplace(start, pattern.size()).second) return;
  const size_t any_depth = ("/" + pattern).find("/**/");
  if (any_depth == std::string::npos) {
    for (std::string& path : shell_matches(start, pattern)) matches.insert(std::move(path));
  } else if (any_depth > 0) {
    for (const std::string& folder : shell_matches(start, pattern.substr(0, any_depth)))
      add_matches(fs::path(folder) / "", pattern.substr(any_depth), matches, seen);
  } else {
    if (pattern.size() == 3) return void(matches.insert(start.empty() ? "./" : start));
    add_matches(start, pattern.substr(3), matches, seen);
    std::error_code ignored;
    for (const std::string& path : shell_matches(start, "*")) {
      if (fs::is_directory(fs::symlink_status(path, ignored)))
        add_matches(path + "/", pattern, matches, seen);
    }
  }
}

std::set<std::string> matches_of(const std::string& start, const std::string& pattern) {
  std::set<std::string> matches;
  std::set<std::pair<std::string, size_t>> seen;
  add_matches(start, pattern, matches, seen);
  return matches;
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
  for (const std::string& path : folder ? std::set<std::string>{start + name} : matches_of(start, name)) {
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
