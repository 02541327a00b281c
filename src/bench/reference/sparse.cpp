#include "bench/reference/sparse.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace reference {
namespace {

/// The type in which sums are taken, and what it takes to move between it and T.
template <class T>
struct Wide {
  using Real = T;
  using Type = long double;
  static Type from(T value) { return value; }
  static Type coefficient(std::complex<double> value) { return static_cast<T>(value.real()); }
  static Type times(Type a, Type b) { return a * b; }
  static Type conjugate(Type value) { return value; }
  static long double size(Type value) { return std::abs(value); }
};

template <class R>
struct Wide<std::complex<R>> {
  using Real = R;
  using Type = std::complex<long double>;
  static Type from(std::complex<R> value) { return value; }
  static Type coefficient(std::complex<double> value) { return std::complex<R>(value); }
  static Type times(Type a, Type b) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  }
  static Type conjugate(Type value) { return std::conj(value); }
  static long double size(Type value) { return std::abs(value.real()) + std::abs(value.imag()); }
};

template <class T>
struct Sum {
  using W = Wide<T>;
  using Limits = std::numeric_limits<typename W::Real>;
  typename W::Type value = 0;
  long double size = 0;  ///< Of the finite terms.
  double largest_factor = 0;
  double smallest_beside_infinity = HUGE_VAL;  ///< Of the factors whose partner is infinite.
  float smallest_term = std::numeric_limits<float>::max();
  std::uint32_t terms = 0;

  static bool is_finite(long double size) { return size <= std::numeric_limits<long double>::max(); }

  void add(typename W::Type a, typename W::Type x) {
    value += W::times(a, x);
    ++terms;
    const long double term = W::size(a) * W::size(x);
    if (std::isinf(term))
      smallest_beside_infinity = std::min<long double>({smallest_beside_infinity, W::size(a), W::size(x)});
    if (!is_finite(term)) return;
    size += term;
    largest_factor = std::max(largest_factor, static_cast<double>(std::max(W::size(a), W::size(x))));
    if (term < smallest_term) smallest_term = static_cast<float>(term);
  }

  /// Summing k products in any order errs by at most about k half-epsilons of their sizes' sum. Complex
  /// products double the count, and alpha, beta and the final rounding add a few more.
  Expected finish(typename W::Type alpha, typename W::Type beta, const T& y) const {
    const typename W::Type old = W::size(beta) == 0 ? 0 : W::from(y);
    const long double gain = W::size(alpha);
    const long double steps = terms + 4.0L;
    const long double kept = W::size(beta) * W::size(old);
    const long double scale = gain * size + (is_finite(kept) ? kept : 0);
    const long double bound = steps * (Limits::epsilon() * scale + Limits::denorm_min() * (1 + gain));
    const typename W::Type exact = W::times(alpha, gain == 0 ? 0 : value) + W::times(beta, old);
    Expected expected{std::complex<double>(static_cast<T>(exact)), static_cast<double>(bound)};

    // A kernel may apply alpha to the sum, to each product, or first to either factor.
    const long double highest = std::max({size, scale, gain * largest_factor});
    const bool overflows = highest * (1 + steps * Limits::epsilon()) > Limits::max();
    const bool finite_terms = is_finite(W::size(value));
    expected.may_overflow = overflows;
    expected.may_be_finite = W::size(exact) - bound <= Limits::max();
    expected.may_be_nan =
        gain == 0 && (!finite_terms || size * (1 + steps * Limits::epsilon()) > Limits::max());
    if (scale > 0) {
      expected.underflow = static_cast<double>(
          2 * steps * Limits::min() * ((1 + gain) * (gain > 0 ? 1 + largest_factor : 1) + W::size(beta)));
    }
    // If alpha flushes such a factor to 0, the infinity becomes a NaN.
    if (gain > 0 && gain * smallest_beside_infinity < 2 * Limits::min()) expected.underflow = HUGE_VAL;
    if (gain > 0 && terms > 0) {
      expected.hides_smallest = !is_finite(W::size(exact)) || gain * smallest_term <= 4 * bound;
      expected.hides_typical = gain * size <= 8 * bound * terms && size > 0;
    }
    return expected;
  }
};

bool is_finite(std::complex<double> value) {
  return std::isfinite(value.real()) && std::isfinite(value.imag());
}

}  // namespace

