// The operands and the check of y = alpha * op(A) * x + beta * y, whoever computes it.
#pragma once

#include "bench/kernels/hyb/sparse.hpp"

namespace minimove::driver {

class ProductProblem : public Problem {
 public:
  /// The case's own numbers, or the small whole ones of an exact twin.
  enum class Operands { own, whole };

  ProductProblem(Case c, ProductParameters own, std::shared_ptr<const HostMatrix> host, Operands operands);

  void reset() override;
  Fault check() override;
  std::vector<Output> outputs() override { return {y_.output()}; }
  Problem* exact_twin(const std::function<void()>& before_making) override;
  void save() override;
  int64_t stable_calls() const override;
  void refresh() override { y_.write(copied(first_y_.data(), size_of(case_.precision))); }

 protected:
  /// With beta = 0, our y starts as NaN, so that a product that read it or left an element out is caught.
  /// A peer makes no such promise (Kokkos Kernels 3.4 multiplies y by 0), so it starts from numbers.
  void prepare_y(Contender variant);

  Operands operands_;
  Case case_;
  ProductParameters own_;
  std::shared_ptr<const HostMatrix> host_;
  Bytes first_x_, first_y_;
  Array x_, y_;

 private:
  /// Of some rows of y. The last two are sums of squares.
  struct Comparison {
    Fault fault;
    std::string doubt;
    double error = 0, size = 0;
  };
  Comparison compare(const Bytes& y, int64_t first, int64_t end) const;
  std::vector<reference::Expected> expected_of(int64_t v) const;
  void find_expected();

  std::vector<std::vector<reference::Expected>> expected_;  ///< For each vector.
  bool needs_twin_ = false;
  std::unique_ptr<Problem> twin_;
};

/// The problem of a product on this matrix, which for a distributed case is from shared_rows().
std::unique_ptr<Problem> product_problem(const Case& c, const ProductParameters& own,
                                         std::shared_ptr<const HostMatrix> host,
                                         ProductProblem::Operands operands);
std::unique_ptr<Problem> distributed_problem(const Case& c, const ProductParameters& own,
                                             std::shared_ptr<const HostMatrix> host,
                                             ProductProblem::Operands operands);

}  // namespace minimove::driver
