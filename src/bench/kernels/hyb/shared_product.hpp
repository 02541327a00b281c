// The operands and the check of one rank's part of a distributed product, whoever computes it.
#pragma once

#include "bench/kernels/hyb/product.hpp"

namespace minimove::driver {

class SharedProductProblem : public ProductProblem {
 public:
  /// `host` is from shared_rows().
  SharedProductProblem(const Case& c, const ProductParameters& own, std::shared_ptr<const HostMatrix> host,
                       Operands operands);

  void reset() override;
  Fault check() override;
  std::vector<Output> outputs() override { return {y_.output(), halo()}; }
  void save() override;

 protected:
  /// Our halo starts as NaN, and must arrive bit for bit. A peer keeps its own, so there it starts right.
  void prepare_halo(Contender variant) { poisons_halo_ = !is_peer(variant); }

  Team& team_;
  const MatrixShare& part_;

 private:
  Output halo() const;
  Fault check_halo() const;

  bool poisons_halo_ = true;
};

/// In distributed.cpp, with the calls of the library.
std::unique_ptr<Problem> distributed_problem(const Case& c, const ProductParameters& own,
                                             std::shared_ptr<const HostMatrix> host,
                                             ProductProblem::Operands operands);

}  // namespace minimove::driver
