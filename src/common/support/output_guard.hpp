// What keeps an output from destroying a file that somebody needs.
#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <set>
#include <string>

#include "common/support/open_file.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {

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
