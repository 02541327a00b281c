// A file that is whole at every instant, yet costs only what is new in each version of it.
//
// There are two copies: the file, and a hidden spare that is one version behind. The spare is brought up to
// date, and then the two change names.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "common/support/clock.hpp"

namespace minimove::driver {

class GrowingFile {
 public:
  /// `path` is no stream. Nothing is touched until the first version is written.
  explicit GrowingFile(const std::string& path);
  ~GrowingFile();
  GrowingFile(const GrowingFile&) = delete;
  GrowingFile& operator=(const GrowingFile&) = delete;

  using Pieces = std::initializer_list<std::string_view>;

  /// Makes the file hold the pieces, whose first `unchanged` bytes are those of the version before. Throws
  /// MachineError, and the file is then as it was.
  void update(Pieces pieces, size_t unchanged);

 private:
  struct Copy {
    std::uint64_t inode = 0;
    size_t size = 0;
    size_t current = 0;  ///< How many of its first bytes are those of the newest version.
  };

  void write_spare(Pieces pieces, bool durable);
  void remove_spare();

  std::string name_, path_, spare_path_, passing_path_;
  Copy shown_, spare_;
  bool touched_ = false;
  Stopwatch since_sync_;
};

}  // namespace minimove::driver
