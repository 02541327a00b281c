#include "minimove/core/arguments.hpp"

namespace minimove::detail {

void require_contiguous(const char* routine, int64_t stride) {
  if (stride != 1)
    throw InvalidValue(routine, "a View has stride ", stride, ", but this argument must be contiguous");
}

void require_storage(const char* routine, const char* name, const void* data, uint64_t extent,
                     int64_t needed) {
  if (needed <= 0) return;
  if (data == nullptr) throw InvalidPointer(routine, name, " is null, but must hold ", needed, " elements");
  if (extent < static_cast<uint64_t>(needed)) {
    throw InvalidSize(routine, name, " holds ", extent, " elements, but must hold ", needed);
  }
}

void require_no_more(const char* routine, const char* name, uint64_t extent, int64_t needed) {
  if (extent <= static_cast<uint64_t>(needed)) return;
  throw InvalidSize(routine, name, " holds ", extent, " elements, but the matrix has ", needed,
                    "; check its sizes, or pass a subview");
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

void require_disjoint(const char* routine, const char* names, int64_t element_bytes, const Elements& a,
                      const Elements& b) {
  if (a.increment == 1 && b.increment == 1) {
    return require_disjoint(routine, names, a.data, a.count * element_bytes, b.data, b.count * element_bytes);
  }
  if (a.increment < 1 || b.increment < 1) {
    throw InvalidValue(routine, names, " have strides ", a.increment, " and ", b.increment,
                       ", which must be positive");
  }
  if (share_an_element(element_bytes, a, b)) {
    throw InvalidValue(routine, names, " share an element: they have ", a.count, " and ", b.count,
                       ", with strides ", a.increment, " and ", b.increment);
  }
}

int64_t same_extent(const char* routine, const char* names, uint64_t a, uint64_t b) {
  if (a != b) throw InvalidSize(routine, names, " hold ", a, " and ", b, " elements, but must hold as many");
  return static_cast<int64_t>(a);
}

void require_base(const char* routine, int base) {
  if (base != 0 && base != 1) throw InvalidValue(routine, "base is ", base, ", but must be 0 or 1");
}

}  // namespace minimove::detail
