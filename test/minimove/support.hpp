#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "minimove/minimove.hpp"

namespace minimove::test {

using ValueTypes = testing::Types<float, double, Kokkos::complex<float>, Kokkos::complex<double>>;
using IndexTypes = testing::Types<int32_t, int64_t>;

/// A method with tiny caches and no short cuts, so that small problems reach every path.
inline Method with_tiny_caches(Method method) {
  method.device = detail::device_traits(Exec());
  method.device->cache_bytes = 48 << 10;
  method.device->resident_lanes = method.lanes;
  method.device->dies = 2;
  method.shapes.die_blocks = 4;
  method.thresholds.partition_share = 0;
  method.thresholds.panel_share = 0.375;
  method.thresholds.near_cache_bytes = 2 << 10;
  method.thresholds.launch_bytes = 0;
  if (!on_gpu) method.thresholds.direct_copy_bytes = 0;
  return method;
}

inline Method small_gpu(int lanes) { return with_tiny_caches(lanes == 64 ? Variant::gpu64 : Variant::gpu32); }

/// Both tiers. A host also takes the baseline's staged transfer, and steps through the GPU's algorithms at
/// both lane counts. The last is one for a GPU.
inline std::vector<Method> methods() {
  std::vector<Method> all{Variant::baseline};
  if (!on_gpu) all.emplace_back(Variant::baseline).processor = Processor::gpu;
  if (!has_tuned) return all;
  all.emplace_back(Variant::tuned);
  if (!on_gpu) all.push_back(with_tiny_caches(Variant::tuned));
  if (!on_gpu) all.push_back(small_gpu(32));
  all.push_back(small_gpu(on_gpu ? hardware_lanes : 64));
  return all;
}

#define NEEDS_THE_TUNED_TIER() \
  if (!Method().tuned()) GTEST_SKIP() << "this build has only the baseline tier"

/// Another instance, where this Kokkos can make one.
inline Exec second_instance() {
#if KOKKOS_VERSION >= 40000
  if (Exec().concurrency() > 1) return Kokkos::Experimental::partition_space(Exec(), 1, 1)[0];
#endif
  return {};
}

template <class T>
Vector<T> upload(const std::vector<T>& host) {
  auto device = detail::allocate<T>("test", host.size());
  Kokkos::deep_copy(device, Span<const T, Kokkos::HostSpace>(host.data(), host.size()));
  return device;
}

/// A contiguous View.
template <class View>
auto download(const View& device) {
  using T = typename View::non_const_value_type;
  std::vector<T> host(device.extent(0));
  Kokkos::deep_copy(Span<T, Kokkos::HostSpace>(host.data(), host.size()),
                    Span<const T>(device.data(), host.size()));
  return host;
}

template <class View>
auto from(const View& view, int64_t first) {
  return Span<typename View::value_type, typename View::memory_space>(view.data() + first,
                                                                      view.extent(0) - first);
}

/// Draws of the same numbers with any C++ library.
class Draw {
 public:
  explicit Draw(uint64_t seed) : engine_(seed) {}
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine_() % (high - low + 1));
  }

  /// Arbitrary bits, NaNs among them.
  template <class T>
  std::vector<T> bits(int64_t n) {
    std::vector<T> values(n);
    std::generate_n(reinterpret_cast<unsigned char*>(values.data()), n * sizeof(T),
                    [&] { return engine_(); });
    return values;
  }

  /// Small whole numbers, never 0: sums of their products are exact, so results can be compared with ==.
  template <class T>
  std::vector<T> numbers(int64_t n) {
    const auto part = [&] { return static_cast<float>(between(1, 3) * (2 * between(0, 1) - 1)); };
    std::vector<T> values(n);
    for (T& value : values) {
      value = part();
      if constexpr (detail::is_complex<T>) value.imag(part());
    }
    return values;
  }

  template <class I>
  std::vector<I> permutation(int64_t n, int base) {
    std::vector<I> p(n);
    std::iota(p.begin(), p.end(), base);
    for (int64_t i = n - 1; i > 0; --i) std::swap(p[i], p[between(0, i)]);
    return p;
  }

 private:
  std::mt19937_64 engine_;
};

template <class T>
testing::AssertionResult same_bits(const std::vector<T>& found, const std::vector<T>& expected) {
  if (found.size() != expected.size())
    return testing::AssertionFailure() << found.size() << " elements, not " << expected.size();
  for (size_t i = 0; i < found.size(); ++i) {
    if (std::memcmp(static_cast<const void*>(&found[i]), static_cast<const void*>(&expected[i]), sizeof(T)) !=
        0)
      return testing::AssertionFailure() << "element " << i << " differs";
  }
  return testing::AssertionSuccess();
}

/// The call must throw E, with `text` in its message.
template <class E, class Call>
testing::AssertionResult refused(const Call& call, const std::string& text) {
  try {
    call();
  } catch (const E& error) {
    if (std::string(error.what()).find(text) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message was: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace minimove::test
