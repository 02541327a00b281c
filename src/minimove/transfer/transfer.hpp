// Strided copies between host and device. Elements move as raw bytes, and gaps keep their contents.
#pragma once

#include <memory>

#include "minimove/core/arguments.hpp"
#include "minimove/core/variant.hpp"

namespace minimove {

namespace detail {
struct Staging;
}

/// The pinned buffers that transfers pass through. Make one and reuse it, from one host thread at a time.
class TransferWorkspace {
 public:
  static constexpr int64_t default_bytes = int64_t{32} << 20;

  /// staging_bytes: 64 bytes to 64 MiB in all.
  explicit TransferWorkspace(Variant variant = Variant::tuned, int64_t staging_bytes = default_bytes);

  Variant variant() const { return variant_; }
  /// The pinned memory held: none where a host back end copies directly.
  int64_t bytes() const;
  detail::Staging* staging() const { return staging_.get(); }

 private:
  Variant variant_;
  std::shared_ptr<detail::Staging> staging_;
};

namespace detail {

/// One side of a transfer: its storage, and its increment or leading dimension in elements.
struct TransferSide {
  const void* data;
  uint64_t bytes;
  int64_t leading;
};

/// A vector travels as a matrix of one row, whose leading dimension is the increment.
struct TransferCall {
  const char* routine;
  bool to_device, blocking;
  int64_t rows, cols, elem_size;
  TransferSide from, to;
};

void transfer(const Exec& exec, const TransferCall& call, const TransferWorkspace& workspace);

template <class Space, class View>
TransferSide transfer_side(const char* routine, const View& view, int64_t leading) {
  using T = typename View::const_value_type;
  return {(require_contiguous(routine, stride_of(view)), view.data()), view.extent(0) * sizeof(T), leading};
}

template <bool ToDevice, class From, class To>
void transfer_views(const char* routine, bool blocking, const Exec& exec, int64_t rows, int64_t cols,
                    int64_t elem_size, const From& from, int64_t from_leading, const To& to,
                    int64_t to_leading, const TransferWorkspace& workspace) {
  static_assert(!std::is_const_v<typename To::value_type>, "the destination must be writable");
  using FromSpace = std::conditional_t<ToDevice, Kokkos::HostSpace, DeviceSpace>;
  using ToSpace = std::conditional_t<ToDevice, DeviceSpace, Kokkos::HostSpace>;
  transfer(exec,
           {routine, ToDevice, blocking, rows, cols, elem_size,
            transfer_side<FromSpace>(routine, from, from_leading),
            transfer_side<ToSpace>(routine, to, to_leading)},
           workspace);
}

}  // namespace detail

// In all of these the Views are storage of any value type, and an element is elem_size bytes of it.
// The plain forms block until the data has arrived. The _async forms return at once where the host
// memory is pinned; with pageable memory they return when the host memory has been read or written.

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
