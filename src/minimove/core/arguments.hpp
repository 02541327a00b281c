// Checks that the public entry points share.
#pragma once

#include "minimove/core/error.hpp"
#include "minimove/core/kokkos.hpp"
#include "minimove/core/overlap.hpp"

namespace minimove::detail {

template <class View, class Space>
inline constexpr bool reachable_from =
    Kokkos::SpaceAccessibility<Space, typename View::memory_space>::accessible;

/// What an entry point asks of an argument's type. Every type has an answer, so that a wrong one meets a
/// single static_assert and no further errors.
template <class View, class = void>
struct Argument {
  using Value = void;
  static constexpr int rank = -1;
  static constexpr bool on_device = false, on_host = false, writable = false;
};

template <class View>
struct Argument<View, std::void_t<typename View::memory_space, decltype(int(View::rank))>> {
  using Value = typename View::non_const_value_type;
  static constexpr int rank = int(View::rank);
  static constexpr bool on_device = reachable_from<View, Exec>;
  static constexpr bool on_host = reachable_from<View, HostExec>;
  static constexpr bool writable = !std::is_const_v<typename View::value_type>;
};

template <class View>
using ValueOf = typename Argument<View>::Value;

/// A rank-1 View of T that kernels can read, or write.
template <class View, class T = ValueOf<View>>
inline constexpr bool is_input =
    Argument<View>::rank == 1 && Argument<View>::on_device&& std::is_same_v<ValueOf<View>, T>;
template <class View, class T = ValueOf<View>>
inline constexpr bool is_output = is_input<View, T>&& Argument<View>::writable;

/// The same, or a rank-2 View whose columns are such vectors.
template <class View, class T>
inline constexpr bool holds_vectors = (Argument<View>::rank == 1 || Argument<View>::rank == 2) &&
                                      Argument<View>::on_device&& std::is_same_v<ValueOf<View>, T>;

template <class View>
inline constexpr bool is_integer_input = is_input<View>&& std::is_integral_v<ValueOf<View>>;

/// The distance between a rank-1 View's elements.
template <class View>
int64_t stride_of(const View& view) {
  return view.extent(0) > 1 ? static_cast<int64_t>(view.stride(0)) : 1;
}

/// All that a rank-1 View spans, gaps included.
template <class T, class Space = DeviceSpace, class View>
Span<T, Space> storage_of(const View& view) {
  return Span<T, Space>(view.data(), view.extent(0) > 0 ? (view.extent(0) - 1) * stride_of(view) + 1 : 0);
}

template <class T, class View>
StridedSpan<T> strided_span_of(const View& view) {
  return StridedSpan<T>(view.data(), Kokkos::LayoutStride(view.extent(0), stride_of(view)));
}

void require_contiguous(const char* routine, int64_t stride);

/// Strips a caller's contiguous rank-1 View down to what the compiled kernels take.
template <class T, class View>
Span<T> span_of(const char* routine, const View& view) {
  require_contiguous(routine, stride_of(view));
  return Span<T>(view.data(), view.extent(0));
}

/// Throws unless an argument has storage for `needed` elements.
void require_storage(const char* routine, const char* name, const void* data, uint64_t extent,
                     int64_t needed);

template <class View>
void require_storage(const char* routine, const char* name, const View& view, int64_t needed) {
  require_storage(routine, name, view.data(), view.extent(0), needed);
}

/// Throws InvalidSize if an argument has more elements than the matrix uses, which is a sign of a wrong size.
void require_no_more(const char* routine, const char* name, uint64_t extent, int64_t needed);

/// a * b + c, or InvalidSize if that is past 64 bits.
int64_t checked_extent(const char* routine, int64_t a, int64_t b, int64_t c = 0);

/// Throws InvalidValue if two arguments share a byte.
void require_disjoint(const char* routine, const char* names, const void* a, int64_t a_bytes, const void* b,
                      int64_t b_bytes);

/// The same for two vectors, which may be interleaved.
void require_disjoint(const char* routine, const char* names, int64_t element_bytes, const Elements& a,
                      const Elements& b);

/// The extent of two Views, or InvalidSize if they differ.
int64_t same_extent(const char* routine, const char* names, uint64_t a, uint64_t b);

void require_base(const char* routine, int base);

}  // namespace minimove::detail
