#pragma once

#include "common/model/function.hpp"

namespace minimove::driver {

/// Each rank of a pair sends its x into the other's y.
struct ExchangeParameters : Parameters {
  Keys keys() override;
  void complete(Case& c) override;
  std::optional<Pairs> pairs() const override { return which; }
  Work work(const Case& c, const MatrixShape&) const override;

  int64_t extent(int64_t increment) const { return (n - 1) * increment + 1; }

  int64_t n = unset, incx = 1, incy = 1;
  Pairs which = Pairs::spread;
};

}  // namespace minimove::driver
