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

/// The least number of bits that count to `count`.
int bits_for(int64_t count) {
  int bits = 0;
  while (int64_t{1} << bits < count) ++bits;
  return bits;
}

/// A lane takes `Size` vectors.
template <int Lanes, int Size, class T>
void multiply_packs(const Queue& queue, const Passes<T>& passes, int vectors, bool by_rows) {
  const PlanData<T>& plan = passes.plan;
  const Packs packs{vectors / Size, by_rows ? bits_for(vectors / Size) : 0};
  const auto launch = [&](const char* label, int64_t warps, const auto& kernel, int64_t shared_bytes = 0) {
    for_each_warp<Lanes, registers<T>(tuning::some_registers)>(
        queue, label, warps, kernel,
        product_shape(queue.exec(), plan.method, plan.method.shapes.task_threads, shared_bytes));
  };
  if (passes.slice_count() > 0) {
    using Kernel = GpuSlicesOfVectors<Lanes, Size, T>;
    const auto warps = static_cast<int>(ceil_div(by_rows ? 1 << packs.bits : packs.count, Kernel::items));
    launch(slices_label, passes.slice_count() * warps, Kernel{passes.slices(), packs, warps});
  }
  if (plan.even.slots > 0) {
    const int slot_bits = smaller(plan.even.sharer_bits, bits_for(Lanes) - packs.bits);
    launch("minimove::hybmv::even_rows_of_vectors", ceil_div(plan.rows << (packs.bits + slot_bits), Lanes),
           GpuEvenRowsOfVectors<Lanes, Size, T>{passes.even_rows(), packs, slot_bits});
  }
  for (const Panel<T>& panel : plan.panels) {
    const GpuTasksOfVectors<Lanes, T> tasks{
        {passes.tasks(panel)}, packs, static_cast<int>(round_up(panel.task_rows, 4))};
    const auto count = static_cast<int64_t>(panel.tasks.extent(0));
    if (by_rows) {
      launch(tasks_label, count,
             GpuTasksByRows<Lanes, Size, T>{tasks, panel.hot ? plan.hot_columns.data() : nullptr},
             tasks.own_offset() + Lanes * Size * sizeof(T));
    } else if constexpr (shares_apart<T>) {
      launch(tasks_label, count, GpuTasksByVectors<Lanes, T>{tasks},
             tasks.own_offset() + tasks.task_rows * sizeof(T));
    }
  }
}

template <int Lanes, class T>
void multiply_on_gpu(const Queue& queue, const Passes<T>& passes, int vectors, bool by_rows) {
  constexpr int word = 16 / sizeof(T);
  const auto addresses =
      reinterpret_cast<std::uintptr_t>(passes.x.data) | reinterpret_cast<std::uintptr_t>(passes.y.y);
  const bool in_words =
      by_rows && addresses % 16 == 0 && (vectors | passes.x.stride | passes.y.stride) % word == 0;
  (in_words ? multiply_packs<Lanes, word, T> : multiply_packs<Lanes, 1, T>)(queue, passes, vectors, by_rows);
}

#if !MINIMOVE_ON_GPU
/// `more` is what these kernels take besides.
template <template <class> class SliceKernel, template <class> class TaskKernel, class T, class... More>
void multiply_on_cpu(const Queue& queue, const Passes<T>& passes, int vectors, More... more) {
  const PlanData<T>& plan = passes.plan;
  const int64_t ahead = plan.method.thresholds.prefetch_bytes;
  if (passes.slice_count() > 0)
    for_each_piece<cpu_lanes>(queue, slices_label, passes.slice_count(),
                              SliceCost{plan.diagonals.first_slots},
                              SliceKernel<T>{passes.slices(), vectors, ahead, more...});
  for (const Panel<T>& panel : plan.panels)
    for_each_piece<cpu_lanes>(queue, tasks_label, static_cast<int64_t>(panel.tasks.extent(0)),
                              TaskCost{panel.tasks, panel.adds},
                              TaskKernel<T>{passes.tasks(panel), vectors, ahead, more...});
}
#endif

}  // namespace

template <class T>
int vectors_a_pass(const PlanData<T>& plan, const Product<T>& product) {
  const bool on_cpu = plan.method.processor == Processor::cpu;
  // Scattered gathers were arranged so that one vector fits in a cache, and several that lie apart would not.
  if (!lies_by_rows(product) &&
      (!shares_apart<T> || plan.scattered || plan.even.slots > 0 || (on_cpu && stride_of(product.x) != 1)))
    return 1;
  if (larger(stride_of(product.x), stride_of(product.y)) * sizeof(T) > INT32_MAX) return 1;
  if (product.vectors == 1 || (on_cpu && plan.hot_columns.extent(0) > 0)) return 1;
  return tuning::pass_bytes / sizeof(T);
}

template <class T>
void multiply_vectors_tuned(const Queue& queue, const PlanData<T>& plan, const Scratch& scratch,
                            const Product<T>& product) {
  const bool on_cpu = plan.method.processor == Processor::cpu, by_rows = lies_by_rows(product);
  const int most = vectors_a_pass(plan, product);
  if (most == 1) {
    for (int64_t v = 0; v < product.vectors; ++v) multiply_tuned(queue, plan, scratch, product.of_vector(v));
    return;
  }
  Passes<T> passes(queue, plan, scratch, product);
  for (int64_t first = 0; first < product.vectors; first += most) {
    const auto vectors = static_cast<int>(smaller<int64_t>(most, product.vectors - first));
    if (!on_cpu) {
      with_lanes(plan.method, [&](auto lanes) {
        multiply_on_gpu<decltype(lanes)::value>(queue, passes, vectors, by_rows);
      });
#if !MINIMOVE_ON_GPU
    } else if (by_rows) {
      const auto row_bytes = static_cast<int64_t>(passes.y.stride * sizeof(T));
      const bool streamed =
          (reinterpret_cast<std::uintptr_t>(passes.y.y) | row_bytes) % 64 == 0 &&
          plan.rows * row_bytes > cache_share(plan.method, queue.exec(), tuning::cpu_streamed_share);
      multiply_on_cpu<CpuSlicesByRows, CpuTasksByRows>(queue, passes, vectors, streamed);
    } else {
      multiply_on_cpu<CpuSlicesByVectors, CpuTasksByVectors>(queue, passes, vectors);
#endif
    }
    passes.x = passes.x.of_vector(vectors);
    passes.y = passes.y.of_vector(vectors);
  }
}

#define MINIMOVE_INSTANTIATE(T)                                       \
  template int vectors_a_pass(const PlanData<T>&, const Product<T>&); \
  template void multiply_vectors_tuned(const Queue&, const PlanData<T>&, const Scratch&, const Product<T>&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
