#include "minimove/permutation/permutation.hpp"

#include <limits>

#include "minimove/core/runtime.hpp"
#include "minimove/permutation/tuned/inversion.hpp"

namespace minimove {
namespace detail {
namespace {

/// Whether a permutation of this size could gain from partitioning. The passes hold 32-bit moves.
bool may_partition(const Exec& exec, int64_t n, int64_t index_bytes, Variant variant) {
  if (variant == Variant::baseline || n > int64_t{1} << 31) return false;
  if (variant != Variant::tuned) return n >= 1024;  // Asked for by name, which tests do at small sizes.
  return n * index_bytes > device_traits(exec).cache_bytes / (on_gpu ? 2 : 8);
}

/// A workspace on another GPU is of no use to the passes.
bool may_partition(const Exec& exec, int64_t n, int64_t index_bytes, const PermutationWorkspace& workspace) {
  return workspace.device() == device_of(exec) && may_partition(exec, n, index_bytes, workspace.variant());
}

int64_t workspace_bytes(const Exec& exec, int64_t capacity, Variant variant) {
  const int64_t n = smaller(capacity, int64_t{1} << 31);
  if (!may_partition(exec, n, sizeof(int64_t), variant)) return 0;
  return choice_bytes + (takes_cpu_path(variant) ? cpu_inversion_bytes(n) : gpu_inversion_bytes(n));
}

template <class I>
void check_permutation_size(const char* routine, int64_t n, int base) {
  if (n < 0) throw InvalidSize(routine, "n is ", n, ", but must not be negative");
  if (n - 1 > std::numeric_limits<I>::max() - (base == 1 ? 1 : 0)) {
    throw InvalidSize(routine, "n is ", n, ", which a ", 8 * sizeof(I), "-bit index does not reach");
  }
}

template <class I>
struct ScatterEntries {
  Inversion<I> call;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i) const { call.scatter(i); }
};

/// Each work item writes PerItem entries: 16 bytes in one store, where that is more than one.
template <class I, int PerItem>
struct WriteIdentity {
  struct __attribute__((aligned(sizeof(I) * PerItem), may_alias)) Pack {
    I entries[PerItem];
  };
  Span<I> p;
  int64_t n;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t item) const {
    const int64_t first = item * PerItem;
    if (first + PerItem > n) {
      for (int64_t i = first; i < n; ++i) p(i) = static_cast<I>(i);
      return;
    }
    Pack pack;
    for (int k = 0; k < PerItem; ++k) pack.entries[k] = static_cast<I>(first + k);
    *reinterpret_cast<Pack*>(&p(first)) = pack;
  }
};

}  // namespace

template <class I>
void invert(const Queue& queue, int64_t n, const Span<const I>& p, const Span<I>& q, int base,
            const PermutationWorkspace& workspace) {
  const char* routine = "inverse_permutation";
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
  const Variant variant = workspace.variant();
  const bool choose = may_partition(queue.exec(), n, sizeof(I), workspace);
  const Inversion<I> call{p, q, n, base, choose ? reinterpret_cast<int*>(workspace.data()) : nullptr};
  char* scratch = choose ? workspace.data() + choice_bytes : nullptr;
  // While the device is not full, the flat kernel has the cheaper launch.
  if (variant == Variant::baseline ||
      (on_gpu && !choose && n <= 4 * device_traits(queue.exec()).resident_lanes)) {
    for_each(queue, "minimove::inverse_permutation::scatter", n, ScatterEntries<I>{call});
  } else if (takes_cpu_path(variant)) {
    if constexpr (!on_gpu) invert_cpu(queue, call, scratch);
  } else {
    invert_gpu(queue, call, scratch, variant);
  }
}

template <class I>
void fill_identity(const Queue& queue, int64_t n, const Span<I>& p, Variant variant) {
  const char* routine = "identity_permutation";
  check_permutation_size<I>(routine, n, 0);
  require_storage(routine, "p", p, n);
  require_variant(routine, variant);
  constexpr int wide = 16 / sizeof(I);
  if (variant == Variant::baseline || takes_cpu_path(variant) ||
      reinterpret_cast<std::uintptr_t>(p.data()) % 16 != 0) {
    for_each(queue, "minimove::identity_permutation::entries", n, WriteIdentity<I, 1>{p, n});
  } else {
    for_each(queue, "minimove::identity_permutation::words", ceil_div(n, wide), WriteIdentity<I, wide>{p, n});
  }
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
  int64_t index = n;
  Kokkos::parallel_reduce(
      "minimove::check_permutation::find", Range(exec, 0, n),
      KOKKOS_LAMBDA(int64_t i, int64_t & lowest) {
        if (p(i) < base || p(i) - base >= n || first_holder(p(i) - base) != i) lowest = smaller(lowest, i);
      },
      Kokkos::Min<int64_t>(index));
  fence(exec, "minimove::check_permutation");
  if (index >= n) return std::nullopt;
  const int64_t value = fetch(exec, p, index);
  const bool in_range = value >= base && value - base < n;
  return PermutationFault{index, value, in_range ? fetch(exec, first_holder, value - base) : -1};
}

#define MINIMOVE_INSTANTIATE_PERMUTATION(I)                                                 \
  template void invert<I>(const Queue&, int64_t, const Span<const I>&, const Span<I>&, int, \
                          const PermutationWorkspace&);                                     \
  template void fill_identity<I>(const Queue&, int64_t, const Span<I>&, Variant);           \
  template std::optional<PermutationFault> first_fault<I>(const Exec&, int64_t, const Span<const I>&, int);
MINIMOVE_INSTANTIATE_PERMUTATION(int32_t)
MINIMOVE_INSTANTIATE_PERMUTATION(int64_t)

}  // namespace detail

int64_t PermutationWorkspace::bytes_for(int64_t capacity, Variant variant) {
  return detail::workspace_bytes(Exec(), capacity, variant);
}

PermutationWorkspace::PermutationWorkspace(const Exec& exec, int64_t capacity, Variant variant)
    : capacity_(capacity), variant_(variant), device_(detail::device_of(exec)) {
  if (capacity < 0)
    throw InvalidSize("PermutationWorkspace", "capacity is ", capacity, ", but must not be negative");
  detail::require_variant("PermutationWorkspace", variant);
  if (const int64_t bytes = detail::workspace_bytes(exec, capacity, variant); bytes > 0) {
    storage_ = detail::allocate<char>("minimove::inverse_permutation::workspace", bytes, exec);
  }
}

int64_t PermutationWorkspace::moved_bytes(const Exec& exec, int64_t n, int64_t index_bytes) const {
  const bool partitioned = detail::may_partition(exec, n, index_bytes, *this) &&
                           detail::fetch(exec, Span<int>(reinterpret_cast<int*>(data()), 1), 0) != 0;
  // A CPU writes and reads a 4-byte move; a GPU an 8-byte move, then an index with a 2-byte offset.
  const int64_t passes = detail::takes_cpu_path(variant_) ? 2 * 4 : 2 * 8 + 2 * (index_bytes + 2);
  return n * (2 * index_bytes + (partitioned ? passes : 0));
}

}  // namespace minimove
