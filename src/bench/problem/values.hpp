// The data that arrays start with.
#pragma once

#include <functional>

#include "bench/problem/random.hpp"
#include "common/functions/permutation.hpp"
#include "common/matrix/csr.hpp"
#include "common/model/case.hpp"
#include "common/support/buffer.hpp"

namespace minimove::driver {

/// Writes elements [first, first + count) to `out`. Any range gives the same elements.
using Fill = std::function<void(std::byte* out, int64_t first, int64_t count)>;

/// Arbitrary bit patterns, with a NaN of random payload in about one word of 16.
Fill random_bits(int64_t elem_size, int64_t seed, Stream stream);

/// Values to compute with. Those of Init::random are from 0.5 to 1 in size, so that no term is too small to
/// miss.
Fill numbers(Precision precision, Init init, int64_t seed, Stream stream, int64_t n);

/// From 1 to 4 in size, with random signs, so that sums of up to 2^31 products are exact in single precision.
Fill small_whole_numbers(Precision precision, int64_t seed, Stream stream);

/// For data that is only moved: random bits, unless the case asks for an initialisation.
Fill moved_data(const Case& c, int64_t elem_size, Stream stream, int64_t n);

/// A permutation of [base, n + base), as i32 or i64. Each entry is computed on its own.
Fill permutation(Pattern pattern, Precision precision, int64_t n, int64_t base, int64_t seed);

// `source` must outlive the fill.
Fill converted(Precision precision, const Numbers& source);
Fill copied(const void* source, int64_t elem_size);

/// The same elements, from `origin` on.
inline Fill shifted(Fill fill, int64_t origin) {
  return [fill = std::move(fill), origin](std::byte* out, int64_t first, int64_t count) {
    fill(out, origin + first, count);
  };
}

/// `count` elements of a fill, made in parallel.
Bytes materialise(const Fill& fill, int64_t count, int64_t elem_size);

/// Element i of an array of the given precision.
std::complex<double> element(Precision precision, const std::byte* array, int64_t i);

/// Writes n elements as an n x 1 array that reads back without loss. Another vector at `path` is kept.
void write_matrix_market(const std::string& path, Precision precision, const std::byte* array, int64_t n);

/// Calls use(T()) with float, double or their std::complex.
template <class Use>
decltype(auto) with_value_type(Precision precision, const Use& use) {
  if (precision == Precision::f32_r) return use(float());
  if (precision == Precision::f64_r) return use(double());
  if (precision == Precision::f32_c) return use(std::complex<float>());
  return use(std::complex<double>());
}

/// A value as a real or a complex T.
template <class T>
T scalar_of(std::complex<double> value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.real());
  } else {
    using Real = typename T::value_type;
    return T(static_cast<Real>(value.real()), static_cast<Real>(value.imag()));
  }
}

/// Calls use(I()) with int32_t or int64_t.
template <class Use>
decltype(auto) with_index_type(Precision precision, const Use& use) {
  if (precision == Precision::i32) return use(int32_t());
  return use(int64_t());
}

}  // namespace minimove::driver
