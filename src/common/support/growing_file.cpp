#include "common/support/growing_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "common/support/errors.hpp"
#include "common/support/open_file.hpp"
#include "common/support/output_file.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {

GrowingFile::GrowingFile(const std::string& path)
    : name_(path),
      path_(canonical_path(path)),
      spare_path_(companion_path(path, "part")),
      passing_path_(companion_path(path, "old.part")) {}

GrowingFile::~GrowingFile() { remove_spare(); }

void GrowingFile::remove_spare() {
  if (!std::exchange(touched_, false)) return;
  unlink(spare_path_.c_str());
  unlink(passing_path_.c_str());
}

void GrowingFile::write_spare(Pieces pieces, bool durable) {
  // Someone may have moved, edited or linked to it while it was the file.
  struct stat found {};
  if (lstat(spare_path_.c_str(), &found) != 0 || found.st_ino != spare_.inode || found.st_nlink != 1 ||
      static_cast<size_t>(found.st_size) != spare_.size) {
    spare_.current = 0;
  }
  OpenFile file = spare_.current > 0 ? OpenFile(open(spare_path_.c_str(), O_WRONLY | O_CLOEXEC))
                                     : OpenFile::create(spare_path_, path_);
  lseek(file.get(), static_cast<off_t>(spare_.current), SEEK_SET);
  size_t size = 0;
  for (const std::string_view piece : pieces) {
    file.write(piece.substr(std::min(piece.size(), std::max(spare_.current, size) - size)));
    size += piece.size();
  }
  if (size < spare_.size) checked(ftruncate(file.get(), static_cast<off_t>(size)));
  if (durable) checked(fsync(file.get()));
  checked(fstat(file.get(), &found));
  file.close();
  spare_ = {found.st_ino, size, size};
}

void GrowingFile::update(Pieces pieces, size_t unchanged) {
  for (Copy* copy : {&shown_, &spare_}) copy->current = std::min(copy->current, unchanged);
  if (!std::exchange(touched_, true)) unlink(passing_path_.c_str());  // A killed run may have left one.
  try {
    // Waiting for the disk after each of thousands of tiny versions would take longer than making them.
    const bool durable = shown_.size == 0 || since_sync_.seconds() > 0.1;
    write_spare(pieces, durable);
    if (durable) since_sync_ = Stopwatch();
    const bool held = shown_.size > 0 && link(path_.c_str(), passing_path_.c_str()) == 0;
    checked(rename(spare_path_.c_str(), path_.c_str()));
    std::swap(shown_, spare_);
    if (held) checked(rename(passing_path_.c_str(), spare_path_.c_str()));
  } catch (const std::system_error& error) {
    remove_spare();
    throw MachineError(fmt::format("{}: cannot be written: {}; what it held before is untouched", name_,
                                   error.code().message()));
  }
}

}  // namespace minimove::driver
