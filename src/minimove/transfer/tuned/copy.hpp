// Copying a range of words between two strided layouts, with host threads or with a device kernel.
#pragma once

#include "minimove/core/kokkos.hpp"

namespace minimove::detail {

/// Runs of `run` words, `pitch` words apart. Word w of the transfer is word w % run of run w / run.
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

/// Asynchronous. Either side may be pinned host memory, which the kernel then reaches over the link.
void copy_on_device(const Exec& exec, const Layout& to, const Layout& from, const WordRange& range);

/// The baseline's host copy: one word for each work item.
void copy_words_on_host(const Layout& to, const Layout& from, const WordRange& range);

/// Each host thread copies one piece, by runs. `streaming` writes long runs past the caches.
void copy_runs_on_host(const Layout& to, const Layout& from, const WordRange& range, bool streaming);

}  // namespace minimove::detail
