#include "bench/kernels/vendor/rocsparse.hpp"
#include "bench/kernels/permutation/operands.hpp"

namespace minimove::driver {
namespace {

Candidates rocsparse_inversions(const InversionOperands& operands) {
  if (operands.precision != Precision::i32 || operands.n > INT32_MAX)
    throw Skip("rocSPARSE inverts only 32-bit permutations");
  return only(
      {"rocSPARSE inverse_permutation", [operands, handle = rocsparse_on_session_stream()](const Queue&) {
         check_rocsparse(rocsparse_inverse_permutation(
             handle.get(), static_cast<rocsparse_int>(operands.n), Untyped{operands.p}, Untyped{operands.q},
             operands.base == 0 ? rocsparse_index_base_zero : rocsparse_index_base_one));
       }});
}

}  // namespace

void add_permutation_rocsparse() {
  Peers<InversionOperands>::all().add(Contender::vendor, rocsparse_inversions);
}

}  // namespace minimove::driver
