// What keeps an output from destroying a file that somebody needs.
#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>

#include "common/support/open_file.hpp"

namespace minimove::driver {

struct OutputKind {
  const char* name;                         ///< As in "it is not a result file".
  bool (*matches)(std::string_view start);  ///< Whether a file that begins so is one.
};

/// As require_writable. Also throws InputError if the path holds something other than an earlier output of
/// the kind. Its name does not count: a .json file may be a deck, and a .csv file a host list.
void require_replaceable(const std::string& path, const OutputKind& kind);

/// Gives the file at `path` the first free name of PATH.1, PATH.2 and so on, and returns that. Returns
/// nothing if there is no such file, or it is empty or a stream. Throws MachineError.
std::optional<std::string> set_aside(const std::string& path);

/// As write_file, for an output that cannot be told from an input. A file that was there before this process,
/// and held something else, is set aside, with a note on the error stream.
void write_file_keeping_other(const std::string& path, const std::function<void(std::ostream&)>& write);

/// Keeps other processes from taking the same output, for as long as this one lives. The file system must
/// have locks.
class OutputLock {
 public:
  /// Throws InputError if another process holds it.
  explicit OutputLock(const std::string& path);
  ~OutputLock();
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;

 private:
  std::string path_;
  std::optional<OpenFile> file_;
};

}  // namespace minimove::driver
