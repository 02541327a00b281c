#include "minimove/transfer/transfer.hpp"

#include "minimove/transfer/tiers.hpp"

namespace minimove {

TransferWorkspace::TransferWorkspace(const Method& method, int64_t staging_bytes) : method_(method) {
  const char* routine = "TransferWorkspace";
  detail::require_method(routine, method);
  if (staging_bytes < 64 || staging_bytes > int64_t{64} << 20) {
    throw InvalidSize(routine, "staging_bytes is ", staging_bytes, ", but must be from 64 bytes to 64 MiB");
  }
  if (method.processor == Processor::cpu) return;
  bytes_ = staging_bytes / 64 * 64;
  staging_ = detail::Scratch(
      Exec(), [bytes = bytes_](const Exec&) { return std::make_shared<detail::Staging>(bytes); });
}

namespace detail {
namespace {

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
  const TransferSide& host = call.to_device ? call.from : call.to;
  const TransferSide& device = call.to_device ? call.to : call.from;
  return {layout(host),   layout(device), {word, 0, run / word * call.cols},
          call.to_device, call.blocking,  host.pinned};
}

void call_baseline(const Exec& exec, const WordTransfer& t, const Scratch& staging) {
  // No packing on a CPU, which has no staging buffer; where there are no gaps; or where the call must not
  // wait and a kernel can reach the host memory.
  if (!staging || t.contiguous() || (!t.blocking && t.pinned())) return transfer_baseline(exec, t, {});
  const std::shared_ptr<void> block = staging.take(exec);
  transfer_baseline(exec, t, static_cast<Staging*>(block.get())->pinned);
}

}  // namespace

void transfer(const Exec& exec, const TransferCall& call, const TransferWorkspace& workspace) {
  require_not_left_out(call.routine, exec);
  if (call.rows == 0 || call.cols == 0) return;
  check_transfer(call);
  const Region region(call.to_device ? "minimove::set" : "minimove::get");
  const WordTransfer words = in_words(call);
  if (!workspace.method().tuned()) {
    call_baseline(exec, words, workspace.scratch());
  } else if constexpr (has_tuned) {
    transfer_tuned(exec, words, workspace.scratch(), workspace.method());
  }
  // CUDA and HIP wait for a copy of pageable memory by themselves.
  if (call.blocking || (on_gpu && !MINIMOVE_GPU_RUNTIME && !words.pinned()))
    fence(exec, "minimove::transfer::finish");
}

}  // namespace detail
}  // namespace minimove
