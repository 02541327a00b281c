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

/// Moves a range between the device and pinned memory: by the copy engine where both sides are contiguous,
/// and otherwise by a kernel that crosses the link and scatters in one step.
void move_over_link(const Exec& exec, const Layout& to, const Layout& from, const WordRange& range) {
  if (to.contiguous() && from.contiguous()) {
    copy_bytes(exec, to.data + to.offset(range.begin) * range.word_bytes,
               from.data + from.offset(range.begin) * range.word_bytes, range.bytes());
  } else {
    copy_on_device(exec, to, from, range);
  }
}

void set_overlapped(const Exec& exec, const Chunks& chunks, const WordTransfer& t) {
  // The host threads are about to read memory that earlier work on this instance may be writing.
  fence(exec, "minimove::transfer::start");
  for (int64_t chunk = 0; chunk < chunks.count(); ++chunk) {
    chunks.released(chunk).wait();
    copy_runs_on_host(chunks.slot(chunk), t.host, chunks.range(chunk), chunks.streams);
    move_over_link(exec, t.device, chunks.slot(chunk), chunks.range(chunk));
    chunks.released(chunk).record(exec);
  }
}

void get_overlapped(const Exec& exec, const Chunks& chunks, const WordTransfer& t) {
  const auto request = [&](int64_t chunk) {
    if (chunk >= chunks.count()) return;
    chunks.released(chunk).wait();  // An asynchronous set on another instance may still be reading the slot.
    move_over_link(exec, chunks.slot(chunk), t.device, chunks.range(chunk));
    chunks.released(chunk).record(exec);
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

/// Whether the device can be left to do the whole transfer by itself, and should be.
bool goes_direct(const WordTransfer& t, const Thresholds& thresholds) {
  if (t.contiguous() && t.all.bytes() <= thresholds.direct_copy_bytes) return true;
  const bool suits_link = t.host.contiguous() || t.host.run * t.all.word_bytes >= thresholds.link_run_bytes;
  return (!t.blocking || suits_link) && t.pinned();
}

}  // namespace

void transfer_tuned(const Exec& exec, const WordTransfer& t, const Scratch& staging, const Method& method) {
  const Layout& to = t.to_device ? t.device : t.host;
  const Layout& from = t.to_device ? t.host : t.device;
  if (!staging) {
    copy_runs_on_host(to, from, t.all,
                      t.all.bytes() > cache_share(method, exec, method.thresholds.streaming_share));
  } else if (goes_direct(t, method.thresholds)) {
    if (!move_long_runs(exec, to, from, t.all, method.thresholds)) move_over_link(exec, to, from, t.all);
  } else {
    (t.to_device ? set_overlapped : get_overlapped)(
        exec, Chunks(take_staging(exec, staging), t, method.thresholds), t);
  }
}

}  // namespace minimove::detail
