#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

struct archive;

namespace minimove::driver {

/// Whether a file can be read only once: a pipe, a device, or "-", which is the standard input.
bool is_pipe(const std::string& path);

/// The bytes of a file, or of each file in an archive, without their compression. Every fault is an
/// InputError that names the file.
class Unpacker {
 public:
  /// A file may unpack to this much, or to `most_expansion` times its size if that is more.
  static constexpr std::int64_t free_unpacked_bytes = 128 << 20;
  static constexpr std::int64_t most_expansion = 100;

  /// Whether a tar or zip archive is opened, or is just bytes.
  enum class Archives { shut, opened };

  Unpacker(std::string path, Archives archives);

  /// Moves on to the next regular file and gives its name, which is empty outside an archive. Gives nothing
  /// at the end, once the checksums have been found right.
  std::optional<std::string> next_member();

  /// Returns how many bytes there were, which is fewer only at the member's end.
  size_t read(char* to, size_t bytes);

  bool is_archive() const;

 private:
  struct Source;

  [[noreturn]] void refuse() const;
  void check_expansion() const;

  std::string path_;
  std::shared_ptr<Source> source_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::int64_t unpacked_ = 0;
  bool in_member_ = false;
};

}  // namespace minimove::driver
