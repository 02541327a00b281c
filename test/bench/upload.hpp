#pragma once

#include "common/support/buffer.hpp"
#include "minimove/core/kokkos.hpp"

namespace minimove::driver {

template <class T>
Vector<T> on_device(const Buffer<T>& host) {
  Vector<T> array("minimove::bench", host.size());
  Kokkos::deep_copy(array, Span<const T, Kokkos::HostSpace>(host.data(), host.size()));
  return array;
}

}  // namespace minimove::driver
