// A run, for people at a terminal.
#pragma once

#include <ostream>

#include "common/model/run.hpp"

namespace minimove::driver {

/// The build, the device and the ceilings, in a few lines.
void print_system(std::ostream& out, const System& system);

/// How many times as fast as `peer` a timed case of ours is, or that this is too noisy to tell.
std::string speed_up_text(const Run& run, size_t index, std::optional<size_t> peer);

/// The rows of a run on one rank.
class Table {
 public:
  explicit Table(const Run& run);

  void print_header(std::ostream& out) const;

  /// Cases [first, end), which are the variants of one problem.
  void print_rows(std::ostream& out, size_t first, size_t end) const;

 private:
  const Run& run_;
  int name_width_ = 4, variant_width_ = 7;
  bool timed_ = false, has_peers_ = false;
};

}  // namespace minimove::driver
