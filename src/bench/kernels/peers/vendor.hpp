// What the vendor peers share. None of them needs Kokkos.
#pragma once

#include "bench/device/problem.hpp"

namespace minimove::driver {

/// Owns what create(&handle) makes, and gives it to `destroy` in the end.
template <class Handle, class Create, class Destroy>
std::shared_ptr<std::remove_pointer_t<Handle>> owned(const Create& create, Destroy destroy) {
  Handle handle{};
  create(&handle);
  return {handle, destroy};
}

/// Picks the routine of a precision from its s, d, c and z forms, and calls use(routine).
template <class Use, class S, class D, class C, class Z>
decltype(auto) with_routine(Precision precision, S s, D d, C c, Z z, const Use& use) {
  if (precision == Precision::f32_r) return use(s);
  if (precision == Precision::f64_r) return use(d);
  if (precision == Precision::f32_c) return use(c);
  return use(z);
}

/// An address that becomes whichever pointer type a routine takes.
struct Untyped {
  const void* data;
  template <class T>
  operator T*() const {  // NOLINT(google-explicit-constructor)
    return static_cast<T*>(const_cast<void*>(data));
  }
};

inline Untyped session_stream(bool second = false) { return {device::stream(second)}; }

}  // namespace minimove::driver
