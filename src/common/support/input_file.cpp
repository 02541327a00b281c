#include "common/support/input_file.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "common/support/matrix_names.hpp"

namespace minimove::driver {

InputFile::InputFile(const std::string& path, Unpacker::Archives archives)
    : path_(path), unpacker_(path, archives) {
  const std::optional<std::string> first = unpacker_.next_member();
  ended_ = !first;
  if (!unpacker_.is_archive()) return;
  member_ = first.value_or("");
  find_matrix();
}

void InputFile::find_matrix() {
  Names files, matrices, namesakes;
  for (std::optional<std::string> member = ended_ ? std::nullopt : std::optional(member_); member;
       member = unpacker_.next_member()) {
    member_ = *member;
    if (is_hidden(member_)) continue;
    if (is_main_matrix(member_)) return;
    // Two show that there is a choice, and a few more make a helpful message.
    if (files.size() < 5) files.push_back(member_);
    if (!has_matrix_ending(member_)) continue;
    if (matrices.size() < 5) matrices.push_back(member_);
    if (namesakes.size() < 5 && matrix_name(member_) == matrix_name(path_)) namesakes.push_back(member_);
  }
  const Names& choices = !namesakes.empty() ? namesakes : !matrices.empty() ? matrices : files;
  if (choices.size() != 1) {
    throw InputError(Location(path_),
                     choices.empty()
                         ? "the archive holds no file"
                         : "the archive holds neither NAME/NAME.mtx nor just one matrix; it has " +
                               one_line(join(choices, ", ")));
  }
  member_ = choices[0];
  unpacker_ = Unpacker(path_, Unpacker::Archives::opened);
  while (unpacker_.next_member().value_or(member_) != member_) {
  }
}

size_t InputFile::unpack(char* to, size_t bytes) {
  if (ended_) return 0;
  const size_t got = unpacker_.read(to, bytes);
  ended_ = got < bytes;
  // The checksums come at the very end.
  for (std::optional<std::string> other; ended_ && (other = unpacker_.next_member());) {
    if (*other != member_ && (is_hidden(*other) || !is_main_matrix(*other))) continue;
    throw InputError(Location(path_), fmt::format("the archive holds several matrices, such as {} and {}; "
                                                  "unpack it, and name the folder",
                                                  quote(member_), quote(*other)));
  }
  return got;
}

bool InputFile::read_line(std::string_view& line) {
  if (buffer_.empty()) buffer_.resize(longest_line);
  const auto find_stop = [&] {
    const auto ends_line = [](char letter) { return letter == '\n' || letter == '\r'; };
    return static_cast<size_t>(std::find_if(buffer_.data() + begin_, buffer_.data() + end_, ends_line) -
                               buffer_.data());
  };
  size_t stop = find_stop();
  if (stop + 1 >= end_) {  // The byte after a CR must be in sight too.
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= begin_;
    begin_ = 0;
    end_ += unpack(buffer_.data() + end_, buffer_.size() - end_);
    if (end_ == 0) return false;
    stop = find_stop();
  }
  ++line_;
  if (stop == buffer_.size()) {
    throw InputError(where(), "the line is longer than the limit of " + bytes_text(longest_line));
  }
  line = {buffer_.data() + begin_, stop - begin_};
  const bool crlf = stop + 1 < end_ && buffer_[stop] == '\r' && buffer_[stop + 1] == '\n';
  begin_ = std::min(end_, stop + (crlf ? 2 : 1));
  if (line_ == 1) {
    line = without_byte_order_mark(line);
    if (line.find('\0') != std::string::npos) {
      throw InputError(where(), "this is binary or UTF-16, not UTF-8 text; save it as UTF-8");
    }
  }
  return true;
}

bool InputFile::starts_with(std::string_view start) {
  if (buffer_.empty()) {
    buffer_.resize(longest_line);
    end_ = unpack(buffer_.data(), buffer_.size());
  }
  return std::string_view(buffer_.data(), end_).substr(0, start.size()) == start;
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
  std::error_code unknown;
  if (const size_t size = std::filesystem::file_size(path, unknown); size <= limit) text.reserve(size);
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
