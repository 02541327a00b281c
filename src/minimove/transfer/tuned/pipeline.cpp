#include "minimove/transfer/tuned/pipeline.hpp"

#include "minimove/core/scalar.hpp"

namespace minimove::detail {
namespace {

/// A transfer cut into chunks, each of which goes through the next slot of the staging buffer.
class Chunks {
 public:
  Chunks(Staging& staging, const WordRange& all, int64_t run, int64_t chunk_bytes)
      : staging_(staging), all_(all), run_(run), words_(chunk_bytes / all.word_bytes) {}

  int64_t count() const { return ceil_div(all_.end, words_); }
  WordRange range(int64_t chunk) const {
    return {all_.word_bytes, chunk * words_, smaller(all_.end, (chunk + 1) * words_)};
  }
  Layout slot(int64_t chunk) const {
    return {staging_.pinned.data() + chunk % Staging::slots * staging_.slot_bytes, run_, run_,
            chunk * words_};
  }
  Event& released(int64_t chunk) const { return staging_.released[chunk % Staging::slots]; }

 private:
  Staging& staging_;
  WordRange all_;
  int64_t run_, words_;
};

/// Nothing overlaps the first chunk or the last, so a short transfer gets smaller ones.
int64_t overlapped_chunk_bytes(const Staging& staging, const WordRange& all) {
  constexpr int64_t least = 1 << 20;
  return smaller(staging.slot_bytes, larger(least, round_up(all.bytes() / 16, least)));
}

}  // namespace

Staging::Staging(int64_t bytes)
    : slot_bytes(bytes / slots / 16 * 16),
      pinned(allocate<char, PinnedSpace>("minimove::transfer::staging", slot_bytes * slots)) {}

Staging::~Staging() {
  try {
    for (const Event& event : released) event.wait();
  } catch (const Error&) {
    // The device has failed, and the caller's next fence reports that.
  }
}

void move_over_link(const Exec& exec, const Layout& to, const Layout& from, const WordRange& range) {
  if (to.contiguous() && from.contiguous()) {
    copy_bytes(exec, to.data + to.offset(range.begin) * range.word_bytes,
               from.data + from.offset(range.begin) * range.word_bytes, range.bytes());
  } else {
    copy_on_device(exec, to, from, range);
  }
}

void set_in_turn(const Exec& exec, Staging& staging, const Layout& device, const Layout& host,
                 const WordRange& all) {
  const Chunks chunks(staging, all, host.run, staging.slot_bytes);
  for (int64_t chunk = 0; chunk < chunks.count(); ++chunk) {
    copy_words_on_host(chunks.slot(chunk), host, chunks.range(chunk));
    move_over_link(exec, device, chunks.slot(chunk), chunks.range(chunk));
    fence(exec, "minimove::transfer::chunk");
  }
}

void get_in_turn(const Exec& exec, Staging& staging, const Layout& host, const Layout& device,
                 const WordRange& all) {
  const Chunks chunks(staging, all, host.run, staging.slot_bytes);
  for (int64_t chunk = 0; chunk < chunks.count(); ++chunk) {
    move_over_link(exec, chunks.slot(chunk), device, chunks.range(chunk));
    fence(exec, "minimove::transfer::chunk");
    copy_words_on_host(host, chunks.slot(chunk), chunks.range(chunk));
  }
}

void set_overlapped(const Exec& exec, Staging& staging, const Layout& device, const Layout& host,
                    const WordRange& all) {
  const Chunks chunks(staging, all, host.run, overlapped_chunk_bytes(staging, all));
  for (int64_t chunk = 0; chunk < chunks.count(); ++chunk) {
    chunks.released(chunk).wait();
    copy_runs_on_host(chunks.slot(chunk), host, chunks.range(chunk), true);
    move_over_link(exec, device, chunks.slot(chunk), chunks.range(chunk));
    chunks.released(chunk).record(exec);
  }
}

void get_overlapped(const Exec& exec, Staging& staging, const Layout& host, const Layout& device,
                    const WordRange& all) {
  const Chunks chunks(staging, all, host.run, overlapped_chunk_bytes(staging, all));
  const auto request = [&](int64_t chunk) {
    if (chunk >= chunks.count()) return;
    chunks.released(chunk).wait();  // An asynchronous set on another instance may still be reading the slot.
    move_over_link(exec, chunks.slot(chunk), device, chunks.range(chunk));
    chunks.released(chunk).record(exec);
  };
  for (int chunk = 0; chunk < Staging::slots; ++chunk) request(chunk);
  for (int64_t chunk = 0; chunk < chunks.count(); ++chunk) {
    chunks.released(chunk).wait();
    copy_runs_on_host(host, chunks.slot(chunk), chunks.range(chunk), all.bytes() > staging.slot_bytes);
    request(chunk + Staging::slots);
  }
}

}  // namespace minimove::detail
