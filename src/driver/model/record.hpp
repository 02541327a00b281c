#pragma once

#include "driver/model/result.hpp"

namespace minimove::driver {

/// A record as its JSON text, with the few fields that summaries and tables need. A run of many ranks
/// never holds its records as trees.
struct Record {
  Record() = default;
  explicit Record(const Json& record);

  /// For sending between ranks, without the receiver having to parse the JSON.
  std::string pack() const;
  static Record unpack(std::string_view message);

  bool present() const { return !text.empty(); }
  bool ran() const {
    return present() && (figures.state == State::passed || figures.state == State::unverified);
  }
  bool timed() const { return ran() && figures.samples > 0; }

  struct Figures {
    int64_t index, rank, samples, passes;
    State state;
    bool fits_in_cache, beyond_hardware;
    double median, min, spread, rate, gflops, share, working_set, cache_multiple, drift;
    double sustained;  ///< The rate, or that at the end of a soak if it is lower.
  } figures{};
  std::string reason, text;
};

}  // namespace minimove::driver
