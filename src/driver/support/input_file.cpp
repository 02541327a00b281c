#include "driver/support/input_file.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "driver/support/text.hpp"

namespace minimove::driver {

InputFile::InputFile(const std::string& path) : path_(path), file_(gzopen(path.c_str(), "rb")) {
  if (file_ == nullptr) throw InputError(where(), fmt::format("cannot be opened: {}", std::strerror(errno)));
}

InputFile::~InputFile() { gzclose(file_); }

size_t InputFile::unpack(char* to, size_t bytes) {
  const size_t got = gzfread(to, 1, bytes, file_);
  int code = Z_OK;
  gzerror(file_, &code);
  if (code == Z_ERRNO)
    throw InputError(Location(path_), fmt::format("cannot be read: {}", std::strerror(errno)));
  if (code != Z_OK) throw InputError(where(), "the gzip data is damaged or cut short");
  unpacked_ += static_cast<std::int64_t>(got);
  if (unpacked_ > free_unpacked_bytes && gzdirect(file_) == 0 &&
      unpacked_ > most_expansion * gzoffset(file_)) {
    throw InputError(
        where(),
        fmt::format(
            "unpacks to more than the limit of {} and {} times its size; if it is sound, unpack it first",
            bytes_text(free_unpacked_bytes), most_expansion));
  }
  return got;
}

bool InputFile::read_line(std::string_view& line) {
  if (buffer_.empty()) buffer_.resize(longest_line);
  const void* newline = std::memchr(buffer_.data() + begin_, '\n', end_ - begin_);
  if (newline == nullptr) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= begin_;
    begin_ = 0;
    end_ += unpack(buffer_.data() + end_, buffer_.size() - end_);
    if (end_ == 0) return false;
    newline = std::memchr(buffer_.data(), '\n', end_);
  }
  ++line_;
  if (newline == nullptr && end_ == buffer_.size()) {
    throw InputError(where(), "the line is longer than the limit of " + bytes_text(longest_line));
  }
  const size_t stop = newline != nullptr ? static_cast<const char*>(newline) - buffer_.data() : end_;
  line = {buffer_.data() + begin_, stop - begin_};
  begin_ = std::min(end_, stop + 1);
  if (line_ == 1) {
    line = without_byte_order_mark(line);
    if (line.find('\0') != std::string::npos) {
      throw InputError(where(), "this is binary or UTF-16, not UTF-8 text; save it as UTF-8");
    }
  }
  return true;
}

size_t InputFile::read(void* to, size_t bytes) {
  const size_t held = std::min(bytes, end_ - begin_);
  std::copy_n(buffer_.data() + begin_, held, static_cast<char*>(to));
  begin_ += held;
  return held + unpack(static_cast<char*>(to) + held, bytes - held);
}

std::string read_file(const std::string& path, size_t limit) {
  InputFile file(path);
  std::string text;
  char block[1 << 16];
  while (const size_t got = file.read(block, sizeof block)) {
    text.append(block, got);
    if (text.size() > limit) {
      throw InputError(Location(path),
                       "is larger than the limit of " + bytes_text(static_cast<double>(limit)));
    }
  }
  return text;
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.substr(0, 3) == "\xEF\xBB\xBF" ? 3 : 0);
}

std::string system_file(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

}  // namespace minimove::driver
