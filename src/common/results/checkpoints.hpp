#pragma once

#include "common/model/run.hpp"
#include "common/results/json.hpp"
#include "common/support/growing_file.hpp"

namespace minimove::driver {

/// Keeps the result file of a growing run current, and encodes and writes only what has changed. The summary
/// stands last, so that new records displace nothing else.
class Checkpoints {
 public:
  /// `path` is no stream.
  explicit Checkpoints(const std::string& path) : file_(path) {}

  /// Call it when a record of the case has been added or replaced.
  void touch(size_t index);
  /// Call it when anything else of the run has changed.
  void touch_head() { head_.clear(); }
  /// Throws MachineError.
  void write(const Run& run, const Json& summary);

 private:
  GrowingFile file_;
  std::string head_, records_;
  std::vector<size_t> starts_;  ///< Where in records_ each case that it holds begins.
  size_t first_touched_ = 0, end_touched_ = 0;
};

}  // namespace minimove::driver
