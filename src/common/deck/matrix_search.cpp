#include "common/deck/matrix_search.hpp"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "common/deck/keys.hpp"
#include "common/deck/values.hpp"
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

/// The files in sorted order, named from `directory` as `name` is. Nothing if `name` is neither a folder nor
/// a pattern; a file whose own name looks like a pattern is just that file.
std::optional<Names> list_collection(const std::string& name, const std::string& directory) {
  if (name.empty()) return std::nullopt;
  const std::string start = name[0] == '/' || directory.empty() ? "" : (fs::path(directory) / "").string();
  std::error_code ignored;
  const bool folder = fs::is_directory(start + name, ignored);
  if (!folder && (name.find_first_of("*?[") == std::string::npos || fs::exists(start + name, ignored)))
    return std::nullopt;
  std::set<std::string> matches, files;
  std::set<std::pair<std::string, size_t>> seen;
  if (!folder) add_matches(start, name, matches, seen);
  for (const std::string& path : folder ? std::set{start + name} : matches) {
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

/// Looks in the folder of --matrices-dir, and beside the deck if that gives no file.
std::optional<Names> files_named(const std::string& name, const DeckEntry& entry) {
  std::optional<Names> files = list_collection(name, entry.directory);
  if (entry.matrices_directory.empty()) return files;
  std::error_code ignored;
  if (!files && std::filesystem::exists(std::filesystem::path(entry.directory) / name, ignored)) return files;
  if (std::filesystem::path(name).is_relative() &&
      !std::filesystem::is_directory(entry.matrices_directory, ignored))
    throw InputError(Location("--matrices-dir"), one_line(entry.matrices_directory) + " is not a folder");
  std::optional<Names> others = list_collection(name, entry.matrices_directory);
  return others && (!others->empty() || !files) ? others : files;
}

/// A file that cannot be reached for any other cause is left to its reader, which names that cause.
bool is_missing(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type() == fs::file_type::not_found;
}

/// Null if its function takes none.
MatrixSpec* matrix_in(Case& c) {
  for (const Key& key : c.own->keys()) {
    if (const auto* matrix = std::get_if<MatrixSpec*>(&key.slot)) return *matrix;
  }
  return nullptr;
}

}  // namespace

Collected expand_collections(Axis& matrices, const DeckEntry& entry) {
  Collected collected;
  for (const NodePtr& matrix : std::exchange(matrices.values, {})) {
    const NodePtr file = matrix->find("file");
    const std::optional<Names> files = file ? files_named(read_path("file", *file), entry) : std::nullopt;
    if (files && files->empty()) {
      collected[matrix] = quote(file->text) + " stands for no matrix file; see --matrices-dir";
      if (!read_matrix(*matrix).optional) throw InputError(file->where, collected[matrix]);
    }
    if (!files || files->empty()) {
      matrices.values.push_back(matrix);
      continue;
    }
    limit_cases(static_cast<double>(matrices.values.size() + files->size()), file->where);
    for (std::string name : *files) {
      const bool utf8 = is_utf8(name);
      for (char& byte : name) byte = utf8 || (byte & 0x80) == 0 ? byte : '?';
      Node one = *matrix;
      one.set("file", scalar_node(name, file->where));
      matrices.values.push_back(std::make_shared<Node>(std::move(one)));
      collected[matrices.values.back()] = utf8 ? "" : name + ": its name is not UTF-8; rename it";
    }
  }
  return collected;
}

void find_and_check_files(Case& c, const std::string& directory) {
  MatrixSpec* matrix = matrix_in(c);
  if (matrix == nullptr || matrix->kind != MatrixKind::file || !is_missing(c.path(matrix->file)))
    return c.own->check_files(c);
  const bool searched = !directory.empty() && fs::path(matrix->file).is_relative();
  const std::string cause =
      fmt::format("the matrix file {} is {}", one_line(matrix->file),
                  searched ? "neither beside the deck nor in the folder of --matrices-dir"
                           : "missing; see --matrices-dir");
  if (searched && !is_missing(fs::path(directory) / matrix->file)) {
    matrix->found_at = fs::absolute(directory) / matrix->file;
  } else if (matrix->optional) {
    c.skip = cause;
  } else if (searched) {
    throw KeyError("file", cause);
  }
  if (c.skip.empty()) c.own->check_files(c);
}

void skip_for_matrix_file(Case& c, const std::string& cause) {
  const MatrixSpec& matrix = *matrix_in(c);
  const std::string path = c.path(matrix.source());
  c.skip = matrix.file + (cause.rfind(path, 0) == 0 ? cause.substr(path.size()) : ": " + cause);
}

}  // namespace minimove::driver