template <class T>
std::vector<Expected> spmv(char trans, std::complex<double> alpha_given, const Pattern& a, const T* val,
                           const T* x, std::complex<double> beta_given, const T* y) {
  using W = Wide<T>;
  const auto alpha = W::coefficient(alpha_given);
  const auto beta = W::coefficient(beta_given);
  std::vector<Expected> expected(trans == 'N' ? a.rows : a.cols);
  if (trans == 'N') {
    for (int64_t row = 0; row < a.rows; ++row) {
      Sum<T> sum;
      for (int64_t e = a.row_ptr[row]; e < a.row_ptr[row + 1]; ++e)
        sum.add(W::from(val[e]), W::from(x[a.col[e]]));
      expected[row] = sum.finish(alpha, beta, y[row]);
    }
    return expected;
  }
  std::vector<Sum<T>> sums(a.cols);
  for (int64_t row = 0; row < a.rows; ++row) {
    for (int64_t e = a.row_ptr[row]; e < a.row_ptr[row + 1]; ++e) {
      sums[a.col[e]].add(trans == 'C' ? W::conjugate(W::from(val[e])) : W::from(val[e]), W::from(x[row]));
    }
  }
  for (int64_t col = 0; col < a.cols; ++col) expected[col] = sums[col].finish(alpha, beta, y[col]);
  return expected;
}

#define REFERENCE_INSTANTIATE_SPMV(T)                                                                 \
  template std::vector<Expected> spmv(char, std::complex<double>, const Pattern&, const T*, const T*, \
                                      std::complex<double>, const T*);
REFERENCE_INSTANTIATE_SPMV(float)
REFERENCE_INSTANTIATE_SPMV(double)
REFERENCE_INSTANTIATE_SPMV(std::complex<float>)
REFERENCE_INSTANTIATE_SPMV(std::complex<double>)

bool within_bound(const Expected& expected, std::complex<double> found, bool complex) {
  if (is_finite(expected.value)) {
    const std::complex<double> error = found - expected.value;
    return is_finite(found) && std::max(std::abs(error.real()), std::abs(error.imag())) <= expected.bound;
  }
  const auto has_nan = [](std::complex<double> value) {
    return std::isnan(value.real()) || std::isnan(value.imag());
  };
  if (!has_nan(expected.value) && has_nan(found)) return false;
  // Which part of a complex product turns NaN or infinite depends on the order of its factors.
  if (complex) return !is_finite(found);
  return has_nan(expected.value) ? has_nan(found) : found == expected.value;
}

Finding judge(const Expected& expected, std::complex<double> found, bool complex) {
  if (within_bound(expected, found, complex)) return Finding::right;
  if (is_finite(found)) {
    if (!is_finite(expected.value)) return expected.may_be_finite ? Finding::overflow : Finding::wrong;
    const bool near = within_bound({expected.value, expected.bound + expected.underflow}, found, complex);
    return near ? Finding::underflow : Finding::wrong;
  }
  if (expected.may_be_nan && (complex || std::isnan(found.real()))) return Finding::right;
  if (expected.may_overflow) return Finding::overflow;
  return std::isinf(expected.underflow) ? Finding::underflow : Finding::wrong;
}

bool within_upstream_tolerance(std::complex<double> expected, std::complex<double> found, bool single,
                               double scale) {
  const double tolerance = scale * (single ? 1e-3 : 1e-10);
  const double epsilon =
      single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  const auto near = [&](double want, double got) {
    return std::abs(want - got) <= 4 * std::max(std::abs(want) * tolerance, 10 * epsilon);
  };
  if (!is_finite(expected)) return !is_finite(found);
  return near(expected.real(), found.real()) && near(expected.imag(), found.imag());
}

int64_t longest_row(const Pattern& a) {
  int64_t longest = 0;
  for (int64_t row = 0; row < a.rows; ++row) longest = std::max(longest, a.row_ptr[row + 1] - a.row_ptr[row]);
  return longest;
}

int64_t entries_past(const Pattern& a, int64_t width) {
  int64_t count = 0;
  for (int64_t row = 0; row < a.rows; ++row)
    count += std::max<int64_t>(0, a.row_ptr[row + 1] - a.row_ptr[row] - width);
  return count;
}

Hyb to_hyb(const Pattern& a, const std::byte* val, int64_t size, int64_t width, int base) {
  Hyb hyb;
  hyb.ell_col.assign(a.rows * width, -1);
  hyb.ell_val.assign(a.rows * width * size, std::byte{0});
  for (int64_t row = 0; row < a.rows; ++row) {
    for (int64_t e = a.row_ptr[row], slot = 0; e < a.row_ptr[row + 1]; ++e, ++slot) {
      if (slot < width) {
        hyb.ell_col[slot * a.rows + row] = a.col[e] + base;
        std::memcpy(&hyb.ell_val[(slot * a.rows + row) * size], val + e * size, size);
      } else {
        hyb.coo_row.push_back(static_cast<int32_t>(row + base));
        hyb.coo_col.push_back(a.col[e] + base);
        hyb.coo_val.insert(hyb.coo_val.end(), val + e * size, val + (e + 1) * size);
      }
    }
  }
  return hyb;
}

}  // namespace reference
