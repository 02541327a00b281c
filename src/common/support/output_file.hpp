// Writes the outputs of a command, so that none destroys a file that somebody needs.
#pragma once

#include <functional>
#include <optional>
#include <ostream>
#include <set>
#include <string>

#include "common/support/open_file.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {

/// Writes beside `path` and renames, so that `path` is always either as it was or whole. It keeps its mode,
/// and a symbolic link is followed. A stream is written in place. Throws MachineError.
void write_file(const std::string& path, const std::function<void(std::ostream&)>& write);

/// Whether the path is a device, a pipe or a descriptor such as /dev/fd/3, which cannot be written twice.
bool is_stream(const std::string& path);

/// One spelling for all the names of a file, whether or not it exists.
std::string canonical_path(const std::string& path);

/// How an output names an input, so that the two can be moved together.
std::string path_from(const std::string& output, const std::string& input);

/// A hidden file of ours beside the one that `path` leads to: ".NAME.ENDING".
std::string companion_path(const std::string& path, const std::string& ending);

/// The outputs of one command, which are checked before it does any work.
class Outputs {
 public:
  explicit Outputs(const Names& inputs);
  /// Throws InputError if the path cannot be written, or is an input or another output. It may be empty.
  void claim(const std::string& path);

 private:
  std::set<std::string> taken_;
};

/// Gives the file at `path` the first free name of PATH.1, PATH.2 and so on, and says so on the error stream.
/// Does nothing if there is no such file, or it is empty or a stream. Throws MachineError.
void set_aside(const std::string& path);

/// How every output is written: as write_file, but a different file that was there before this process is set
/// aside.
void write_output(const std::string& path, const std::function<void(std::ostream&)>& write);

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
