// check_memory: a kernel fills the device's memory with a pattern, and the host reads all of it back.
#include <atomic>

#include "bench/kernels/library.hpp"
#include "bench/kernels/problems.hpp"
#include "common/support/parallel.hpp"
#include "common/support/signals.hpp"
#include "minimove/core/launch.hpp"

namespace minimove::driver {
namespace {

/// No two words of a pass are alike, so a write that reaches the wrong address shows too.
struct MemoryPattern {
  KOKKOS_INLINE_FUNCTION uint64_t at(int64_t place) const {
    const uint64_t bits = (key + static_cast<uint64_t>(place)) * 0x9E3779B97F4A7C15;
    return bits ^ bits >> 32 ^ flip;
  }

  uint64_t key, flip;
};

void write_pattern(const Queue& queue, uint64_t* words, int64_t count, MemoryPattern pattern) {
  detail::for_each(
      queue.exec(), "minimove::driver::write_pattern", count,
      KOKKOS_LAMBDA(int64_t i) { words[i] = pattern.at(i); });
}

class MemoryProblem : public Problem {
 public:
  MemoryProblem(int64_t count, int64_t passes, int64_t seed)
      : count_(count),
        passes_(passes),
        seed_(seed),
        memory_(device::allocate(device::Space::device, "memory", 8 * count)) {}

  Candidates candidates(Contender) override {
    return only({"", [this](const Queue& queue) {
                   write_pattern(queue, reinterpret_cast<uint64_t*>(memory_.get()), count_, pattern_);
                 }});
  }

  /// Every second pass is the complement of the one before, so that each bit has to hold both values.
  void reset() override {
    const int64_t pass = resets_++ % passes_;
    pattern_ = {Random(seed_, Stream::x).at(pass / 2), pass % 2 == 0 ? 0 : ~uint64_t{0}};
  }

  /// A piece at a time, so that the host needs no memory of its own for it.
  Fault check() override {
    constexpr int64_t piece = device::bounce_bytes / 8;
    Fault first;
    std::atomic<int64_t> wrong{0};
    for (int64_t start = 0; start < count_; start += piece) {
      stop_if_asked();
      const int64_t count = std::min(piece, count_ - start);
      const std::byte* bytes = memory_.get() + 8 * start;
      if (device::is_gpu()) device::download(device::bounce(), bytes, 8 * count);
      const auto* found = reinterpret_cast<const uint64_t*>(device::is_gpu() ? device::bounce() : bytes);
      parallel_shares(count, [&](int64_t begin, int64_t end) {
        int64_t differing = 0;
        for (int64_t i = begin; i < end; ++i) differing += found[i] != pattern_.at(start + i) ? 1 : 0;
        wrong += differing;
      });
      for (int64_t i = 0; i < count && wrong > 0 && !first; ++i) {
        if (const uint64_t expected = pattern_.at(start + i); found[i] != expected)
          first =
              fmt::format("; memory[{}]: expected 0x{:016x}, found 0x{:016x}", start + i, expected, found[i]);
      }
    }
    if (wrong == 0) return std::nullopt;
    return fmt::format("pass {} left {} of {} words wrong{}", (resets_ - 1) % passes_ + 1, wrong.load(),
                       count_, first.value_or(""));
  }

  int64_t checked_calls() const override { return passes_; }
  std::vector<Output> outputs() override { return {{memory_.get(), 8 * count_, !device::is_gpu()}}; }
  bool is_work() const override { return false; }

 private:
  int64_t count_, passes_, seed_, resets_ = 0;
  MemoryPattern pattern_{};
  std::shared_ptr<std::byte> memory_;
};

}  // namespace

std::unique_ptr<Problem> make_memory_check(const Case& c) {
  const auto& p = c.own.as<MemoryParameters>();
  return std::make_unique<MemoryProblem>(p.n, p.passes, c.seed);
}

}  // namespace minimove::driver
