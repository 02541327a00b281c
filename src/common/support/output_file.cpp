#include "common/support/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <vector>

#include "common/support/errors.hpp"
#include "common/support/hash.hpp"

namespace minimove::driver {
namespace {

namespace fs = std::filesystem;

bool names_descriptor(const fs::path& resolved) {
  return resolved.string().rfind("/proc/", 0) == 0 && resolved.parent_path().filename() == "fd";
}

/// Follows links, even to a file that does not exist yet, but not past a descriptor.
fs::path resolve(fs::path path) {
  std::error_code error;
  for (int links = 0; links < 40; ++links) {
    const fs::path folder = fs::weakly_canonical(fs::absolute(path, error).parent_path(), error);
    if (error) break;
    path = folder / path.filename();
    if (names_descriptor(path) || !fs::is_symlink(path, error)) break;
    path = folder / fs::read_symlink(path, error);
  }
  return path;
}

class FileBuffer : public std::streambuf {
 public:
  explicit FileBuffer(const OpenFile& file) : file_(file) { setp(held_.data(), held_.data() + held_.size()); }

 private:
  int sync() override {
    file_.write({pbase(), static_cast<size_t>(pptr() - pbase())});
    setp(pbase(), epptr());
    return 0;
  }
  int_type overflow(int_type letter) override {
    sync();
    return letter == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(letter));
  }

  const OpenFile& file_;
  std::vector<char> held_ = std::vector<char>(1 << 16);
};

void fill(const OpenFile& file, const std::function<void(std::ostream&)>& write) {
  FileBuffer buffer(file);
  std::ostream out(&buffer);
  out.exceptions(std::ios::badbit);  // So that the buffer's own exception comes through.
  write(out);
  out.flush();
}

/// Gone at the end of its scope, unless it has been renamed.
struct Draft {
  explicit Draft(const std::string& target)
      : path(companion_path(target, fmt::format("{}.part", getpid()))),
        file(OpenFile::create(path, target)) {}
  ~Draft() { unlink(path.c_str()); }

  std::string path;
  OpenFile file;
};

/// Throws InputError unless write_file could write here. Changes nothing.
void require_writable(const std::string& path) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(Location(path), "cannot be written: " + cause);
  };
  std::error_code ignored;
  if (fs::is_directory(path, ignored) || ends_with(path, "/")) refuse("it is a directory");
  if (fs::is_socket(path, ignored)) refuse("it is a socket");
  if (const fs::path target = resolve(path); names_descriptor(target)) {
    struct stat link {};  // Its mode says how the descriptor was opened.
    if (lstat(target.c_str(), &link) != 0 || (link.st_mode & S_IWUSR) == 0)
      refuse("that descriptor is not open for writing");
  }
  try {
    if (const int result = access(path.c_str(), W_OK); errno != ENOENT) checked(result);
    if (!is_stream(path)) Draft(path).file.write("\n");
  } catch (const std::system_error& error) {
    refuse(error.code().message());
  }
}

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

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || names_descriptor(resolve(path));
}

std::string canonical_path(const std::string& path) { return resolve(path); }

std::string path_from(const std::string& output, const std::string& input) {
  if (input == "-" || is_stream(input)) return input;
  const fs::path named = fs::absolute(input);
  if (is_stream(output)) return named;
  // The input keeps its own name, since its paths start beside that and not beside a link's target.
  const fs::path folder = fs::proximate(named.parent_path(), resolve(output).parent_path());
  return (folder / named.filename()).lexically_normal();
}

std::string companion_path(const std::string& path, const std::string& ending) {
  const fs::path target = resolve(path);
  return target.parent_path() / fmt::format(".{}.{}", target.filename().string(), ending);
}

void write_file(const std::string& path, const std::function<void(std::ostream&)>& write) {
  const bool stream = is_stream(path);
  try {
    if (stream) {
      OpenFile file = OpenFile::stream(path);
      fill(file, write);
      return file.close();
    }
    Draft draft(path);
    fill(draft.file, write);
    checked(fsync(draft.file.get()));
    draft.file.close();
    checked(rename(draft.path.c_str(), canonical_path(path).c_str()));
  } catch (const std::system_error& error) {
    throw MachineError(fmt::format("{}: cannot be written: {}{}", path, error.code().message(),
                                   stream ? "" : "; what it held before is untouched"));
  }
}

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
  try {
    write_file(path, write);
  } catch (...) {
    // Renaming one name of a file to another of its names does nothing.
    if (rename(kept.c_str(), canonical_path(path).c_str()) == 0) unlink(kept.c_str());
    throw;
  }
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
