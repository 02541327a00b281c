#include "minimove/core/arguments.hpp"

namespace minimove::detail {

void require_storage(const char* routine, const char* name, const void* data, uint64_t extent,
                     int64_t needed) {
  if (needed <= 0) return;
  if (data == nullptr) throw InvalidPointer(routine, name, " is null, but must hold ", needed, " elements");
  if (extent < static_cast<uint64_t>(needed)) {
    throw InvalidSize(routine, name, " holds ", extent, " elements, but must hold ", needed);
  }
}

int64_t checked_extent(const char* routine, int64_t a, int64_t b, int64_t c) {
  if (a != 0 && b > (INT64_MAX - c) / a) {
    throw InvalidSize(routine, "the size ", a, " * ", b, " + ", c, " overflows 64 bits");
  }
  return a * b + c;
}

void require_disjoint(const char* routine, const char* names, const void* a, int64_t a_bytes, const void* b,
                      int64_t b_bytes) {
  const int64_t distance = reinterpret_cast<std::intptr_t>(b) - reinterpret_cast<std::intptr_t>(a);
  if (a_bytes > 0 && b_bytes > 0 && distance < a_bytes && -distance < b_bytes) {
    throw InvalidValue(routine, names, " overlap: they hold ", a_bytes, " and ", b_bytes, " bytes and start ",
                       distance, " bytes apart");
  }
}

void require_base(const char* routine, int base) {
  if (base != 0 && base != 1) throw InvalidValue(routine, "base is ", base, ", but must be 0 or 1");
}

}  // namespace minimove::detail
