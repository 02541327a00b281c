// Strided copies between host and device. Elements move as raw bytes, and gaps keep their contents.
#pragma once

#include "minimove/core/arguments.hpp"
#include "minimove/core/method.hpp"
#include "minimove/core/scratch.hpp"

namespace minimove {

/// The pinned buffers that transfers pass through. Make one and reuse it. A call on another instance, or at
/// the same time as another, allocates buffers of its own.
class TransferWorkspace {
 public:
  static constexpr int64_t default_bytes = int64_t{32} << 20;

  /// Of the size that a tuned method asks for, or else of default_bytes.
  explicit TransferWorkspace(const Method& method = {})
      : TransferWorkspace(method, method.tuned() ? method.thresholds.staging_bytes : default_bytes) {}
  /// staging_bytes: 64 bytes to 64 MiB in all.
  explicit TransferWorkspace(const Method& method, int64_t staging_bytes);

  const Method& method() const { return method_; }
  Variant variant() const { return method_.variant(); }
  /// The pinned memory held: none where a host back end copies directly.
  int64_t bytes() const { return bytes_; }
  const detail::Scratch& scratch() const { return staging_; }

 private:
  Method method_;
  int64_t bytes_ = 0;
  detail::Scratch staging_;
};

namespace detail {

/// One side of a transfer: its storage, and its increment or leading dimension in elements.
struct TransferSide {
  const void* data;
  uint64_t bytes;
  int64_t leading;
  bool pinned;  ///< As far as the type of its View tells.
};

/// A vector travels as a matrix of one row, whose leading dimension is the increment.
struct TransferCall {
  const char* routine;
  bool to_device, blocking;
  int64_t rows, cols, elem_size;
  TransferSide from, to;
};

void transfer(const Exec& exec, const TransferCall& call, const TransferWorkspace& workspace);

template <class View>
TransferSide transfer_side(const View& view, int64_t leading) {
  using T = typename View::const_value_type;
  return {view.data(), storage_of<T, typename View::memory_space>(view).extent(0) * sizeof(T), leading,
          on_gpu && std::is_same_v<typename View::memory_space, PinnedSpace>};
}

template <bool ToDevice, class From, class To>
void transfer_views(const char* routine, bool blocking, const Exec& exec, int64_t rows, int64_t cols,
                    int64_t elem_size, const From& from, int64_t from_leading, const To& to,
                    int64_t to_leading, const TransferWorkspace& workspace) {
  using Source = Argument<From>;
  using Target = Argument<To>;
  constexpr bool from_fits = Source::rank == 1 && (ToDevice ? Source::on_host : Source::on_device);
  constexpr bool to_fits =
      Target::rank == 1 && Target::writable && (ToDevice ? Target::on_device : Target::on_host);
  static_assert(
      from_fits,
      "minimove: the source, x or a, must be a rank-1 View: on the host for a set, on the device for a get");
  static_assert(!from_fits || to_fits,
                "minimove: the destination, y or b, must be a writable rank-1 View: on the device for a set, "
                "on the host for a get");
  if constexpr (from_fits && to_fits) {
    require_contiguous(routine, stride_of(from));
    require_contiguous(routine, stride_of(to));
    transfer(exec,
             {routine, ToDevice, blocking, rows, cols, elem_size, transfer_side(from, from_leading),
              transfer_side(to, to_leading)},
             workspace);
  }
}

template <class Dst, class Src>
void copy_views(const char* routine, bool blocking, const Exec& exec, const Dst& dst, const Src& src,
                const TransferWorkspace& workspace) {
  using To = Argument<Dst>;
  using From = Argument<Src>;
  constexpr bool to_device = To::on_device && From::on_host;
  constexpr bool dst_fits = To::rank == 1 && To::writable;
  constexpr bool src_fits = From::rank == 1 && std::is_same_v<ValueOf<Src>, ValueOf<Dst>>;
  constexpr bool crosses = to_device || (To::on_host && From::on_device);
  static_assert(dst_fits, "minimove::copy: dst must be a writable rank-1 View");
  static_assert(!dst_fits || src_fits,
                "minimove::copy: src must be a rank-1 View of the same value type as dst");
  static_assert(!dst_fits || !src_fits || crosses,
                "minimove::copy: one of dst and src must be on the host, and the other on the device");
  if constexpr (dst_fits && src_fits && crosses) {
    const int64_t n = same_extent(routine, "dst and src", dst.extent(0), src.extent(0));
    transfer(exec,
             {routine, to_device, blocking, 1, n, sizeof(ValueOf<Dst>), transfer_side(src, stride_of(src)),
              transfer_side(dst, stride_of(dst))},
             workspace);
  }
}

}  // namespace detail

// The plain forms block until the data has arrived. The _async forms return at once where the host
// memory is pinned; with pageable memory they return when the host memory has been read or written.

/// dst(i) = src(i), between a host View and a device View of the same extent and any strides.
template <class Dst, class Src>
void copy(const Exec& exec, const Dst& dst, const Src& src, const TransferWorkspace& workspace) {
  detail::copy_views("copy", true, exec, dst, src, workspace);
}

template <class Dst, class Src>
void copy_async(const Exec& exec, const Dst& dst, const Src& src, const TransferWorkspace& workspace) {
  detail::copy_views("copy_async", false, exec, dst, src, workspace);
}

// The rest are as in rocBLAS. The Views are contiguous storage of any value type, and an element is elem_size
// bytes of it.

/// y[i * incy] = x[i * incx] for i in [0, n), from host x to device y.
template <class X, class Y>
void set_vector(const Exec& exec, int64_t n, int64_t elem_size, const X& x, int64_t incx, const Y& y,
                int64_t incy, const TransferWorkspace& workspace) {
  detail::transfer_views<true>("set_vector", true, exec, 1, n, elem_size, x, incx, y, incy, workspace);
}

/// The same from device x to host y.
template <class X, class Y>
void get_vector(const Exec& exec, int64_t n, int64_t elem_size, const X& x, int64_t incx, const Y& y,
                int64_t incy, const TransferWorkspace& workspace) {
  detail::transfer_views<false>("get_vector", true, exec, 1, n, elem_size, x, incx, y, incy, workspace);
}

template <class X, class Y>
void set_vector_async(const Exec& exec, int64_t n, int64_t elem_size, const X& x, int64_t incx, const Y& y,
                      int64_t incy, const TransferWorkspace& workspace) {
  detail::transfer_views<true>("set_vector_async", false, exec, 1, n, elem_size, x, incx, y, incy, workspace);
}

template <class X, class Y>
void get_vector_async(const Exec& exec, int64_t n, int64_t elem_size, const X& x, int64_t incx, const Y& y,
                      int64_t incy, const TransferWorkspace& workspace) {
  detail::transfer_views<false>("get_vector_async", false, exec, 1, n, elem_size, x, incx, y, incy,
                                workspace);
}

/// Copies a column-major rows x cols matrix from host a to device b.
template <class A, class B>
void set_matrix(const Exec& exec, int64_t rows, int64_t cols, int64_t elem_size, const A& a, int64_t lda,
                const B& b, int64_t ldb, const TransferWorkspace& workspace) {
  detail::transfer_views<true>("set_matrix", true, exec, rows, cols, elem_size, a, lda, b, ldb, workspace);
}

/// The same from device a to host b.
template <class A, class B>
void get_matrix(const Exec& exec, int64_t rows, int64_t cols, int64_t elem_size, const A& a, int64_t lda,
                const B& b, int64_t ldb, const TransferWorkspace& workspace) {
  detail::transfer_views<false>("get_matrix", true, exec, rows, cols, elem_size, a, lda, b, ldb, workspace);
}

template <class A, class B>
void set_matrix_async(const Exec& exec, int64_t rows, int64_t cols, int64_t elem_size, const A& a,
                      int64_t lda, const B& b, int64_t ldb, const TransferWorkspace& workspace) {
  detail::transfer_views<true>("set_matrix_async", false, exec, rows, cols, elem_size, a, lda, b, ldb,
                               workspace);
}

template <class A, class B>
void get_matrix_async(const Exec& exec, int64_t rows, int64_t cols, int64_t elem_size, const A& a,
                      int64_t lda, const B& b, int64_t ldb, const TransferWorkspace& workspace) {
  detail::transfer_views<false>("get_matrix_async", false, exec, rows, cols, elem_size, a, lda, b, ldb,
                                workspace);
}

}  // namespace minimove
