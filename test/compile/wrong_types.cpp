// Each call has one argument of a wrong type. The compiler must give the one error that is named beside it.
#include <minimove/minimove.hpp>
#include <vector>

using namespace minimove;

void call_wrongly(const Exec& exec, const HybPlan<double>& plan, HybPlan<double>& changing,
                  const HybMatrix<double>& a, const TransferWorkspace& staging,
                  const PermutationWorkspace& workspace) {
  const Vector<double> x, y;
  const Vector<float> single;
  const Kokkos::View<const double*> constant;
  const Kokkos::View<double**> table;
  const Vector<int> p;
  const std::vector<double> plain;
  // clang-format off
  hybmv(exec, 1, plan, single, 0, y);                     // hybmv: x must
  hybmv(exec, 1, plan, plain, 0, y);                      // hybmv: x must
  hybmv(exec, Operation::none, 1, a, x, 0, constant);     // hybmv: y must
  hybmv(exec, 1, plan, table, 0, y);                      // hybmv: y must
  hybmv(exec, x, plan, x, 0, y);                          // hybmv: alpha must
  hybmv(exec, 1, plan, x, "zero", y);                     // hybmv: beta must
  changing.update_values(exec, single);                   // update_values: val must
  csr2hyb(exec, 1, 1, Descriptor{}, x, y, p);             // row_ptr must
  csr2hyb(exec, 1, 1, Descriptor{}, p, p, p);             // val must
  swap(exec, x, single);                                  // swap: y must
  swap(exec, 1, table, 1, y, 1);                          // swap: x must
  copy(exec, constant, x, staging);                       // copy: dst must
  set_vector(exec, 1, 8, plain, 1, y, 1, staging);        // the source, x or a, must
  inverse_permutation(exec, x, p, workspace);             // inverse_permutation: p must
  inverse_permutation(exec, 1, p, y, 0, workspace);       // inverse_permutation: q must
  apply_permutation(exec, p, x, single);                  // apply_permutation: y must
  // clang-format on
}
