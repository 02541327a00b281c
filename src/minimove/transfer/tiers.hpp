// What the transfer's entry point asks of each tier.
#pragma once

#include "minimove/core/launch.hpp"
#include "minimove/core/runtime.hpp"
#include "minimove/core/scratch.hpp"

namespace minimove::detail {

/// Where the words of a transfer lie: in runs of `run` words that start `pitch` words apart. A vector's runs
/// are its elements, and a matrix's are its columns.
struct Layout {
  char* data;
  int64_t run, pitch;
  int64_t origin;  ///< The word of the transfer that lies at `data`: not 0 for a staged chunk.

  KOKKOS_INLINE_FUNCTION bool contiguous() const { return pitch == run; }

  KOKKOS_INLINE_FUNCTION int64_t offset(int64_t word) const {
    word -= origin;
    if (contiguous()) return word;
    return run == 1 ? word * pitch : word / run * pitch + word % run;
  }
};

/// Words [begin, end) of a transfer. word_bytes is 1, 2, 4, 8 or 16.
struct WordRange {
  int word_bytes;
  int64_t begin, end;
  int64_t bytes() const { return (end - begin) * word_bytes; }
};

/// A transfer, in the widest words that its sizes and addresses allow.
struct WordTransfer {
  Layout host, device;
  WordRange all;
  bool to_device;
  bool blocking;
  bool pinned_by_type;

  /// Whether a GPU's kernels can address the host memory.
  bool pinned() const { return pinned_by_type || is_pinned(host.data); }
  bool contiguous() const { return host.contiguous() && device.contiguous(); }
};

/// Pinned memory, through which a GPU reaches what lies in pageable memory.
struct Staging {
  explicit Staging(int64_t bytes)
      : pinned(allocate<char, PinnedSpace>("minimove::transfer::staging", bytes)) {}
  Kokkos::View<char*, PinnedSpace> pinned;
  std::shared_ptr<void> state;  ///< What the tuned tier keeps from call to call.
};

// Both return once pageable memory has been read or written, or has been handed to the runtime's own copy.

/// The words pass through `buffer`, unless it is empty.
void transfer_baseline(const Exec& exec, const WordTransfer& transfer, const Span<char, PinnedSpace>& buffer);
/// `staging` is empty for a CPU's method.
void transfer_tuned(const Exec& exec, const WordTransfer& transfer, const Scratch& staging,
                    const Method& method);

}  // namespace minimove::detail
