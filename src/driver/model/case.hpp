// One typed case: what a deck's sweeps expand to, in either dialect.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include "driver/support/errors.hpp"

namespace minimove::driver {

using std::int32_t;
using std::int64_t;
using std::uint64_t;

// The deck's name for each value is in keys.cpp, in this order.
enum class Precision { f32_r, f64_r, f32_c, f64_c, i32, i64 };
enum class Contender { baseline, tuned, kokkos_kernels, vendor, gpu32, gpu64 };
enum class Trans { n, t, c };
enum class HybPartition { automatic, user, max };
enum class Pattern { random, near_identity, identity, reverse, rotate, block, bit_reverse };
enum class Init { random, rand_int, hpl, trig_float, nan };
enum class HostMemory { pageable, pinned };
enum class DeviceMemory { device, managed };
enum class Cache { warm, cold };
enum class Launch { direct, graph };
enum class MatrixKind {
  file,
  stencil5,
  stencil7,
  stencil9,
  stencil27,
  uniform,
  rmat,
  band,
  random,
  laplace_2d,
  laplace_3d,
  tridiagonal,
  pentadiagonal,
  zero,
};

const std::string& name_of(Precision precision);
const std::string& name_of(Contender variant);
const std::string& name_of(HybPartition partition);
const std::string& name_of(MatrixKind kind);

inline bool is_index(Precision p) { return p == Precision::i32 || p == Precision::i64; }
inline bool is_complex(Precision p) { return p == Precision::f32_c || p == Precision::f64_c; }
inline bool is_single(Precision p) { return p == Precision::f32_r || p == Precision::f32_c; }
inline bool is_peer(Contender v) { return v == Contender::kokkos_kernels || v == Contender::vendor; }
inline int size_of(Precision p) {
  return p == Precision::f32_r || p == Precision::i32 ? 4 : p == Precision::f64_c ? 16 : 8;
}

/// A count that the deck leaves to the program.
inline constexpr int64_t unset = INT64_MIN;

struct MatrixSpec {
  MatrixKind kind = MatrixKind::file;
  std::string file;
  int64_t grid = unset, rows = unset, cols = unset, scale = unset;
  int64_t per_row = 16, width = 15, dense_rows = 0;
  int64_t dimx = unset, dimy = unset, dimz = unset;
  int64_t ll = -2, l = -1, u = 1, uu = 2;
};

struct MatrixShape {
  int64_t rows = 0, cols = 0, nnz = 0;
  int64_t ell_width = 0, coo_nnz = 0;
};

struct Function;

/// docs/decks.md describes each key.
struct Case {
  const Function* function = nullptr;
  Location where;
  std::string directory;  ///< Relative paths start here.
  std::string name, category, note, skip;
  Precision precision = Precision::f64_r;
  Contender variant = Contender::tuned;

  int64_t n = unset, incx = 1, incy = 1, ldd = unset, elem_size = unset;
  int64_t rows = unset, cols = unset, lda = unset, ldb = unset;
  int64_t batch_count = 1, stride_x = unset, stride_y = unset;
  HostMemory host_memory = HostMemory::pageable;

  MatrixSpec matrix;
  MatrixShape file_shape;  ///< Of the matrix or `p` file, once it has been checked; nnz counts duplicates.
  Trans trans = Trans::n;
  std::complex<double> alpha = 1, beta = 0;
  HybPartition partition = HybPartition::automatic;
  int64_t ell_width = unset, ell_factor = unset, base = 0;
  Pattern pattern = Pattern::random;
  std::string x, y, p, save;

  int64_t seed = 1, guard = 1024, repeat = 1;
  Init init = Init::random;
  DeviceMemory memory = DeviceMemory::device;
  bool verify = true, norm_check = false, check_status = false;
  double tolm = 0;

  bool timing = true;
  int64_t iters = unset, cold_iters = unset, calls_per_sample = unset;
  Cache cache = Cache::warm;
  Launch launch = Launch::direct;

  double memory_share = 0, cache_multiple = 0, weight = 0, floor = 0;
  double max_noise = 0.05, max_spread = 0.05;

  /// Keys that this case has had to drop, and why. That is fine if another case of its sweep uses them.
  std::vector<std::pair<std::string, std::string>> dropped;

  std::string path(const std::string& file) const {
    return file.empty() || file[0] == '/' || directory.empty() ? file : directory + "/" + file;
  }
  bool sized_by_machine() const { return memory_share > 0 || cache_multiple > 0; }
};

}  // namespace minimove::driver
