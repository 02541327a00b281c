#pragma once

#include "common/matrix/csr.hpp"
#include "common/model/function.hpp"

namespace minimove::driver {

enum class Pattern { random, near_identity, identity, reverse, rotate, block, bit_reverse };

/// Why p is no permutation of [base, n + base), naming its first bad entry; nothing if it is one.
struct BadEntry {
  int64_t index;
  std::string cause;
};
std::optional<BadEntry> first_bad_entry(int64_t n, const double* p, int64_t base);

struct PermutationParameters : Parameters {
  enum class Task { invert, make_identity };
  explicit PermutationParameters(Task which) : task(which) {}

  Keys keys() override;
  void complete(Case& c) override;
  void check_files(const Case& c) override;
  SizeKnob size_knob() override { return {&n}; }
  MatrixShape expected_shape(const Case&) const override { return file_shape; }
  const char* shape_name() const override { return file.empty() ? nullptr : "vector"; }
  Work work(const Case& c, const MatrixShape& shape) const override;

  int64_t length(const MatrixShape& shape) const { return file.empty() ? n : shape.rows; }

  /// `file` must hold a permutation in this base, of `count` entries if that is set.
  Numbers read_file(const Case& c, int64_t count) const;

  Task task;
  int64_t n = unset, base = 0;
  Pattern pattern = Pattern::random;
  std::string file, save;
  MatrixShape file_shape;  ///< Once the file has been checked.
};

}  // namespace minimove::driver
