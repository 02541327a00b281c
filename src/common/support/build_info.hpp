#pragma once

namespace minimove::driver {

/// Written by cmake/WriteBuildInfo.cmake on every build.
struct BuildInfo {
  const char *version, *commit;
  bool dirty;
  const char *compiler, *flags, *peers;
};

extern const BuildInfo build_info;

}  // namespace minimove::driver
