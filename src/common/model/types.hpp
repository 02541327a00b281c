// The small types that the rest of the model is made of.
#pragma once

#include <cstdint>

#include "common/support/text.hpp"

namespace minimove::driver {

using std::int32_t;
using std::int64_t;
using std::uint64_t;

/// A count that the deck leaves to the program.
inline constexpr int64_t unset = INT64_MIN;

enum class Precision { f32_r, f64_r, f32_c, f64_c, i32, i64 };
inline const Names precision_names{"f32_r", "f64_r", "f32_c", "f64_c", "i32", "i64"};
inline const std::string& name_of(Precision p) { return precision_names[static_cast<size_t>(p)]; }

enum class Contender { baseline, tuned, kokkos_kernels, vendor, gpu32, gpu64 };
inline const Names variant_names{"baseline", "tuned", "kokkos-kernels", "vendor", "gpu-32", "gpu-64"};
inline const std::string& name_of(Contender v) { return variant_names[static_cast<size_t>(v)]; }

inline bool is_index(Precision p) { return p == Precision::i32 || p == Precision::i64; }
inline bool is_complex(Precision p) { return p == Precision::f32_c || p == Precision::f64_c; }
inline bool is_single(Precision p) { return p == Precision::f32_r || p == Precision::f32_c; }
inline bool is_peer(Contender v) { return v == Contender::kokkos_kernels || v == Contender::vendor; }
inline int size_of(Precision p) {
  return p == Precision::f32_r || p == Precision::i32 ? 4 : p == Precision::f64_c ? 16 : 8;
}

}  // namespace minimove::driver
