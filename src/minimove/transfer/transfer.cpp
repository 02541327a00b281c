#include "minimove/transfer/transfer.hpp"

#include "minimove/core/tuned/by_variant.hpp"
#include "minimove/transfer/tuned/pipeline.hpp"

namespace minimove {

TransferWorkspace::TransferWorkspace(Variant variant, int64_t staging_bytes) : variant_(variant) {
  const char* routine = "TransferWorkspace";
  detail::require_variant(routine, variant);
  if (staging_bytes < 64 || staging_bytes > int64_t{64} << 20) {
    throw InvalidSize(routine, "staging_bytes is ", staging_bytes, ", but must be from 64 bytes to 64 MiB");
  }
  if (on_gpu || variant == Variant::gpu32 || variant == Variant::gpu64) {
    staging_ = std::make_shared<detail::Staging>(staging_bytes);
  }
}

int64_t TransferWorkspace::bytes() const {
  return staging_ ? static_cast<int64_t>(staging_->pinned.extent(0)) : 0;
}

namespace detail {
namespace {

// Up to this size the runtime's own pageable copy beats waking the host threads.
constexpr int64_t direct_copy_bytes = 256 << 10;

void check_transfer(const TransferCall& call) {
  if (call.rows < 0 || call.cols < 0 || call.elem_size <= 0 ||
      call.from.leading < larger<int64_t>(call.rows, 1) || call.to.leading < larger<int64_t>(call.rows, 1)) {
    throw InvalidSize(call.routine, "found ", call.rows, " x ", call.cols, " elements of ", call.elem_size,
                      " bytes, with increments or leading dimensions ", call.from.leading, " and ",
                      call.to.leading, "; each must be positive, and a leading dimension at least the rows");
  }
  if (call.from.data == nullptr) throw InvalidPointer(call.routine, "the source is null");
  if (call.to.data == nullptr) throw InvalidPointer(call.routine, "the destination is null");
  for (const TransferSide* side : {&call.from, &call.to}) {
    const int64_t elements = checked_extent(call.routine, call.cols - 1, side->leading, call.rows);
    const int64_t bytes = checked_extent(call.routine, elements, call.elem_size);
    if (side->bytes < static_cast<uint64_t>(bytes)) {
      throw InvalidSize(call.routine, side == &call.from ? "the source" : "the destination", " holds ",
                        side->bytes, " bytes, but must hold ", bytes);
    }
  }
}

/// The transfer in the widest words that its sizes and addresses allow.
struct WordTransfer {
  Layout to, from;
  WordRange all;
};

WordTransfer in_words(const TransferCall& call) {
  const int64_t run = call.rows * call.elem_size;
  const auto pitch = [&](const TransferSide& side) {
    return call.cols == 1 ? run : side.leading * call.elem_size;
  };
  const uint64_t bits = 16 | run | pitch(call.from) | pitch(call.to) |
                        reinterpret_cast<std::uintptr_t>(call.from.data) |
                        reinterpret_cast<std::uintptr_t>(call.to.data);
  const auto word = static_cast<int>(bits & -bits);
  const auto layout = [&](const TransferSide& side) {
    return Layout{static_cast<char*>(const_cast<void*>(side.data)), run / word, pitch(side) / word, 0};
  };
  return {layout(call.to), layout(call.from), {word, 0, run / word * call.cols}};
}

/// Whether the device can be left to do the whole transfer by itself, and should be.
bool goes_direct(const TransferCall& call, const WordTransfer& words, Variant variant) {
  const Layout& host = call.to_device ? words.from : words.to;
  const bool contiguous = words.to.contiguous() && words.from.contiguous();
  if (contiguous && variant == Variant::baseline) return true;
  if (!on_gpu) return false;
  const bool small = words.all.bytes() <= direct_copy_bytes;
  if (contiguous && small) return true;
  // Short strided runs waste most of the link, so they are packed unless the call must not wait.
  const bool suits_link = host.contiguous() || host.run * words.all.word_bytes >= 1024;
  return (!call.blocking || (suits_link && variant != Variant::baseline)) && is_pinned(host.data);
}

}  // namespace

void transfer(const Exec& exec, const TransferCall& call, const TransferWorkspace& workspace) {
  if (call.rows == 0 || call.cols == 0) return;
  check_transfer(call);
  const Region region(call.to_device ? "minimove::set" : "minimove::get");
  const WordTransfer words = in_words(call);
  const bool baseline = workspace.variant() == Variant::baseline;
  Staging* staging = workspace.staging();
  if (staging == nullptr && baseline) {
    copy_on_device(exec, words.to, words.from, words.all);
  } else if (staging == nullptr) {
    copy_runs_on_host(words.to, words.from, words.all,
                      words.all.bytes() > device_traits(exec).cache_bytes / 2);
  } else if (goes_direct(call, words, workspace.variant())) {
    move_over_link(exec, words.to, words.from, words.all);
  } else if (call.to_device) {
    // The host threads are about to read memory that earlier work on this instance may be writing.
    fence(exec, "minimove::transfer::start");
    (baseline ? set_in_turn : set_overlapped)(exec, *staging, words.to, words.from, words.all);
  } else {
    (baseline ? get_in_turn : get_overlapped)(exec, *staging, words.to, words.from, words.all);
  }
  if (call.blocking) fence(exec, "minimove::transfer::finish");
}

}  // namespace detail
}  // namespace minimove
