// What the permutations' entry points ask of each tier.
#pragma once

#include "minimove/core/launch.hpp"
#include "minimove/permutation/permutation.hpp"

namespace minimove::detail {

template <class I>
void invert_baseline(const Queue& queue, const Range& entries, const Span<const I>& p, const Span<I>& q,
                     int base);

template <class I>
void identity_baseline(const Queue& queue, const Range& entries, const Span<I>& p);

// These two return false, having done nothing, where the baseline's launch is the fastest.
template <class I>
bool invert_tuned(const Queue& queue, int64_t n, const Span<const I>& p, const Span<I>& q, int base,
                  const PermutationWorkspace& workspace);

template <class I>
bool identity_tuned(const Queue& queue, int64_t n, const Span<I>& p, const Method& method);

int64_t tuned_workspace_bytes(const Exec& exec, int64_t capacity, const Method& method);
std::shared_ptr<char> make_tuned_workspace(const Exec& exec, int64_t bytes);

/// What the last call moved for each entry, beyond reading p and writing q. Blocks.
int64_t tuned_extra_bytes(const Exec& exec, int64_t n, int64_t index_bytes,
                          const PermutationWorkspace& workspace);

}  // namespace minimove::detail
