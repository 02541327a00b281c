// The passes of the tuned product of several vectors.
#include "minimove/hyb/tuned/gpu_vector_tasks.hpp"
#if !MINIMOVE_ON_GPU
#include "minimove/hyb/tuned/cpu_vectors.hpp"
#endif

namespace minimove::detail {
namespace {

const char* const slices_label = "minimove::hybmv::slices_of_vectors";
const char* const tasks_label = "minimove::hybmv::tasks_of_vectors";

template <class T>
bool lies_by_rows(const Product<T>& product) {
  return product.x_step == 1 && product.y_step == 1;
}

/// On an AMD GPU, the kernel for 16-byte vectors that lie apart would spill its registers.
template <class T>
constexpr bool shares_apart = !on_hip || sizeof(T) < 16;

/// On x86, the CPU's kernels for several vectors are built for AVX2 and later.
bool cpu_has_kernels() {
#if defined(__x86_64__) && !MINIMOVE_ON_GPU
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return true;
#endif
}

/// The least number of bits that count to `count`.
int bits_for(int64_t count) {
  int bits = 0;
  while (int64_t{1} << bits < count) ++bits;
  return bits;
}

template <int Lanes, int Registers = tuning::some_registers, int Threads = tuning::most_threads, class T,
          class Kernel>
void launch(const Queue& queue, const PlanData<T>& plan, const char* label, int64_t warps,
            const Kernel& kernel, int64_t shared_bytes = 0) {
  for_each_warp<Lanes, registers<T>(Registers), Threads>(
      queue, label, warps, kernel,
      product_shape(queue.exec(), plan.method, plan.method.shapes.task_threads, shared_bytes));
}

/// Each row has `turns` packs.
template <int Lanes, class T, class Packs>
void multiply_slices(const Queue& queue, const Passes<T>& passes, Packs packs, int turns) {
  using Kernel = GpuSlicesOfVectors<Lanes, T, Packs>;
  const auto warps = static_cast<int>(ceil_div(turns, Kernel::items));
  if (passes.slice_count() > 0)
    launch<Lanes>(queue, passes.plan, slices_label, passes.slice_count() * warps,
                  Kernel{passes.slices(), packs, warps});
}

template <int Lanes, class T>
GpuTasksOfVectors<Lanes, T> tasks_of(const Passes<T>& passes, const Panel<T>& panel) {
  return {{passes.tasks(panel)}, static_cast<int>(round_up(panel.task_rows, 4))};
}

/// A lane takes `Size` vectors.
template <int Lanes, int Size, bool Whole, class T>
void multiply_by_rows(const Queue& queue, const Passes<T>& passes, int vectors) {
  using Own = Packs<T, Size, Whole>;
  const PlanData<T>& plan = passes.plan;
  const Own packs{vectors, bits_for(ceil_div(vectors, Size))};
  multiply_slices<Lanes>(queue, passes, packs, 1 << packs.bits);
  if (plan.even.slots > 0) {
    const int slot_bits = smaller(plan.even.sharer_bits, bits_for(Lanes) - packs.bits);
    launch<Lanes>(queue, plan, "minimove::hybmv::even_rows_of_vectors",
                  ceil_div(plan.rows << (packs.bits + slot_bits), Lanes),
                  GpuEvenRowsOfVectors<Lanes, T, Own>{passes.even_rows(), packs, slot_bits});
  }
  for (const Panel<T>& panel : plan.panels) {
    const GpuTasksByRows<Lanes, T, Own> kernel{
        tasks_of<Lanes>(passes, panel), packs, panel.hot ? plan.hot_columns.data() : nullptr,
        smaller<int>(panel.task_rows, tuning::staged_bytes / sizeof(T) / vectors)};
    launch<Lanes>(queue, plan, tasks_label, static_cast<int64_t>(panel.tasks.extent(0)), kernel,
                  kernel.shared_bytes());
  }
}

template <int Lanes, class T>
void multiply_by_vectors(const Queue& queue, const Passes<T>& passes, int vectors) {
  // NVIDIA's limit on registers counts whole blocks, and 768 threads are no number of the largest.
  constexpr int threads = on_hip ? tuning::most_threads : tuning::warp_block_threads;
  multiply_slices<Lanes>(queue, passes, Packs<T, 1, true>{vectors, 0}, vectors);
  for (const Panel<T>& panel : passes.plan.panels) {
    const GpuTasksByVectors<Lanes, T> kernel{tasks_of<Lanes>(passes, panel), vectors};
    launch<Lanes, tuning::many_registers, threads>(queue, passes.plan, tasks_label,
                                                   static_cast<int64_t>(panel.tasks.extent(0)), kernel,
                                                   kernel.own_offset() + kernel.task_rows * sizeof(T));
  }
}

template <int Lanes, class T>
void multiply_on_gpu(const Queue& queue, const Passes<T>& passes, int vectors, bool by_rows) {
  constexpr int word = 16 / sizeof(T);
  const auto addresses =
      reinterpret_cast<std::uintptr_t>(passes.x.data) | reinterpret_cast<std::uintptr_t>(passes.y.y);
  const bool whole = addresses % 16 == 0 && (vectors | passes.x.stride | passes.y.stride) % word == 0;
  if (by_rows) {
    (whole ? multiply_by_rows<Lanes, word, true, T>
           : multiply_by_rows<Lanes, word, word == 1, T>)(queue, passes, vectors);
  } else if constexpr (shares_apart<T>) {
    multiply_by_vectors<Lanes>(queue, passes, vectors);
  }
}

#if !MINIMOVE_ON_GPU
template <class T>
void multiply_on_cpu(const Queue& queue, const Passes<T>& passes, int vectors, bool by_rows) {
  const PlanData<T>& plan = passes.plan;
  const int64_t ahead = plan.method.thresholds.prefetch_bytes;
  const auto row_bytes = static_cast<int64_t>(passes.y.stride * sizeof(T));
  const bool streamed =
      by_rows && (reinterpret_cast<std::uintptr_t>(passes.y.y) | row_bytes) % 64 == 0 &&
      plan.rows * row_bytes > cache_share(plan.method, queue.exec(), tuning::cpu_crowding_share);
  const auto slices = [&](const auto& kernel) {
    for_each_piece<cpu_lanes>(queue, slices_label, passes.slice_count(),
                              SliceCost{plan.diagonals.first_slots}, kernel);
  };
  if (passes.slice_count() > 0)
    by_rows ? slices(CpuSlicesByRows<T>{{passes.slices(), vectors, ahead, streamed}})
            : slices(CpuSlicesByVectors<T>{{passes.slices(), ahead}, vectors});
  for (const Panel<T>& panel : plan.panels)
    for_each_piece<cpu_lanes>(queue, tasks_label, static_cast<int64_t>(panel.tasks.extent(0)),
                              TaskCost{panel.tasks, panel.adds},
                              CpuTasksOfVectors<T>{{passes.tasks(panel), vectors, ahead, streamed}, by_rows});
}
#endif

}  // namespace

template <class T>
int vectors_a_pass(const PlanData<T>& plan, const Product<T>& product) {
  const bool on_cpu = plan.method.processor == Processor::cpu;
  if (on_cpu && !cpu_has_kernels()) return 1;
  if (larger(stride_of(product.x), stride_of(product.y)) * sizeof(T) > INT32_MAX) return 1;
  if (lies_by_rows(product))
    return on_cpu && plan.hot_columns.extent(0) > 0 ? 1 : tuning::pass_bytes / sizeof(T);
  // Scattered gathers were arranged so that one vector fits in a cache, and several that lie apart would not.
  if (!shares_apart<T> || plan.scattered || plan.even.slots > 0 || (on_cpu && stride_of(product.x) != 1))
    return 1;
  return on_cpu ? tuning::cpu_vectors_apart : tuning::gpu_vectors_apart;
}

template <class T>
void multiply_vectors_tuned(const Queue& queue, const PlanData<T>& plan, const Scratch& scratch,
                            const Product<T>& product) {
  const bool by_rows = lies_by_rows(product);
  const int most = vectors_a_pass(plan, product);
  for (int64_t first = 0; first < product.vectors; first += most) {
    const auto vectors = static_cast<int>(smaller<int64_t>(most, product.vectors - first));
    if (vectors == 1) {
      multiply_tuned(queue, plan, scratch, product.of_vector(first));
      continue;
    }
    Passes<T> passes(queue, plan, scratch, product);
    passes.x = passes.x.of_vector(first);
    passes.y = passes.y.of_vector(first);
    if (plan.method.processor == Processor::gpu) {
      with_lanes(plan.method, [&](auto lanes) {
        multiply_on_gpu<decltype(lanes)::value>(queue, passes, vectors, by_rows);
      });
#if !MINIMOVE_ON_GPU
    } else {
      multiply_on_cpu(queue, passes, vectors, by_rows);
#endif
    }
  }
}

#define MINIMOVE_INSTANTIATE(T)                                       \
  template int vectors_a_pass(const PlanData<T>&, const Product<T>&); \
  template void multiply_vectors_tuned(const Queue&, const PlanData<T>&, const Scratch&, const Product<T>&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
