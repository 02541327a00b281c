// Other libraries' versions of our kernels. They run on our operands, so one check and one clock serve all.
#pragma once

#include <exception>

#include "bench/device/problem.hpp"

namespace minimove::driver {

/// The peers of one kernel, which `Operands` describes. Any number may answer to one variant: their
/// algorithms are all tried, and the fastest counts.
template <class Operands>
class Peers {
 public:
  using Make = std::function<Candidates(const Operands&)>;

  /// Those of this build. make_problem() fills it in.
  static Peers& all() {
    static Peers peers;
    return peers;
  }

  /// `make` may throw Skip, for operands that its library does not take.
  void add(Contender variant, Make make) { peers_.emplace_back(variant, std::move(make)); }

  /// Throws NoPeer if no peer answers to the variant.
  Candidates candidates(Contender variant, const Operands& operands) const {
    Candidates found;
    for (const auto& [answers_to, make] : peers_) {
      if (answers_to != variant) continue;
      try {
        for (auto& candidate : make(operands)) found.push_back(std::move(candidate));
      } catch (const Skip&) {
        found.emplace_back(
            [cause = std::current_exception()]() -> Implementation { std::rethrow_exception(cause); });
      }
    }
    if (found.empty())
      throw NoPeer(fmt::format("this build has no {} peer for {}", name_of(variant), Operands::kernel));
    return found;
  }

 private:
  std::vector<std::pair<Contender, Make>> peers_;
};

// What a peer is given. A product's operands are in hyb/peer_products.hpp.

struct SwapOperands {
  static constexpr const char* kernel = "swap";
  Precision precision;
  int64_t n;
  std::byte* x;
  int64_t incx;
  std::byte* y;
  int64_t incy;
  std::function<double()> moved_bytes;
};

struct InversionOperands {
  static constexpr const char* kernel = "inversion";
  Precision precision;
  int64_t n;
  std::byte *p, *q;
  int base;
};

/// One copy across the link. A vector is a matrix of one row, whose leading dimensions are its increments.
struct TransferLeg {
  bool to_device, blocking, matrix;
  int64_t rows, cols, elem_size;
  Output from, to;
  int64_t from_leading, to_leading;
  bool second_stream = false;
};

struct TransferOperands {
  static constexpr const char* kernel = "transfers";
  std::vector<TransferLeg> legs;
};

}  // namespace minimove::driver
