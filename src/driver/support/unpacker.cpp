#include "driver/support/unpacker.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "driver/support/errors.hpp"
#include "driver/support/text.hpp"

namespace minimove::driver {
namespace {

constexpr size_t block_bytes = 1 << 16;

/// libarchive skips gzip's checksum, and so would pass a changed digit. zlib compares it. Stops at `most`.
bool has_sound_gzip_checksum(const std::string& path, std::int64_t most) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) return false;
  char block[block_bytes];
  while (gztell(file.get()) <= most && gzread(file.get(), block, sizeof block) > 0) {
  }
  int code = Z_OK;
  gzerror(file.get(), &code);
  return code == Z_OK;
}

}  // namespace

bool is_pipe(const std::string& path) {
  std::error_code ignored;
  return path == "-" || std::filesystem::is_other(path, ignored);
}

Unpacker::Unpacker(std::string path, Archives archives)
    : path_(std::move(path)), archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw std::bad_alloc();
  if (path_ != "-" && access(path_.c_str(), R_OK) != 0)
    throw InputError(Location(path_), fmt::format("cannot be opened: {}", std::strerror(errno)));
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_format_raw, archive_read_support_format_empty})
    support(archive_.get());
  if (archives == Archives::opened) {
    archive_read_support_format_tar(archive_.get());
    archive_read_support_format_zip(archive_.get());
  }
  if (archive_read_open_filename(archive_.get(), path_ == "-" ? nullptr : path_.c_str(), block_bytes) !=
      ARCHIVE_OK)
    refuse();
}

void Unpacker::refuse() const {
  const int code = archive_errno(archive_.get());
  // libarchive gives these two for faults in the data.
  if (code > 0 && code != EILSEQ && code != EINVAL)
    throw InputError(Location(path_), fmt::format("cannot be read: {}", std::strerror(code)));
  const char* cause = archive_error_string(archive_.get());
  throw InputError(Location(path_), "the packed data is damaged or cut short" +
                                        (cause != nullptr ? ": " + one_line(trim(cause)) : ""));
}

void Unpacker::check_expansion() const {
  // The second counts an archive's headers, and the first the holes of a sparse member.
  const std::int64_t unpacked = std::max<std::int64_t>(unpacked_, archive_filter_bytes(archive_.get(), 0));
  if (unpacked <= free_unpacked_bytes ||
      unpacked / most_expansion <= archive_filter_bytes(archive_.get(), -1))
    return;
  throw InputError(
      Location(path_),
      fmt::format(
          "unpacks to more than the limit of {} and {} times its size; if it is sound, unpack it first",
          bytes_text(free_unpacked_bytes), most_expansion));
}

bool Unpacker::is_archive() const {
  const int format = archive_format(archive_.get());
  return format != ARCHIVE_FORMAT_RAW && format != ARCHIVE_FORMAT_EMPTY;
}

std::optional<std::string> Unpacker::next_member() {
  for (;;) {
    // What is passed over counts towards the limit too.
    for (char block[block_bytes]; in_member_;) read(block, sizeof block);
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) break;
    // A name that the locale cannot spell is only a warning.
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) refuse();
    check_expansion();
    in_member_ = true;
    if (!is_archive()) return "";
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) continue;
    const char* name = archive_entry_pathname(entry);
    return name != nullptr ? name : "?";
  }
  const int outermost = archive_filter_count(archive_.get()) - 2;
  if (outermost >= 0 && archive_filter_code(archive_.get(), outermost) == ARCHIVE_FILTER_GZIP &&
      !is_pipe(path_) &&
      !has_sound_gzip_checksum(path_, archive_filter_bytes(archive_.get(), outermost) + free_unpacked_bytes))
    throw InputError(Location(path_), "the packed data is damaged or cut short: its gzip checksum is wrong");
  return std::nullopt;
}

size_t Unpacker::read(char* to, size_t bytes) {
  size_t have = 0;
  while (in_member_ && have < bytes) {
    const la_ssize_t got = archive_read_data(archive_.get(), to + have, std::min(bytes - have, block_bytes));
    if (got < 0) refuse();
    have += got;
    unpacked_ += got;
    in_member_ = got > 0;
    check_expansion();
  }
  return have;
}

}  // namespace minimove::driver
