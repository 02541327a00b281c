#include "common/support/output_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <vector>

#include "common/support/errors.hpp"
#include "common/support/open_file.hpp"
#include "common/support/text.hpp"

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

}  // namespace minimove::driver
