// Inverting a permutation held in a device View of int32_t or int64_t.
#pragma once

#include <optional>

#include "minimove/core/arguments.hpp"
#include "minimove/core/queue.hpp"
#include "minimove/core/variant.hpp"

namespace minimove {

/// Scratch memory for inverting permutations of up to `capacity` entries, one call at a time.
class PermutationWorkspace {
 public:
  /// On the device of `exec`. A call on another device does without it, and scatters directly.
  PermutationWorkspace(const Exec& exec, int64_t capacity, Variant variant = Variant::tuned);
  explicit PermutationWorkspace(int64_t capacity, Variant variant = Variant::tuned)
      : PermutationWorkspace(Exec(), capacity, variant) {}

  /// What a workspace holds: none for the baseline or where q fits in cache, else about 10 bytes an entry
  /// on a GPU and 4 on a CPU.
  static int64_t bytes_for(int64_t capacity, Variant variant);

  int64_t capacity() const { return capacity_; }
  Variant variant() const { return variant_; }
  int device() const { return device_; }
  int64_t bytes() const { return static_cast<int64_t>(storage_.extent(0)); }
  char* data() const { return storage_.data(); }

  /// The least traffic of the last call, which depends on whether it chose to partition. Blocks.
  int64_t moved_bytes(const Exec& exec, int64_t n, int64_t index_bytes) const;

 private:
  int64_t capacity_;
  Variant variant_;
  int device_;
  Vector<char> storage_;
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
void fill_identity(const Queue& queue, int64_t n, const Span<I>& p, Variant variant);

template <class I>
std::optional<PermutationFault> first_fault(const Exec& exec, int64_t n, const Span<const I>& p, int base);

}  // namespace detail

/// q[p[i] - base] = i + base for i in [0, n). Asynchronous.
/// p is not checked: an entry out of range writes out of bounds. See check_permutation.
template <class P, class Q>
void inverse_permutation(const Queue& queue, int64_t n, const P& p, const Q& q, int base,
                         const PermutationWorkspace& workspace) {
  using I = typename Q::value_type;
  static_assert(detail::is_index<I>, "q must be a writable View of int32_t or int64_t");
  const char* routine = "inverse_permutation";
  detail::invert<I>(queue, n, detail::span_of<const I>(routine, p), detail::span_of<I>(routine, q), base,
                    workspace);
}

/// p[i] = i for i in [0, n). Asynchronous.
template <class P>
void identity_permutation(const Queue& queue, int64_t n, const P& p, Variant variant = Variant::tuned) {
  using I = typename P::value_type;
  static_assert(detail::is_index<I>, "p must be a writable View of int32_t or int64_t");
  detail::fill_identity<I>(queue, n, detail::span_of<I>("identity_permutation", p), variant);
}

/// Nothing if the first n entries of p are a permutation of [base, n + base). Blocks, and allocates.
template <class P>
std::optional<PermutationFault> check_permutation(const Exec& exec, int64_t n, const P& p, int base) {
  using I = typename P::non_const_value_type;
  static_assert(detail::is_index<I>, "p must be a View of int32_t or int64_t");
  return detail::first_fault<I>(exec, n, detail::span_of<const I>("check_permutation", p), base);
}

}  // namespace minimove
