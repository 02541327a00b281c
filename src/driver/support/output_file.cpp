#include "driver/support/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "driver/support/errors.hpp"
#include "driver/support/text.hpp"

namespace minimove::driver {
namespace {

namespace fs = std::filesystem;

std::string draft_path(const std::string& path) {
  return fmt::format("{}.{}.part", canonical_path(path), getpid());
}

bool write_stream(const std::string& path, const std::function<void(std::ostream&)>& write) {
  std::ofstream out(path, is_stream(path) ? std::ios::app : std::ios::trunc);
  if (out) write(out);
  out.close();
  return !out.fail();
}

bool flush_to_disk(const std::string& path) {
  const int file = open(path.c_str(), O_WRONLY);
  const bool flushed = file >= 0 && fsync(file) == 0;
  if (file >= 0) close(file);
  return flushed;
}

}  // namespace

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || path == "/dev/stdout" || path == "/dev/stderr";
}

std::string canonical_path(const std::string& path) {
  std::error_code error;
  const fs::path canonical = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : canonical.string();
}

void require_writable(const std::string& path) {
  const auto refuse = [&] {
    throw InputError(Location(path), fmt::format("cannot be written: {}", std::strerror(errno)));
  };
  std::error_code ignored;
  if (fs::is_directory(path, ignored) || ends_with(path, "/")) {
    throw InputError(Location(path), "cannot be written: it is a directory");
  }
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) refuse();
  if (is_stream(path)) return;
  const std::string draft = draft_path(path);
  const bool written = write_stream(draft, [](std::ostream& out) { out << '\n'; });
  const int cause = errno;
  fs::remove(draft, ignored);
  errno = cause;
  if (!written) refuse();
}

void write_file(const std::string& path, const std::function<void(std::ostream&)>& write) {
  if (is_stream(path)) {
    if (write_stream(path, write)) return;
    throw MachineError(fmt::format("{}: cannot be written: {}", path, std::strerror(errno)));
  }
  const std::string draft = draft_path(path);
  if (write_stream(draft, write) && flush_to_disk(draft) &&
      rename(draft.c_str(), canonical_path(path).c_str()) == 0) {
    return;
  }
  const std::string cause = std::strerror(errno);
  unlink(draft.c_str());
  throw MachineError(fmt::format("{}: cannot be written: {}; what it held before is untouched", path, cause));
}

}  // namespace minimove::driver
