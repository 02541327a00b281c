// The launch table, from which every Method starts, and the values that a tuning may put in its place.
#include <unistd.h>

#include "minimove/core/tuned/tuning.hpp"
#include "minimove/core/tuning.hpp"

namespace minimove::detail {
namespace {

constexpr int64_t kib = 1 << 10, mib = 1 << 20;

struct Row {
  const char* name;
  TuningInfo info;
  Shapes shapes{};
  Thresholds thresholds{};
};

// What a row does not name is 0. A shape is {threads, items}.

constexpr Row gpu_row(const char* name, TuningInfo info) {
  Row row{name, info};
  Shapes& s = row.shapes;
  s.swap_words = {256, 2};
  s.inversion_items = 16;
  s.warp_slots = 32;
  s.task_threads = 128;
  s.task_entries = 2048;
  s.task_rows = 256;
  Thresholds& t = row.thresholds;
  t.swap_length = 32;
  t.direct_copy_bytes = 256 * kib;
  t.link_run_bytes = t.engine_run_bytes = kib;
  t.chunks = 8;
  t.least_chunk_bytes = mib;
  t.staging_bytes = 32 * mib;
  t.streaming_chunk_bytes = t.launch_bytes = 8 * mib;
  t.streaming_share = 0.5;
  t.partition_share = 1;
  t.locality_share = 0.125;
  t.panel_share = 0.375;
  t.kernel_copies = 1;
  t.gather_bytes = 32;
  t.swap_streaming_share = 1;
  s.die_blocks = 1;
  return row;
}

constexpr Row nvidia_row(const char* name, TuningInfo info, bool is_hopper) {
  Row row = gpu_row(name, info);
  row.shapes.swap_strided = {128, 1};
  row.shapes.scatter = {512, is_hopper ? 8 : 4};
  row.shapes.diagonals = {128, 8};
  row.shapes.inversion_blocks = 2;
  row.thresholds.near_cache_bytes = is_hopper ? 128 * kib : 64 * kib;
  return row;
}

constexpr Row amd_row(const char* name, TuningInfo info, bool is_cdna) {
  Row row = gpu_row(name, info);
  Shapes& s = row.shapes;
  s.swap_strided = s.scatter = {256, 4};
  s.task_threads = is_cdna ? 256 : 128;
  s.diagonals = {s.task_threads, 4};
  s.inversion_blocks = 2;
  s.die_blocks = 16;
  row.thresholds.gather_bytes = 64;
  row.thresholds.near_cache_bytes = 2 * mib;
  return row;
}

constexpr Row cpu_row() {
  Row row{"cpu", {"CPU", true}};
  row.shapes.task_entries = 32768;
  row.shapes.task_rows = 1024;
  Thresholds& t = row.thresholds;
  t.swap_length = 16;
  t.chunks = 1;
  t.staging_bytes = 32 * mib;
  t.prefetch_bytes = 8 * kib;
  t.gather_bytes = 32;
  t.streaming_share = 0.5;
  t.partition_share = 0.125;
  t.locality_share = 0.03125;
  return row;
}

constexpr Row hopper = nvidia_row("hopper", {"NVIDIA Hopper", true}, true);
constexpr Row nvidia = nvidia_row("nvidia", {"other NVIDIA", false}, false);
constexpr Row cdna = amd_row("cdna", {"AMD CDNA", false}, true);
constexpr Row rdna = amd_row("rdna", {"AMD RDNA", false}, false);
constexpr Row cpu = cpu_row();

/// A host back end steps through Hopper's row and CDNA's.
const Row& row_for(Processor processor, [[maybe_unused]] int lanes) {
  if (processor == Processor::cpu) return cpu;
#if defined(KOKKOS_ENABLE_HIP)
  return lanes == 64 ? cdna : rdna;
#elif defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ARCH_HOPPER90)
  return nvidia;
#else
  return lanes == 64 ? cdna : hopper;
#endif
}

void take(const Row& row, Method& method) {
  method.shapes = row.shapes;
  method.thresholds = row.thresholds;
  static const int64_t l2_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);  // 0 if it is not known.
  if (&row == &cpu && l2_bytes > 0 && l2_bytes <= tuning::cpu_small_l2_bytes)
    method.thresholds.prefetch_bytes = tuning::cpu_short_prefetch_bytes;
}

}  // namespace

void take_table_row(Method& method) { take(row_for(method.processor, method.lanes), method); }

TuningInfo table_info() { return row_for(on_gpu ? Processor::gpu : Processor::cpu, hardware_lanes).info; }

