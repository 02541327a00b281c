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
  Shapes shapes;
  Thresholds thresholds;
};

// clang-format off
constexpr Thresholds for_gpu(int64_t near_cache_bytes) {
  //      swap        direct     link  chunks      scatter  shares of the cache                 near              launch   engine staging   prefetch streaming
  //      all  each   copy       run   count least waves    streaming partition locality panel  cache             bytes    run    bytes     bytes    chunk
  return {0,   32,    256 * kib, 1024, 8,    mib,  0,       0.5,      1,        0.125,   0.375, near_cache_bytes, 8 * mib, kib,   32 * mib, 0,       8 * mib};
}
constexpr Thresholds for_cpu
         {0,   16,    0,         0,    1,    0,    0,       0.5,      0.125,    0.03125, 0,     0,                0,       0,     32 * mib, 8 * kib, 0};

//                                                        swap                 scatter   diagonals inversion    warp  task
//                    architecture     measured           words     strided                        blocks items slots threads entries rows
constexpr Row hopper {"hopper", {"NVIDIA Hopper", true},  {{256, 2}, {128, 1}, {512, 8}, {128, 8}, 2,     8,    32,   256,    1024,   128},  for_gpu(128 * kib)};
constexpr Row nvidia {"nvidia", {"other NVIDIA", false},  {{256, 2}, {128, 1}, {512, 4}, {128, 8}, 2,     8,    32,   256,    1024,   128},  for_gpu(64 * kib)};
constexpr Row cdna   {"cdna",   {"AMD CDNA", false},      {{256, 2}, {256, 4}, {256, 4}, {256, 4}, 1,     8,    32,   256,    2048,   256},  for_gpu(2 * mib)};
constexpr Row rdna   {"rdna",   {"AMD RDNA", false},      {{256, 2}, {256, 4}, {256, 4}, {128, 4}, 1,     8,    32,   128,    1024,   128},  for_gpu(2 * mib)};
constexpr Row cpu    {"cpu",    {"CPU", true},            {{},       {},       {},       {},       0,     0,    0,    0,      32768,  1024}, for_cpu};
// clang-format on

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
  const std::vector<double> shares{0.03125, 0.125, 0.25, 0.5, 1, 4};
  const std::vector<double> panel_shares{0, 0.0625, 0.125, 0.25, 0.375, 0.75};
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
  return {{{"swap.least_elements", {0, 1 << 15, 1 << 20}}, &t.swap_elements},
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
          {{"inversion.partition_share", shares}, &t.partition_share},
          {{"inversion.blocks", {1, 2, 4, 8}}, &s.inversion_blocks},
          {{"inversion.items", {4, 8}}, &s.inversion_items},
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
}

}  // namespace minimove::detail
