#include "minimove/permutation/permutation.hpp"

#include <limits>

#include "minimove/core/reductions.hpp"
#include "minimove/core/runtime.hpp"
#include "minimove/permutation/tiers.hpp"

namespace minimove {
namespace detail {
namespace {

int64_t workspace_bytes([[maybe_unused]] const Exec& exec, [[maybe_unused]] int64_t capacity,
                        [[maybe_unused]] const Method& method) {
  if constexpr (has_tuned) {
    if (method.tuned()) return tuned_workspace_bytes(exec, capacity, method);
  }
  return 0;
}

template <class I>
void check_permutation_size(const char* routine, int64_t n, int base) {
  if (n < 0) throw InvalidSize(routine, "n is ", n, ", but must not be negative");
  if (n - 1 > std::numeric_limits<I>::max() - (base == 1 ? 1 : 0)) {
    throw InvalidSize(routine, "n is ", n, ", which a ", 8 * sizeof(I), "-bit index does not reach");
  }
}

}  // namespace

template <class I>
void invert(const Queue& queue, int64_t n, const Span<const I>& p, const Span<I>& q, int base,
            const PermutationWorkspace& workspace) {
  const char* routine = "inverse_permutation";
  require_not_left_out(routine, queue);
  check_permutation_size<I>(routine, n, base);
  require_storage(routine, "p", p, n);
  require_storage(routine, "q", q, n);
  require_base(routine, base);
  if (n == 0) return;
  require_disjoint(routine, "p and q", p.data(), n * sizeof(I), q.data(), n * sizeof(I));
  if (n > workspace.capacity()) {
    throw InvalidSize(routine, "n is ", n, ", but the workspace was made for ", workspace.capacity());
  }

  const Region region("minimove::inverse_permutation");
  if constexpr (has_tuned) {
    if (workspace.method().tuned() && invert_tuned(queue, n, p, q, base, workspace)) return;
  }
  in_ranges(queue.exec(), "minimove::inverse_permutation::scatter", n,
            [&](const Range& entries) { invert_baseline(queue, entries, p, q, base); });
}

template <class I>
void fill_identity(const Queue& queue, int64_t n, const Span<I>& p, const Method& method) {
  const char* routine = "identity_permutation";
  require_not_left_out(routine, queue);
  check_permutation_size<I>(routine, n, 0);
  require_storage(routine, "p", p, n);
  require_method(routine, method);
  if constexpr (has_tuned) {
    if (method.tuned() && identity_tuned(queue, n, p, method)) return;
  }
  in_ranges(queue.exec(), "minimove::identity_permutation::entries", n,
            [&](const Range& entries) { identity_baseline(queue, entries, p); });
}

template <class I>
std::optional<PermutationFault> first_fault(const Exec& exec, int64_t n, const Span<const I>& p, int base) {
  const char* routine = "check_permutation";
  check_permutation_size<I>(routine, n, base);
  require_storage(routine, "p", p, n);
  require_base(routine, base);
  if (n == 0) return std::nullopt;

  // The lowest index that holds each value. An entry is at fault if it is not that index.
  const auto first_holder = allocate<int64_t>("minimove::check_permutation::first_holder", n, exec);
  for_each(
      exec, "minimove::check_permutation::clear", n, KOKKOS_LAMBDA(int64_t i) { first_holder(i) = n; });
  for_each(
      exec, "minimove::check_permutation::claim", n, KOKKOS_LAMBDA(int64_t i) {
        if (p(i) >= base && p(i) - base < n) Kokkos::atomic_fetch_min(&first_holder(p(i) - base), i);
      });
  const int64_t from_the_end = reduce<Reduction::largest>(
      exec, "minimove::check_permutation::find", n, KOKKOS_LAMBDA(int64_t i)->int64_t {
        return p(i) < base || p(i) - base >= n || first_holder(p(i) - base) != i ? n - i : 0;
      });
  const int64_t index = n - from_the_end;
  if (index >= n) return std::nullopt;
  const int64_t value = fetch(exec, p, index);
  const bool in_range = value >= base && value - base < n;
  return PermutationFault{index, value, in_range ? fetch(exec, first_holder, value - base) : -1};
}

#define MINIMOVE_INSTANTIATE_PERMUTATION(I)                                                 \
  template void invert<I>(const Queue&, int64_t, const Span<const I>&, const Span<I>&, int, \
                          const PermutationWorkspace&);                                     \
  template void fill_identity<I>(const Queue&, int64_t, const Span<I>&, const Method&);     \
  template std::optional<PermutationFault> first_fault<I>(const Exec&, int64_t, const Span<const I>&, int);
MINIMOVE_INSTANTIATE_PERMUTATION(int32_t)
MINIMOVE_INSTANTIATE_PERMUTATION(int64_t)

}  // namespace detail

int64_t PermutationWorkspace::bytes_for(int64_t capacity, const Method& method) {
  return detail::workspace_bytes(Exec(), capacity, method);
}

PermutationWorkspace::PermutationWorkspace(const Exec& exec, int64_t capacity, const Method& method)
    : capacity_(capacity), method_(method), device_(detail::device_of(exec)) {
  if (capacity < 0)
    throw InvalidSize("PermutationWorkspace", "capacity is ", capacity, ", but must not be negative");
  detail::require_method("PermutationWorkspace", method);
  bytes_ = detail::workspace_bytes(exec, capacity, method);
  if constexpr (has_tuned) {
    if (bytes_ == 0) return;
    storage_ = detail::Scratch(
        exec, [bytes = bytes_](const Exec& on) { return detail::make_tuned_workspace(on, bytes); });
  }
}

int64_t PermutationWorkspace::moved_bytes([[maybe_unused]] const Exec& exec, int64_t n,
                                          int64_t index_bytes) const {
  int64_t each = 2 * index_bytes;
  if constexpr (has_tuned) each += detail::tuned_extra_bytes(exec, n, index_bytes, *this);
  return n * each;
}

}  // namespace minimove
