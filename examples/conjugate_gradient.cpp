// Solves a Poisson problem on a square grid by conjugate gradients. The solver keeps a plan as a member, and
// gives it new values for a second solve.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <minimove/minimove.hpp>
#include <vector>

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Kokkos::View<double*>;

template <class T>
Kokkos::View<T*> to_device(const std::vector<T>& host) {
  Kokkos::View<T*> device("device", host.size());
  Kokkos::deep_copy(device, Kokkos::View<const T*, Kokkos::HostSpace>(host.data(), host.size()));
  return device;
}

double dot(const Exec& exec, const Vector& a, const Vector& b) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "dot", Kokkos::RangePolicy<Exec>(exec, 0, a.extent(0)),
      KOKKOS_LAMBDA(int i, double& part) { part += a(i) * b(i); }, sum);
  return sum;
}

/// y = alpha x + beta y
void add(const Exec& exec, double alpha, const Vector& x, double beta, const Vector& y) {
  Kokkos::parallel_for(
      "add", Kokkos::RangePolicy<Exec>(exec, 0, x.extent(0)),
      KOKKOS_LAMBDA(int i) { y(i) = alpha * x(i) + beta * y(i); });
}

class Solver {
 public:
  /// The first call makes the plan. Later ones must have the same pattern, and cost about two products.
  void set_matrix(const Kokkos::View<int*>& row_ptr, const Kokkos::View<int*>& columns,
                  const Vector& values) {
    const int n = row_ptr.extent_int(0) - 1;
    if (plan_.empty()) {
      plan_ = minimove::HybPlan<double>(exec_, minimove::Operation::none, n, n, minimove::Descriptor{},
                                        values, row_ptr, columns, minimove::Values::changing);
    } else {
      plan_.update_values(exec_, values);
    }
    exec_.fence();  // The caller may now free the values.
  }

  Vector solve(const Vector& b) const {
    const int64_t n = plan_.rows();
    Vector x("x", n), residual("residual", n), direction("direction", n), product("product", n);
    Kokkos::deep_copy(residual, b);
    Kokkos::deep_copy(direction, b);
    double size = dot(exec_, b, b);
    const double small_enough = 1e-24 * size;
    for (int64_t step = 0; step < n && size > small_enough; ++step) {
      minimove::hybmv(exec_, 1.0, plan_, direction, 0.0, product);
      const double length = size / dot(exec_, direction, product);
      add(exec_, length, direction, 1, x);
      add(exec_, -length, product, 1, residual);
      const double before = size;
      size = dot(exec_, residual, residual);
      add(exec_, 1, residual, size / before, direction);
    }
    exec_.fence();
    return x;
  }

 private:
  Exec exec_;
  minimove::HybPlan<double> plan_;
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  constexpr int side = 50, n = side * side;
  Solver solver;
  bool solved = true;
  for (const double diagonal : {4.0, 4.5}) {
    // Each element of b is the sum of its row, so the solution is all ones.
    std::vector<int> row_ptr{0}, columns;
    std::vector<double> values, b(n);
    for (int row = 0; row < n; ++row) {
      for (const int column : {row - side, row - 1, row, row + 1, row + side}) {
        if (column < 0 || column >= n || (column / side != row / side && column % side != row % side))
          continue;
        columns.push_back(column);
        values.push_back(column == row ? diagonal : -1);
        b[row] += values.back();
      }
      row_ptr.push_back(static_cast<int>(columns.size()));
    }
    solver.set_matrix(to_device(row_ptr), to_device(columns), to_device(values));
    const auto x = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), solver.solve(to_device(b)));
    const bool right =
        std::all_of(x.data(), x.data() + n, [](double value) { return std::abs(value - 1) < 1e-8; });
    std::cout << "With " << diagonal << " on the diagonal, x is " << (right ? "right" : "wrong") << '\n';
    solved = solved && right;
  }
  return solved ? 0 : 1;
}
