// The operands and the check of y = alpha * op(A) * x + beta * y, whoever computes it.
#pragma once

#include "driver/kernels/hyb/sparse.hpp"

namespace minimove::driver {

class ProductProblem : public Problem {
 public:
  ProductProblem(Case c, ProductParameters own, std::shared_ptr<const HostMatrix> host);

  void reset() override;
  Fault check() override;
  std::vector<Output> outputs() override { return {y_.output()}; }
  void save() override;
  int64_t stable_calls() const override;
  void refresh() override { y_.write(copied(first_y_.data(), size_of(case_.precision))); }

 protected:
  /// With beta = 0, our y starts as NaN, so that a product that read it or left an element out is caught.
  /// A peer makes no such promise (Kokkos Kernels 3.4 multiplies y by 0), so it starts from numbers.
  void prepare_y(Contender variant);

  Case case_;
  ProductParameters own_;
  std::shared_ptr<const HostMatrix> host_;
  Bytes first_x_, first_y_;
  Array x_, y_;

 private:
  std::optional<std::vector<reference::Expected>> expected_;
};

}  // namespace minimove::driver
