#pragma once

#include "common/model/function.hpp"

namespace minimove::driver {

inline constexpr int64_t most_element_bytes = 32 << 20;

enum class HostMemory { pageable, pinned };

/// Which of the transfer functions.
struct TransferForm {
  bool matrix, blocking, sets, gets;
};

/// A vector is a matrix of one row: its n is `cols`, and its increments are `lda` and `ldb`.
struct TransferParameters : Parameters {
  explicit TransferParameters(TransferForm which) : form(which) {
    if (!form.matrix) rows = lda = ldb = 1;
  }

  Keys keys() override;
  void complete(Case& c) override;
  SizeKnob size_knob() override { return {&cols}; }
  bool is_bound_by_host() const override {
    return host_memory == HostMemory::pageable || lda > rows || ldb > rows;
  }
  Work work(const Case& c, const MatrixShape&) const override;

  TransferForm form;
  int64_t rows = unset, cols = unset, lda = unset, ldb = unset, ldd = unset, elem_size = unset;
  HostMemory host_memory = HostMemory::pageable;
};

/// A set and a get of two pinned vectors at once. The parameters are the set's.
struct DuplexParameters : TransferParameters {
  DuplexParameters() : TransferParameters({false, false, true, false}) { host_memory = HostMemory::pinned; }

  Keys keys() override;
  Work work(const Case& c, const MatrixShape& shape) const override;
};

/// A case as a chain of two or three arrays, the stops, with a leg from each to the next.
struct Route : TransferForm {
  Route(const TransferParameters& p, Precision precision);

  size_t legs() const { return leading.size() - 1; }
  bool to_device(size_t leg) const { return sets && leg == 0; }
  bool on_device(size_t stop) const { return stop == (sets ? 1 : 0); }
  bool empty() const { return rows == 0 || cols == 0; }
  bool refused(size_t leg) const {
    return !empty() && (rows < 0 || cols < 0 || std::min(leading[leg], leading[leg + 1]) < rows);
  }
  bool moves_data() const { return !empty() && !refused(0) && !refused(legs() - 1); }
  double extent(size_t stop) const {
    return static_cast<double>(cols - 1) * static_cast<double>(leading[stop]) + static_cast<double>(rows);
  }
  double touched(size_t stop, double sector) const;

  int64_t rows, cols, elem_size;
  std::vector<int64_t> leading;
};

}  // namespace minimove::driver
