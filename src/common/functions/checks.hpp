// The functions that are verified and never timed.
#pragma once

#include <algorithm>

#include "common/model/function.hpp"

namespace minimove::driver {

struct MemoryParameters : Parameters {
  Keys keys() override { return {{"n", slot::Count{&n}}, {"passes", slot::Count{&passes, 2, 1'000'000}}}; }

  void complete(Case& c) override {
    require_n(c, n, 1);
    require_addressable("n", 8 * static_cast<double>(n));
    if (is_peer(c.variant)) throw KeyError("variant", "check_memory has no peer");
    if (c.repeat > 1) throw KeyError("repeat", "check_memory takes 'passes' in place of 'repeat'");
    if (c.memory == DeviceMemory::managed)
      throw KeyError("memory", "check_memory checks only the device's own memory");
    if (!c.verify)
      throw KeyError("verify", "check_memory does nothing but verify, so that cannot be turned off");
    c.timing = false;
  }

  SizeKnob size_knob() override { return {&n}; }

  Work work(const Case&, const MatrixShape&) const override {
    Work work;
    work.working_set = work.device_bytes = 8 * static_cast<double>(std::max<int64_t>(n, 0));
    return work;
  }

  int64_t n = unset, passes = 2;
};

/// NAME_bad_arg, which spoils each argument of the function NAME in turn.
struct BadArgParameters : Parameters {
  explicit BadArgParameters(AnyParameters function) : of(std::move(function)) {}
  Keys keys() override { return {}; }
  void complete(Case& c) override { c.timing = false; }
  Work work(const Case&, const MatrixShape&) const override { return {}; }

  AnyParameters of;
};

}  // namespace minimove::driver
