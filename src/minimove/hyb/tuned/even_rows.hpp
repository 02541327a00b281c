// Rows of nearly one length, on a GPU. All warps then pass along x in step, so that scattered gathers meet in
// the nearest cache; and the kernel is the shortest of the three, which counts while the matrix fits in the
// last one.
#pragma once

#include "minimove/hyb/tuned/entries.hpp"

namespace minimove::detail {

/// Has no slots if tasks would serve better. Blocks.
template <class T>
EvenRows<T> try_even_rows(const Exec& exec, const EntryList& entries, bool scattered,
                          const ValueWriter<T>& writer, const Method& method);

}  // namespace minimove::detail
