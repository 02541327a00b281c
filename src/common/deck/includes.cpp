// Includes are spliced as text before parsing, because ROCm's decks use anchors from the files they include.
#include <filesystem>

#include "common/deck/values.hpp"
#include "common/support/input_file.hpp"
#include "common/support/output_file.hpp"

namespace minimove::driver {
namespace {

namespace fs = std::filesystem;

/// The file that an `include:` line names, or nothing for any other line.
std::string included_name(std::string_view line) {
  if (line.substr(0, 7) != "include") return {};
  line = trim(line.substr(7));
  if (line.empty() || line[0] != ':') return {};
  line = trim(line.substr(0, line.find(" #")).substr(1));
  const bool quoted = line.size() >= 2 && (line[0] == '"' || line[0] == '\'') && line.back() == line[0];
  return std::string(quoted ? line.substr(1, line.size() - 2) : line);
}

class Splicer {
 public:
  explicit Splicer(const Names& directories) : directories_(directories) {}
  Source source;

  void splice(const std::string& path) {
    if (!contains(source.files, path)) source.files.push_back(path);
    chain_.push_back(canonical_path(path));
    std::string text = read_file(path, most_deck_bytes);
    // YAML counts a carriage return alone as the end of a line, but its parser does not.
    for (size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
      if (text[at + 1] != '\n') text[at] = '\n';
    }
    Location where(path);
    if ((bytes_ += text.size()) > most_deck_bytes) {
      throw InputError(
          where, "with its includes the deck is larger than the limit of " + bytes_text(most_deck_bytes));
    }
    for (std::string_view rest = without_byte_order_mark(text); !rest.empty();) {
      const std::string_view line = rest.substr(0, std::min(rest.size() - 1, rest.find('\n')) + 1);
      rest.remove_prefix(line.size());
      ++where.line;
      if (const std::string name = included_name(line); !name.empty()) {
        refuse_nul("include", name, where);
        splice(resolve(name, path, where));
        if (!source.text.empty() && source.text.back() != '\n') source.text += '\n';
      } else {
        source.text += line;
        source.lines.push_back(where);
      }
    }
    chain_.pop_back();
  }

 private:
  std::string resolve(const std::string& name, const std::string& includer, const Location& where) {
    std::vector<fs::path> tried{fs::path(directory_of(includer)) / name};
    for (const fs::path directory : directories_) tried.push_back(directory / name);
    // A deck copied out of its source tree still names its include by a path within that tree.
    for (const fs::path directory : directories_) tried.push_back(directory / fs::path(name).filename());
    for (const fs::path& path : tried) {
      std::error_code ignored;
      if (!fs::is_regular_file(path, ignored)) continue;
      if (contains(chain_, canonical_path(path)))
        throw InputError(where, "a cycle: " + quote(name) + " includes itself");
      if (chain_.size() > most_include_depth || ++includes_ > most_includes) {
        throw InputError(where, fmt::format("includes are past the limit of {} deep or {} in all",
                                            most_include_depth, most_includes));
      }
      return path;
    }
    throw InputError(where, "the include " + quote(name) + " was not found; add its directory with -I");
  }

  static constexpr size_t most_includes = 1000;
  const Names& directories_;
  Names chain_;
  size_t bytes_ = 0, includes_ = 0;
};

}  // namespace

std::string directory_of(const std::string& deck) {
  return is_pipe(deck) ? fs::path() : fs::path(deck).parent_path();
}

Source read_with_includes(const std::string& path, const Names& include_directories) {
  Splicer splicer(include_directories);
  splicer.splice(path);
  if (splicer.source.lines.empty()) splicer.source.lines.emplace_back(path);
  return std::move(splicer.source);
}

}  // namespace minimove::driver
