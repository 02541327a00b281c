#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/support/errors.hpp"
#include "common/support/text.hpp"
#include "common/support/unpacker.hpp"

namespace minimove::driver {

/// A file, plain or compressed, read as bytes or line by line. "-" is the standard input. Every fault is an
/// InputError that names the file.
class InputFile {
 public:
  static constexpr size_t longest_line = 1 << 20;

  /// Of an archive that is opened, it reads NAME/NAME.mtx, or else the matrix that has the archive's
  /// name, or else the only one.
  explicit InputFile(const std::string& path, Unpacker::Archives archives = Unpacker::Archives::shut);

  /// The next line without its end or a byte-order mark, valid until the next call; false at the end.
  bool read_line(std::string_view& line);

  /// Returns how many bytes there were, which is fewer only at the end.
  size_t read(void* to, size_t bytes);

  /// Whether the file begins so. It takes nothing, and must come before any reading.
  bool starts_with(std::string_view start);

  /// The line read last.
  Location where() const {
    return Location(member_.empty() ? path_ : path_ + "(" + one_line(member_) + ")", line_);
  }
  long line() const { return line_; }

  /// The name of what is being read: the archive's member, or the file itself.
  const std::string& name() const { return member_.empty() ? path_ : member_; }

 private:
  void find_matrix();
  size_t unpack(char* to, size_t bytes);

  std::string path_, member_;
  Unpacker unpacker_;
  bool ended_ = false;
  std::vector<char> buffer_;
  size_t begin_ = 0, end_ = 0;
  long line_ = 0;
};

/// A whole file of at most `limit` bytes.
std::string read_file(const std::string& path, size_t limit);

std::string_view without_byte_order_mark(std::string_view text);

/// The first line of a /proc or /sys file, or nothing if there is none.
std::string system_file(const std::string& path);

}  // namespace minimove::driver
