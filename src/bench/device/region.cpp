#include "bench/device/region.hpp"

#include "common/model/settings.hpp"
#include "minimove/core/kokkos.hpp"

namespace minimove::driver {

ProfilerRegion::ProfilerRegion(const char* label) : open_(Kokkos::Tools::profileLibraryLoaded()) {
  if (open_) Kokkos::Profiling::pushRegion(label);
}

ProfilerRegion::ProfilerRegion(const Case& c, const char* phase)
    : open_(Kokkos::Tools::profileLibraryLoaded()) {
  if (!open_) return;
  const std::string details = describe(c);
  Kokkos::Profiling::pushRegion(fmt::format("{} ({}{}{}) / {} / {}", one_line(c.name), name_of(c.precision),
                                            details.empty() ? "" : ", ", details, name_of(c.variant), phase));
}

ProfilerRegion::~ProfilerRegion() {
  if (open_) Kokkos::Profiling::popRegion();
}

}  // namespace minimove::driver
