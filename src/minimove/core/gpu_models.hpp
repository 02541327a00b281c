// What a GPU's properties, as CUDA or HIP gives them, leave out or get wrong.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

namespace minimove::detail {

/// As in "gfx942:sramecc+:xnack-". Empty for an NVIDIA GPU.
template <class Properties>
auto amd_architecture(const Properties& gpu, int) -> decltype(std::string_view(gpu.gcnArchName)) {
  return gpu.gcnArchName;
}
template <class Properties>
std::string_view amd_architecture(const Properties&, long) {
  return {};
}

template <class Properties>
bool is_amd(const Properties& gpu, std::string_view family = "gfx") {
  return amd_architecture(gpu, 0).rfind(family, 0) == 0;
}

/// In bytes, or 0 where it is not known.
template <class Properties>
std::int64_t last_level_cache(const Properties& gpu) {
  // HIP reports the L2, behind which most of these have an Infinity Cache, and some releases report nothing.
  // Each has the MiB of its largest model, from ROCm's table of GPU specifications.
  constexpr std::pair<std::string_view, std::int64_t> families[] = {
      {"gfx908", 8},   {"gfx90a", 8},   {"gfx94", 256},  {"gfx95", 256},  {"gfx1030", 128},
      {"gfx1031", 96}, {"gfx1032", 32}, {"gfx1034", 16}, {"gfx1100", 96}, {"gfx1101", 64},
      {"gfx1102", 32}, {"gfx1151", 32}, {"gfx1200", 32}, {"gfx1201", 64}};
  for (const auto& [family, mebibytes] : families) {
    if (is_amd(gpu, family)) return mebibytes << 20;
  }
  return gpu.l2CacheSize;
}

/// Those with an L2 of their own, to which a grid's blocks are dealt in turn.
template <class Properties>
int dies_of(const Properties& gpu) {
  const int units_a_die = is_amd(gpu, "gfx94") ? 38 : is_amd(gpu, "gfx95") ? 32 : gpu.multiProcessorCount;
  return std::max(1, gpu.multiProcessorCount / units_a_die);
}

template <class Properties>
bool shares_host_memory(const Properties& gpu) {
  // HIP marks an APU as integrated only from ROCm 6.2.
  return gpu.integrated != 0 || std::string_view(gpu.name).find("MI300A") != std::string_view::npos;
}

/// Whether kernels reach pageable memory where it lies, as on GH200, and on MI300A with XNACK. Any other GPU
/// that can address it has to move its pages.
template <class Properties>
bool addresses_pageable(const Properties& gpu) {
  return gpu.pageableMemoryAccess != 0 &&
         (is_amd(gpu) ? shares_host_memory(gpu) : gpu.pageableMemoryAccessUsesHostPageTables != 0);
}

}  // namespace minimove::detail
