// Checks that the public entry points share.
#pragma once

#include "minimove/core/error.hpp"
#include "minimove/core/kokkos.hpp"

namespace minimove::detail {

template <class View, class Space>
inline constexpr bool reachable_from =
    Kokkos::SpaceAccessibility<Space, typename View::memory_space>::accessible;

/// Strips a caller's rank-1 View down to what the compiled kernels take.
template <class T, class Space = DeviceSpace, class View>
Span<T, Space> span_of(const char* routine, const View& view) {
  static_assert(int(View::rank) == 1, "a rank-1 View is expected");
  static_assert(std::is_same_v<std::remove_const_t<T>, typename View::non_const_value_type>,
                "the Views must have the same value type");
  static_assert(reachable_from<View, typename Space::execution_space>,
                "the View is in the wrong memory space for this argument");
  if (view.extent(0) > 1 && view.stride(0) != 1) {
    throw InvalidValue(routine, "a View has stride ", view.stride(0),
                       "; pass contiguous storage, and the stride as an increment");
  }
  return Span<T, Space>(view.data(), view.extent(0));
}

/// Throws unless an argument has storage for `needed` elements.
void require_storage(const char* routine, const char* name, const void* data, uint64_t extent,
                     int64_t needed);

template <class View>
void require_storage(const char* routine, const char* name, const View& view, int64_t needed) {
  require_storage(routine, name, view.data(), view.extent(0), needed);
}

/// a * b + c, or InvalidSize if that is past 64 bits.
int64_t checked_extent(const char* routine, int64_t a, int64_t b, int64_t c = 0);

/// Throws InvalidValue if two arguments share a byte.
void require_disjoint(const char* routine, const char* names, const void* a, int64_t a_bytes, const void* b,
                      int64_t b_bytes);

void require_base(const char* routine, int base);

}  // namespace minimove::detail
