// Copying a range of words between two strided layouts, with host threads or with a device kernel.
#pragma once

#include "minimove/transfer/tiers.hpp"

namespace minimove::detail {

/// Asynchronous. Either side may be pinned host memory, which the kernel then reaches over the link.
void copy_on_device(const Exec& exec, const Layout& to, const Layout& from, const WordRange& range);

/// Each host thread copies one piece, by runs. `streaming` writes long runs past the caches.
void copy_runs_on_host(const Layout& to, const Layout& from, const WordRange& range, bool streaming);

}  // namespace minimove::detail
