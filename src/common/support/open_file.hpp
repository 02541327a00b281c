// A file descriptor for writing. Every failure is a std::system_error.
#pragma once

#include <string>
#include <string_view>

namespace minimove::driver {

/// Returns what a system call returned, unless that is negative.
int checked(int result);

class OpenFile {
 public:
  explicit OpenFile(int descriptor) : descriptor_(checked(descriptor)) {}
  ~OpenFile();
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  /// A new file in place of any at `path`, with the mode and, if that is allowed, the owner of `model`.
  static OpenFile create(const std::string& path, const std::string& model);

  /// A device, a pipe or a descriptor's file, to add to. Waits for a pipe's reader until a signal asks to
  /// stop.
  static OpenFile stream(const std::string& path);

  int get() const { return descriptor_; }

  /// Waits for a full pipe until a signal asks to stop.
  void write(std::string_view bytes) const;

  /// A network file system may report a failed write only here.
  void close();

 private:
  int descriptor_;
};

}  // namespace minimove::driver
