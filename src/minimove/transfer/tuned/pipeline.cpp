// Host threads pack or unpack one chunk in pinned memory while the device moves the others.
#include <array>

#include "minimove/core/tuned/blocks.hpp"
#include "minimove/transfer/tuned/copy.hpp"

namespace minimove::detail {
namespace {

constexpr int slots = tuning::staging_slots;

/// When the device last used each slot of the staging buffer. It outlasts a call, which an asynchronous one
/// needs.
struct SlotEvents {
  ~SlotEvents() {
    try {
      for (const Event& event : released) event.wait();
    } catch (const Error&) {
      // The device has failed, and the caller's next fence reports that.
    }
  }
  std::array<Event, slots> released;
};

/// A transfer cut into chunks, each of which goes through the next slot of the staging buffer.
class Chunks {
 public:
  Chunks(Staging& staging, const WordTransfer& transfer, const Thresholds& thresholds)
      : slot_bytes(static_cast<int64_t>(staging.pinned.extent(0)) / slots / 16 * 16),
        staging_(staging),
        all_(transfer.all),
        run_(transfer.host.run) {
    const int64_t least = larger<int64_t>(thresholds.least_chunk_bytes, all_.word_bytes);
    const int64_t even = round_up(all_.bytes() / larger<int64_t>(thresholds.chunks, 1), least);
    words_ = smaller(slot_bytes, larger(least, even)) / all_.word_bytes;
    streams = words_ * all_.word_bytes < thresholds.streaming_chunk_bytes;
    if (!staging.state) staging.state = std::make_shared<SlotEvents>();
  }

  int64_t count() const { return ceil_div(all_.end, words_); }
  WordRange range(int64_t chunk) const {
    return {all_.word_bytes, chunk * words_, smaller(all_.end, (chunk + 1) * words_)};
  }
  Layout slot(int64_t chunk) const {
    return {staging_.pinned.data() + chunk % slots * slot_bytes, run_, run_, chunk * words_};
  }
  Event& released(int64_t chunk) const {
    return static_cast<SlotEvents*>(staging_.state.get())->released[chunk % slots];
  }

  const int64_t slot_bytes;
  bool streams;  ///< Whether the host threads write past their caches.

 private:
  Staging& staging_;
  WordRange all_;
  int64_t run_, words_;
};

/// Moves a range between the device and host memory that it can address. If either side has gaps, a kernel
/// crosses the link and scatters in one step.
struct Link {
  const Exec& exec;
  bool by_kernel;  ///< Even with no gaps, in place of the copy engine.

  void move(const Layout& to, const Layout& from, const WordRange& range) const {
    if (by_kernel || !to.contiguous() || !from.contiguous()) return copy_on_device(exec, to, from, range);
    copy_bytes(exec, to.data + to.offset(range.begin) * range.word_bytes,
               from.data + from.offset(range.begin) * range.word_bytes, range.bytes());
  }
};

void set_overlapped(const Link& link, const Chunks& chunks, const WordTransfer& t) {
  // The host threads are about to read memory that earlier work on this instance may be writing.
  fence(link.exec, "minimove::transfer::start");
  for (int64_t chunk = 0; chunk < chunks.count(); ++chunk) {
    chunks.released(chunk).wait();
    copy_runs_on_host(chunks.slot(chunk), t.host, chunks.range(chunk), chunks.streams);
    link.move(t.device, chunks.slot(chunk), chunks.range(chunk));
    chunks.released(chunk).record(link.exec);
  }
}

void get_overlapped(const Link& link, const Chunks& chunks, const WordTransfer& t) {
  const auto request = [&](int64_t chunk) {
    if (chunk >= chunks.count()) return;
    chunks.released(chunk).wait();
    link.move(chunks.slot(chunk), t.device, chunks.range(chunk));
    chunks.released(chunk).record(link.exec);
  };
  for (int chunk = 0; chunk < slots; ++chunk) request(chunk);
  for (int64_t chunk = 0; chunk < chunks.count(); ++chunk) {
    chunks.released(chunk).wait();
    copy_runs_on_host(t.host, chunks.slot(chunk), chunks.range(chunk),
                      chunks.streams && t.all.bytes() > chunks.slot_bytes);
    request(chunk + slots);
  }
}

/// Long runs, such as a matrix's columns, go faster by the copy engine than by a kernel.
bool move_long_runs(const Exec& exec, const Layout& to, const Layout& from, const WordRange& all,
                    const Thresholds& thresholds) {
  const int64_t word = all.word_bytes;
  return !(to.contiguous() && from.contiguous()) && to.run * word >= thresholds.engine_run_bytes &&
         copy_runs(exec, to.data, to.pitch * word, from.data, from.pitch * word, to.run * word,
                   all.end / to.run);
}

}  // namespace

void transfer_tuned(const Exec& exec, const WordTransfer& t, const Scratch& staging, const Method& method) {
  const Layout& to = t.to_device ? t.device : t.host;
  const Layout& from = t.to_device ? t.host : t.device;
  const Thresholds& thresholds = method.thresholds;
  if (!staging)
    return copy_runs_on_host(to, from, t.all,
                             t.all.bytes() > cache_share(method, exec, thresholds.streaming_share));
  const DeviceTraits& device = traits_of(method, exec);
  const bool by_kernel = thresholds.kernel_copies >= (device.shares_host_memory ? 1 : 2);
  if (t.contiguous() && t.all.bytes() <= thresholds.direct_copy_bytes)
    return Link{exec, false}.move(to, from, t.all);
  const bool suits_link = t.host.contiguous() || t.host.run * t.all.word_bytes >= thresholds.link_run_bytes;
  // No call may return before it has done with pageable memory, so only one that blocks leaves that to the
  // device.
  const bool goes_direct = t.blocking ? suits_link && (device.addresses_pageable || t.pinned()) : t.pinned();
  const Link link{exec, by_kernel};
  if (!goes_direct) {
    const std::shared_ptr<void> block = staging.take(exec);
    (t.to_device ? set_overlapped : get_overlapped)(
        link, Chunks(*static_cast<Staging*>(block.get()), t, thresholds), t);
  } else if (by_kernel || !move_long_runs(exec, to, from, t.all, thresholds)) {
    link.move(to, from, t.all);
  }
}

}  // namespace minimove::detail
