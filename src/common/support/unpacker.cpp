#include "common/support/unpacker.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "common/support/errors.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {
namespace {

constexpr size_t block_bytes = 1 << 16;

}  // namespace

/// What libarchive reads. zlib takes off gzip, whose checksum libarchive would skip, and hands on any other
/// file as it is.
struct Unpacker::Source {
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file{nullptr, gzclose};
  int system_error = 0;
  char block[block_bytes];

  /// Returns the bytes now in `block`, or -1.
  int read() {
    const int got = gzread(file.get(), block, sizeof block);
    int code = Z_OK;
    gzerror(file.get(), &code);
    if (code == Z_ERRNO && system_error == 0) system_error = errno;
    return code == Z_OK ? got : -1;
  }
};

bool is_pipe(const std::string& path) {
  std::error_code ignored;
  return path == "-" || std::filesystem::is_other(path, ignored);
}

Unpacker::Unpacker(std::string path, Archives archives)
    : path_(std::move(path)),
      source_(std::make_shared<Source>()),
      archive_(archive_read_new(), archive_read_free) {
  const int descriptor = path_ == "-" ? dup(STDIN_FILENO) : open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    throw InputError(Location(path_), fmt::format("cannot be opened: {}", std::strerror(errno)));
  source_->file.reset(gzdopen(descriptor, "rb"));
  if (!archive_ || !source_->file) throw std::bad_alloc();
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_format_raw, archive_read_support_format_empty})
    support(archive_.get());
  if (archives == Archives::opened) {
    archive_read_support_format_tar(archive_.get());
    archive_read_support_format_zip(archive_.get());
  }
  const auto next_block = [](archive*, void* source, const void** block) -> la_ssize_t {
    *block = static_cast<Source*>(source)->block;
    return static_cast<Source*>(source)->read();
  };
  if (archive_read_open(archive_.get(), source_.get(), nullptr, next_block, nullptr) != ARCHIVE_OK) refuse();
}

void Unpacker::refuse() const {
  if (source_->system_error != 0)
    throw InputError(Location(path_),
                     fmt::format("cannot be read: {}", std::strerror(source_->system_error)));
  int code = Z_OK;
  gzerror(source_->file.get(), &code);
  const char* cause = code == Z_DATA_ERROR ? "its gzip data or checksum is wrong"
                      : code == Z_OK       ? archive_error_string(archive_.get())
                                           : nullptr;
  throw InputError(Location(path_), "the packed data is damaged or cut short" +
                                        (cause != nullptr ? ": " + one_line(trim(cause)) : ""));
}

void Unpacker::check_expansion() const {
  gzFile file = source_->file.get();
  // The first counts the holes of a sparse member, and the others an archive's headers and padding.
  const auto unpacked =
      std::max<std::int64_t>({unpacked_, archive_filter_bytes(archive_.get(), 0), gztell(file)});
  if (unpacked <= free_unpacked_bytes ||
      unpacked / most_expansion <= (gzdirect(file) != 0 ? gztell(file) : gzoffset(file)))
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
  // A tarball ends before gzip's checksum.
  for (int got = 0; (got = source_->read()) != 0; check_expansion()) {
    if (got < 0) refuse();
  }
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
