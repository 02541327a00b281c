// Which of the inversion's paths a call takes, and the identity.
#include "minimove/core/runtime.hpp"
#include "minimove/permutation/tuned/inversion.hpp"

namespace minimove::detail {
namespace {

/// The passes hold 32-bit moves.
constexpr int64_t most_partitioned = int64_t{1} << 31;

/// Whether a permutation of this size could gain from partitioning.
bool may_partition(const Exec& exec, int64_t n, int64_t index_bytes, const Method& method) {
  return n >= tuning::least_partitioned && n <= most_partitioned &&
         n * index_bytes > cache_share(method, exec, method.thresholds.partition_share);
}

/// A workspace on another GPU is of no use to the passes.
bool may_partition(const Exec& exec, int64_t n, int64_t index_bytes, const PermutationWorkspace& workspace) {
  return workspace.scratch() && workspace.device() == device_of(exec) &&
         may_partition(exec, n, index_bytes, workspace.method());
}

/// Each work item writes 16 bytes in one store.
template <class I>
struct WriteIdentity {
  static constexpr int per_item = 16 / sizeof(I);
  struct __attribute__((aligned(16), may_alias)) Pack {
    I entries[per_item];
  };
  Span<I> p;
  int64_t n;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t item) const {
    const int64_t first = item * per_item;
    if (first + per_item > n) {
      for (int64_t i = first; i < n; ++i) p(i) = static_cast<I>(i);
      return;
    }
    Pack pack;
    for (int k = 0; k < per_item; ++k) pack.entries[k] = static_cast<I>(first + k);
    *reinterpret_cast<Pack*>(&p(first)) = pack;
  }
};

}  // namespace

int64_t tuned_workspace_bytes(const Exec& exec, int64_t capacity, const Method& method) {
  const int64_t n = smaller(capacity, most_partitioned);
  if (!may_partition(exec, n, sizeof(int64_t), method)) return 0;
  return choice_bytes +
         (method.processor == Processor::cpu ? cpu_inversion_bytes(n) : gpu_inversion_bytes(n));
}

std::shared_ptr<char> make_tuned_workspace(const Exec& exec, int64_t bytes) {
  const auto storage =
      std::make_shared<Vector<char>>(allocate<char>("minimove::inverse_permutation::workspace", bytes, exec));
  // No call has chosen to partition yet.
  Kokkos::deep_copy(exec, Span<char>(storage->data(), choice_bytes), 0);
  fence(exec, "minimove::inverse_permutation::workspace");
  return {storage, storage->data()};
}

int64_t tuned_extra_bytes(const Exec& exec, int64_t n, int64_t index_bytes,
                          const PermutationWorkspace& workspace) {
  if (!may_partition(exec, n, index_bytes, workspace)) return 0;
  if (fetch(exec, Span<int>(reinterpret_cast<int*>(workspace.data()), 1), 0) == 0) return 0;
  // A CPU writes and reads a 4-byte move; a GPU an 8-byte move, then an index with a 2-byte offset.
  return workspace.method().processor == Processor::cpu ? 2 * 4 : 2 * 8 + 2 * (index_bytes + 2);
}

template <class I>
bool invert_tuned(const Queue& queue, int64_t n, const Span<const I>& p, const Span<I>& q, int base,
                  const PermutationWorkspace& workspace) {
  const Method& method = workspace.method();
  Inversion<I> call{p, q, n, base, nullptr};
  std::shared_ptr<void> block;
  char* scratch = nullptr;
  if (may_partition(queue.exec(), n, sizeof(I), workspace)) {
    block = workspace.scratch().take(queue);
    call.partitioned = static_cast<int*>(block.get());
    scratch = static_cast<char*>(block.get()) + choice_bytes;
  } else if (n <= method.thresholds.scatter_waves * traits_of(method, queue.exec()).resident_lanes) {
    return false;
  }
  if (method.processor == Processor::gpu) {
    invert_gpu(queue, call, scratch, method);
  } else if constexpr (!on_gpu) {
    invert_cpu(queue, call, scratch, method);
  }
  return true;
}

template <class I>
bool identity_tuned(const Queue& queue, int64_t n, const Span<I>& p, const Method& method) {
  if (method.processor == Processor::cpu || reinterpret_cast<std::uintptr_t>(p.data()) % 16 != 0)
    return false;
  for_each(queue, "minimove::identity_permutation::words", ceil_div(n, WriteIdentity<I>::per_item),
           WriteIdentity<I>{p, n});
  return true;
}

#define MINIMOVE_INSTANTIATE(I)                                                                \
  template bool invert_tuned(const Queue&, int64_t, const Span<const I>&, const Span<I>&, int, \
                             const PermutationWorkspace&);                                     \
  template bool identity_tuned(const Queue&, int64_t, const Span<I>&, const Method&);
MINIMOVE_INSTANTIATE(int32_t)
MINIMOVE_INSTANTIATE(int64_t)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
