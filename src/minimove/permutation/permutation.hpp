// Inverting a permutation held in a device View of int32_t or int64_t.
#pragma once

#include <optional>

#include "minimove/core/arguments.hpp"
#include "minimove/core/method.hpp"
#include "minimove/core/queue.hpp"
#include "minimove/core/scratch.hpp"

namespace minimove {

/// Scratch memory for inverting permutations of up to `capacity` entries. A call on another instance, or at
/// the same time as another, allocates as much again.
class PermutationWorkspace {
 public:
  /// On the device of `exec`. A call on another device does without it, and scatters directly.
  PermutationWorkspace(const Exec& exec, int64_t capacity, const Method& method = {});
  explicit PermutationWorkspace(int64_t capacity, const Method& method = {})
      : PermutationWorkspace(Exec(), capacity, method) {}

  /// What a workspace holds: none for the baseline or where q fits in cache, else about 10 bytes an entry
  /// on a GPU and 4 on a CPU.
  static int64_t bytes_for(int64_t capacity, const Method& method);

  int64_t capacity() const { return capacity_; }
  const Method& method() const { return method_; }
  Variant variant() const { return method_.variant(); }
  int device() const { return device_; }
  int64_t bytes() const { return bytes_; }
  char* data() const { return static_cast<char*>(storage_.latest()); }
  const detail::Scratch& scratch() const { return storage_; }

  /// The least traffic of the last call, which depends on whether it chose to partition. Before any call,
  /// that of a direct scatter. Blocks.
  int64_t moved_bytes(const Exec& exec, int64_t n, int64_t index_bytes) const;

 private:
  int64_t capacity_;
  Method method_;
  int device_;
  int64_t bytes_ = 0;
  detail::Scratch storage_;
};

/// The first entry that keeps p from being a permutation.
struct PermutationFault {
  int64_t index;
  int64_t value;
  int64_t earlier;  ///< The index at which the value came before, or -1 if it is out of range.
};

namespace detail {

template <class I>
inline constexpr bool is_index = std::is_same_v<I, int32_t> || std::is_same_v<I, int64_t>;

template <class I>
void invert(const Queue& queue, int64_t n, const Span<const I>& p, const Span<I>& q, int base,
            const PermutationWorkspace& workspace);

template <class I>
void fill_identity(const Queue& queue, int64_t n, const Span<I>& p, const Method& method);

template <class I>
std::optional<PermutationFault> first_fault(const Exec& exec, int64_t n, const Span<const I>& p, int base);

template <class P, class Q>
constexpr bool invertible() {
  constexpr bool p = is_input<P> && is_index<ValueOf<P>>;
  constexpr bool q = is_output<Q, ValueOf<P>>;
  static_assert(p, "minimove::inverse_permutation: p must be a rank-1 device View of int32_t or int64_t");
  static_assert(
      !p || q,
      "minimove::inverse_permutation: q must be a writable rank-1 device View of the same value type as p");
  return p && q;
}

}  // namespace detail

/// q[p[i] - base] = i + base for i in [0, n). Asynchronous.
/// If p is no permutation, q has no meaning, but nothing outside it is written. See check_permutation.
template <class P, class Q>
void inverse_permutation(const Queue& queue, int64_t n, const P& p, const Q& q, int base,
                         const PermutationWorkspace& workspace) {
  if constexpr (detail::invertible<P, Q>()) {
    using I = detail::ValueOf<P>;
    const char* routine = "inverse_permutation";
    queue.keep(p, q);
    detail::invert<I>(queue, n, detail::span_of<const I>(routine, p), detail::span_of<I>(routine, q), base,
                      workspace);
  }
}

/// The same for the whole of p and q, from 0.
template <class P, class Q>
void inverse_permutation(const Queue& queue, const P& p, const Q& q, const PermutationWorkspace& workspace) {
  if constexpr (detail::invertible<P, Q>()) {
    inverse_permutation(queue,
                        detail::same_extent("inverse_permutation", "p and q", p.extent(0), q.extent(0)), p, q,
                        0, workspace);
  }
}

/// p[i] = i for i in [0, n). Asynchronous.
template <class P>
void identity_permutation(const Queue& queue, int64_t n, const P& p, const Method& method = {}) {
  using I = detail::ValueOf<P>;
  constexpr bool fits = detail::is_output<P> && detail::is_index<I>;
  static_assert(
      fits, "minimove::identity_permutation: p must be a writable rank-1 device View of int32_t or int64_t");
  if constexpr (fits) {
    queue.keep(p);
    detail::fill_identity<I>(queue, n, detail::span_of<I>("identity_permutation", p), method);
  }
}

/// Nothing if the first n entries of p are a permutation of [base, n + base). Blocks, and allocates.
template <class P>
std::optional<PermutationFault> check_permutation(const Exec& exec, int64_t n, const P& p, int base) {
  using I = detail::ValueOf<P>;
  constexpr bool fits = detail::is_input<P> && detail::is_index<I>;
  static_assert(fits, "minimove::check_permutation: p must be a rank-1 device View of int32_t or int64_t");
  if constexpr (fits) {
    return detail::first_fault<I>(exec, n, detail::span_of<const I>("check_permutation", p), base);
  } else {
    return {};
  }
}

}  // namespace minimove
