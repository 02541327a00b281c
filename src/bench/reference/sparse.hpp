// Plain serial sparse routines, straight from the original CSR. They share no code with the library.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace reference {

using std::int32_t;
using std::int64_t;

/// Indexed from 0.
struct Pattern {
  int64_t rows, cols;
  const int64_t* row_ptr;
  const int32_t* col;
};

/// One element of y, and how far from it any order of summation can land.
struct Expected {
  std::complex<double> value;
  double bound;
  double underflow = 0;         ///< How much further it can land if small numbers are flushed to 0.
  bool may_overflow = false;    ///< Whether some order leaves the type's range, on finite numbers.
  bool may_be_finite = true;    ///< False if the value is past that range by more than the bound.
  bool may_be_nan = false;      ///< alpha is 0, and A * x need not be finite.
  bool hides_smallest = false;  ///< Whether the loss of its smallest term might stay within the bound.
  bool hides_typical = false;   ///< The same, for a term of about the mean size.
};

/// y = alpha * op(A) * x + beta * y in extended precision. T is float, double or their std::complex.
template <class T>
std::vector<Expected> spmv(char trans, std::complex<double> alpha, const Pattern& a, const T* val, const T* x,
                           std::complex<double> beta, const T* y);

/// Whether a computed element is within the bound. A NaN or an infinity passes only where one is expected.
bool within_bound(const Expected& expected, std::complex<double> found, bool complex);

/// Neither right nor wrong is what a correct kernel can give once a step has left the type's range.
enum class Finding { right, overflow, underflow, wrong };
Finding judge(const Expected& expected, std::complex<double> found, bool complex);

/// rocSPARSE's own test of a result, with its tolerance times `scale`.
bool within_upstream_tolerance(std::complex<double> expected, std::complex<double> found, bool single,
                               double scale);

int64_t longest_row(const Pattern& a);
int64_t entries_past(const Pattern& a, int64_t width);

/// The HYB arrays of a matrix whose values take `size` bytes each.
struct Hyb {
  std::vector<int32_t> ell_col, coo_row, coo_col;
  std::vector<std::byte> ell_val, coo_val;
};
Hyb to_hyb(const Pattern& a, const std::byte* val, int64_t size, int64_t width, int base);

}  // namespace reference
