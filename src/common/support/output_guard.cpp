#include "common/support/output_guard.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

#include "common/support/errors.hpp"
#include "common/support/hash.hpp"
#include "common/support/output_file.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {
namespace {

namespace fs = std::filesystem;

bool holds_data(const std::string& path) {
  std::error_code error;
  return !is_stream(path) && fs::file_size(path, error) > 0 && !error;
}

/// A second name, where one can be made, leaves the first in place until a new file takes it.
std::string give_numbered_name(const std::string& path) {
  const std::string target = canonical_path(path);
  for (long number = 1;; ++number) {
    std::string kept = fmt::format("{}.{}", target, number);
    if (struct stat taken{}; lstat(kept.c_str(), &taken) == 0) continue;
    if (link(target.c_str(), kept.c_str()) == 0 || rename(target.c_str(), kept.c_str()) == 0) return kept;
    throw MachineError(fmt::format("{}: cannot be kept as {}: {}", path, kept, std::strerror(errno)));
  }
}

void say_kept(const std::string& path, const std::string& kept) {
  std::cerr << one_line(fmt::format("minimove: the earlier {} is kept as {}", path, kept)) << '\n';
}

}  // namespace

Outputs::Outputs(const Names& inputs) {
  for (const std::string& path : inputs) {
    if (!path.empty()) taken_.insert(canonical_path(path));
  }
}

void Outputs::claim(const std::string& path) {
  if (path.empty()) return;
  if (path == "-") throw InputError("'-' is no file name here, since the table takes the standard output");
  if (!is_stream(path) && !taken_.insert(canonical_path(path)).second)
    throw InputError(Location(path),
                     "is an input of this command, or another of its outputs; give each output its own file");
  require_writable(path);
}

void set_aside(const std::string& path) {
  if (holds_data(path)) say_kept(path, give_numbered_name(path));
}

void write_output(const std::string& path, const std::function<void(std::ostream&)>& write) {
  static std::set<std::string> written;
  std::cout.flush();  // The path may be the standard output's.
  if (!written.insert(canonical_path(path)).second || !holds_data(path)) return write_file(path, write);
  const std::string kept = give_numbered_name(path);
  write_file(path, write);
  if (sha256_of_file(kept) != sha256_of_file(path) || unlink(kept.c_str()) != 0) say_kept(path, kept);
}

OutputLock::OutputLock(const std::string& path) : path_(companion_path(path, "lock")) {
  // The holder removes the file as it ends, so the one that was opened may have lost its name since.
  for (struct stat opened{}; opened.st_nlink == 0;) {
    file_.reset();
    const int descriptor = open(path_.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0)
      throw InputError(Location(path_), fmt::format("cannot be written: {}", std::strerror(errno)));
    file_.emplace(descriptor);
    struct flock whole {};
    whole.l_type = F_WRLCK;
    if (fcntl(descriptor, F_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES))
      throw InputError(Location(path), "another run is writing it; wait for that one, or name another file");
    checked(fstat(descriptor, &opened));
  }
}

OutputLock::~OutputLock() { unlink(path_.c_str()); }

}  // namespace minimove::driver
