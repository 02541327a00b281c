#include "common/support/open_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <tuple>
#include <utility>

#include "common/support/signals.hpp"

namespace minimove::driver {
namespace {

void give_up_if_asked() {
  if (stop_signal() != 0) throw std::system_error(EINTR, std::generic_category());
}

}  // namespace

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

OpenFile::~OpenFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

OpenFile OpenFile::create(const std::string& path, const std::string& model) {
  struct stat old {};
  const bool replaces = stat(model.c_str(), &old) == 0;
  unlink(path.c_str());
  const int file =
      checked(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666));
  if (replaces) {
    std::ignore = fchown(file, static_cast<uid_t>(-1), old.st_gid);
    fchmod(file, old.st_mode & 0777);
    std::ignore = fchown(file, old.st_uid, static_cast<gid_t>(-1));
  }
  return OpenFile(file);
}

OpenFile OpenFile::stream(const std::string& path) {
  const bool pipe = std::filesystem::is_fifo(path);
  for (;;) {
    const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC);
    if (file >= 0 || !pipe || errno != ENXIO) return OpenFile(file);
    give_up_if_asked();
    poll(nullptr, 0, 50);
  }
}

void OpenFile::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    if (const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size()); written >= 0) {
      bytes.remove_prefix(written);
      continue;
    }
    if (errno != EAGAIN && errno != EINTR) throw std::system_error(errno, std::generic_category());
    pollfd room{descriptor_, POLLOUT, 0};
    if (poll(&room, 1, 1000) == 0) give_up_if_asked();
  }
}

void OpenFile::close() { checked(::close(std::exchange(descriptor_, -1))); }

}  // namespace minimove::driver
