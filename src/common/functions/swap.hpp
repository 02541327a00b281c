#pragma once

#include "common/model/function.hpp"

namespace minimove::driver {

enum class Batching { none, listed, strided };

struct SwapParameters : Parameters {
  explicit SwapParameters(Batching form) : batching(form) {}

  Keys keys() override;
  void complete(Case& c) override;
  SizeKnob size_knob() override { return {&n}; }
  Work work(const Case& c, const MatrixShape&) const override;

  /// False for sizes that only a check of statuses can have, and for empty vectors.
  bool swaps_data() const { return n > 0 && batch_count > 0 && (n == 1 || (incx != 0 && incy != 0)); }

  /// The elements from one vector of a batch to the next. A listed batch lies in one array too, with gaps.
  double step(int64_t increment, int64_t stride) const;

  /// The elements that a whole batch spans.
  double extent(int64_t increment, int64_t stride) const;

  /// The bytes of the sectors that x and y touch.
  double touched(Precision precision, double sector) const;

  Batching batching;
  int64_t n = unset, incx = 1, incy = 1, stride_x = unset, stride_y = unset, batch_count = 1;
};

}  // namespace minimove::driver