std::map<std::string, Method> table_methods(const Method& method) {
  std::map<std::string, Method> methods;
  for (const Row* row : {&hopper, &nvidia, &cdna, &rdna, &cpu}) {
    if ((row == &cpu) == (method.processor == Processor::cpu))
      take(*row, methods.emplace(row->name, method).first->second);
  }
  return methods;
}

std::vector<TunableField> tunable_fields(Method& method) {
  Shapes& s = method.shapes;
  Thresholds& t = method.thresholds;
  std::vector<double> shares{0.03125, 0.125, 0.25, 0.5, 1, 4};
  std::vector<double> panel_shares{0, 0.0625, 0.125, 0.25, 0.375, 0.75};
  if (method.processor == Processor::cpu) {
    return {
        {{"transfer.streaming_share", shares}, &t.streaming_share},
        {{"inversion.partition_share", shares}, &t.partition_share},
        {{"product.prefetch_bytes", {512, 1 * kib, 2 * kib, 4 * kib, 8 * kib, 16 * kib}}, &t.prefetch_bytes},
        {{"product.task_entries", {2048, 8192, 32768}}, &s.task_entries},
        {{"product.task_rows", {256, 512, 1024}}, &s.task_rows},
        {{"product.near_cache_bytes", {0, 256 * kib, 512 * kib, 1 * mib}}, &t.near_cache_bytes},
        {{"product.panel_share", panel_shares}, &t.panel_share}};
  }
  const std::vector<double> threads{64, 128, 256, 512};
  const bool amd = on_hip || method.lanes == 64;
  if (amd) {  // A die's L2 is 1/64 of the cache behind it.
    shares.insert(shares.begin(), 0.015625);
    panel_shares.insert(panel_shares.begin() + 1, {0.0078125, 0.015625});
  }
  std::vector<TunableField> fields{
      {{"swap.least_elements", {0, 1 << 15, 1 << 20}}, &t.swap_elements},
      {{"swap.words.items", {1, 2, 4}}, &s.swap_words.items},
      {{"swap.words.threads", threads}, &s.swap_words.threads},
      {{"swap.strided.items", {1, 4}}, &s.swap_strided.items},
      {{"swap.strided.threads", threads}, &s.swap_strided.threads},
      {{"transfer.staging_bytes", {1 * mib, 8 * mib, 16 * mib, 32 * mib, 64 * mib}}, &t.staging_bytes},
      {{"transfer.streaming_chunk_bytes", {0, 8 * mib, 32 * mib}}, &t.streaming_chunk_bytes},
      {{"transfer.chunks", {4, 8, 16, 64}}, &t.chunks},
      {{"transfer.least_chunk_bytes", {256 * kib, 1 * mib, 4 * mib}}, &t.least_chunk_bytes},
      {{"transfer.direct_copy_bytes", {32 * kib, 256 * kib, 2 * mib}}, &t.direct_copy_bytes},
      {{"transfer.engine_run_bytes", {1 * kib, 4 * kib, 64 * kib, 1 * mib}}, &t.engine_run_bytes},
      {{"transfer.kernel_copies", {0, 1, 2}}, &t.kernel_copies},
      {{"inversion.partition_share", shares}, &t.partition_share},
      {{"inversion.blocks", {1, 2, 4, 8}}, &s.inversion_blocks},
      {{"inversion.items", {4, 8, 16}}, &s.inversion_items},
      {{"inversion.scatter.items", {2, 4, 8}}, &s.scatter.items},
      {{"inversion.scatter.threads", threads}, &s.scatter.threads},
      {{"product.diagonals.items", {4, 8}}, &s.diagonals.items},
      {{"product.diagonals.threads", threads}, &s.diagonals.threads},
      {{"product.diagonals.warp_slots", {8, 16, 32, 64}}, &s.warp_slots},
      {{"product.task_entries", {256, 512, 1024, 2048}}, &s.task_entries},
      {{"product.task_rows", {64, 128, 256}}, &s.task_rows},
      {{"product.task_threads", threads}, &s.task_threads},
      {{"product.near_cache_bytes", {0, 16 * kib, 64 * kib, 128 * kib, 192 * kib, 2 * mib}},
       &t.near_cache_bytes},
      {{"product.panel_share", panel_shares}, &t.panel_share}};
  if (!amd) return fields;
  // A kernel's parameters stay together.
  fields.insert(fields.begin(), {{"swap.streaming_share", {0, 0.125, 1, 1024}}, &t.swap_streaming_share});
  fields.push_back({{"product.gather_bytes", {32, 64, 128}}, &t.gather_bytes});
  fields.push_back({{"product.die_blocks", {1, 4, 16, 64}}, &s.die_blocks});
  return fields;
}

}  // namespace minimove::detail
