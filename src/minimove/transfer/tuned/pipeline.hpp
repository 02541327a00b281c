// Transfers that pass through pinned staging buffers, chunk by chunk.
#pragma once

#include <array>

#include "minimove/core/runtime.hpp"
#include "minimove/transfer/tuned/copy.hpp"

namespace minimove::detail {

struct Staging {
  static constexpr int slots = 4;

  explicit Staging(int64_t bytes);
  ~Staging();

  int64_t slot_bytes;
  Kokkos::View<char*, PinnedSpace> pinned;
  /// When the device last used each slot. It outlasts a call, which an asynchronous one needs.
  std::array<Event, slots> released;
};

/// The baseline: pack, copy and wait, one chunk after another.
void set_in_turn(const Exec& exec, Staging& staging, const Layout& device, const Layout& host,
                 const WordRange& all);
void get_in_turn(const Exec& exec, Staging& staging, const Layout& host, const Layout& device,
                 const WordRange& all);

/// Host threads work on one chunk while the device moves the others.
/// Both return once the host memory has been read or written.
void set_overlapped(const Exec& exec, Staging& staging, const Layout& device, const Layout& host,
                    const WordRange& all);
void get_overlapped(const Exec& exec, Staging& staging, const Layout& host, const Layout& device,
                    const WordRange& all);

/// Moves a range between the device and pinned memory: by the copy engine where both sides are contiguous,
/// and otherwise by a kernel that crosses the link and scatters in one step.
void move_over_link(const Exec& exec, const Layout& to, const Layout& from, const WordRange& range);

}  // namespace minimove::detail
