#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "driver/support/errors.hpp"

struct gzFile_s;

namespace minimove::driver {

/// A file, plain or gzipped, read as bytes or line by line. Every fault is an InputError that names it.
class InputFile {
 public:
  static constexpr size_t longest_line = 1 << 20;
  /// A gzip file may unpack to this much, or to `most_expansion` times its size if that is more.
  static constexpr std::int64_t free_unpacked_bytes = 128 << 20;
  static constexpr std::int64_t most_expansion = 100;

  explicit InputFile(const std::string& path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  /// The next line without its end or a byte-order mark, valid until the next call; false at the end.
  bool read_line(std::string_view& line);

  /// Returns how many bytes there were, which is fewer only at the end.
  size_t read(void* to, size_t bytes);

  /// The line read last.
  Location where() const { return Location(path_, line_); }
  long line() const { return line_; }

 private:
  size_t unpack(char* to, size_t bytes);

  std::string path_;
  gzFile_s* file_;
  std::vector<char> buffer_;
  size_t begin_ = 0, end_ = 0;
  std::int64_t unpacked_ = 0;
  long line_ = 0;
};

/// A whole file of at most `limit` bytes.
std::string read_file(const std::string& path, size_t limit);

std::string_view without_byte_order_mark(std::string_view text);

/// The first line of a /proc or /sys file, or nothing if there is none.
std::string system_file(const std::string& path);

}  // namespace minimove::driver
