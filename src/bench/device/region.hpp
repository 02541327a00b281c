// Regions for Kokkos Tools. docs/method.md lists them.
#pragma once

#include "common/model/case.hpp"

namespace minimove::driver {

/// Lasts as long as the object, and costs nothing unless a tool is loaded.
class ProfilerRegion {
 public:
  explicit ProfilerRegion(const char* label);

  /// Labelled "NAME (PRECISION, its parameters) / VARIANT / PHASE".
  ProfilerRegion(const Case& c, const char* phase);

  ~ProfilerRegion();
  ProfilerRegion(const ProfilerRegion&) = delete;
  ProfilerRegion& operator=(const ProfilerRegion&) = delete;

 private:
  bool open_;
};

/// Returns work(), which runs in a region.
template <class Task>
decltype(auto) in_phase(const Case& c, const char* phase, const Task& work) {
  const ProfilerRegion region(c, phase);
  return work();
}

}  // namespace minimove::driver
