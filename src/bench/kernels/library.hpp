// What the case files need to call the library.
#pragma once

#include "bench/device/problem.hpp"
#include "bench/device/team.hpp"
#include "minimove/core/error.hpp"
#include "minimove/core/method.hpp"
#include "minimove/core/queue.hpp"

namespace minimove::driver {

/// The tuned one has the launch parameters in use. Throws Skip for a peer: a case that has one asks it first.
Method library_method(Contender variant);

/// Calls use(T()) with the library's type for a precision.
template <class Use>
decltype(auto) with_library_type(Precision precision, const Use& use) {
  if (precision == Precision::f32_r) return use(float());
  if (precision == Precision::f64_r) return use(double());
  if (precision == Precision::f32_c) return use(Kokkos::complex<float>());
  return use(Kokkos::complex<double>());
}

template <class T, class Space = DeviceSpace>
Span<T, Space> view_of(const Array& array) {
  return Span<T, Space>(array.data<T>(), array.bytes() / sizeof(T));
}

/// Of a Parcel or an Output.
template <class Space = DeviceSpace, class Memory>
Span<char, Space> bytes_of(const Memory& memory) {
  return Span<char, Space>(reinterpret_cast<char*>(memory.data), memory.bytes);
}

/// A call with one argument spoilt, and the status that the contract gives it.
struct Probe {
  std::string what;
  Status expected;
  std::function<void(const Queue&, Variant)> call;
};

/// A problem whose call makes each of the probes, and whose check is that their statuses were right.
std::unique_ptr<Problem> status_problem(std::vector<Probe> probes);

}  // namespace minimove::driver
