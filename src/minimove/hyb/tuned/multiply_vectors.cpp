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

/// Scattered gathers were arranged so that one vector fits in a cache, and several that lie apart would not.
template <class T>
bool sums_apart(const PlanData<T>& plan) {
  return shares_apart<T> && !plan.scattered && plan.even.slots == 0;
}

template <class T>
bool copies_x(const PlanData<T>& plan, const Product<T>& product) {
  return plan.copies_x && !lies_by_rows(product) &&
         (product.vectors >= tuning::least_copied_vectors || !sums_apart(plan));
}

/// On x86, the CPU's kernels for several vectors are built for AVX2 and later.
bool cpu_has_kernels() {
#if defined(__x86_64__) && !MINIMOVE_ON_GPU
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return true;
#endif
}

/// How many vectors each reading of the plan serves.
template <class T>
int vectors_a_pass(const PlanData<T>& plan, const Product<T>& product) {
  const bool on_cpu = plan.method.processor == Processor::cpu;
  if (on_cpu && !cpu_has_kernels()) return 1;
  if (larger(stride_of(product.x), stride_of(product.y)) * sizeof(T) > INT32_MAX) return 1;
  if (lies_by_rows(product))
    return on_cpu && plan.hot_columns.extent(0) > 0 ? 1 : tuning::pass_bytes / sizeof(T);
  if (on_cpu) return sums_apart(plan) && stride_of(product.x) == 1 ? tuning::cpu_vectors_apart : 1;
  return sums_apart(plan) || plan.copies_x ? tuning::gpu_vectors_apart : 1;
}

/// The least number of bits that count to `count`.
int bits_for(int64_t count) {
  int bits = 0;
  while (int64_t{1} << bits < count) ++bits;
  return bits;
}

/// A row of a copy of x has 2^bits elements, which fill whole packs.
template <class T>
int copy_bits(int vectors) {
  return bits_for(larger<int>(vectors, 16 / sizeof(T)));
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

template <int Lanes, class T, class Packs>
void multiply_tasks_by_rows(const Queue& queue, const Passes<T>& passes, Packs packs, const Factors<T>& x) {
  const PlanData<T>& plan = passes.plan;
  for (const Panel<T>& panel : plan.panels) {
    GpuTasksByRows<Lanes, T, Packs> kernel{
        tasks_of<Lanes>(passes, panel), packs, panel.hot ? plan.hot_columns.data() : nullptr,
        smaller<int>(panel.task_rows, tuning::staged_bytes / sizeof(T) / packs.vectors)};
    kernel.x = x;
    launch<Lanes>(queue, plan, tasks_label, static_cast<int64_t>(panel.tasks.extent(0)), kernel,
                  kernel.shared_bytes());
  }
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
  multiply_tasks_by_rows<Lanes>(queue, passes, packs, passes.x);
}

template <class T>
struct CopyByRows {
  Factors<T> x;
  T* copy;
  int vectors, bits;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i) const {
    const int64_t v = i & ((1 << bits) - 1);
    copy[i] = v < vectors ? load_input(x.of_vector(v).at(i >> bits)) : T(0);
  }
};

template <int Lanes, class T>
void multiply_tasks_by_copy(const Queue& queue, const Passes<T>& passes, int vectors) {
  constexpr int word = 16 / sizeof(T);
  const CopyByRows<T> copy{passes.x, passes.scratch_at(0), vectors, copy_bits<T>(vectors)};
  for_each(queue, "minimove::hybmv::copy_by_rows", passes.plan.cols << copy.bits, copy);
  multiply_tasks_by_rows<Lanes>(queue, passes,
                                Packs<T, word, false, true>{vectors, copy.bits - bits_for(word)},
                                {copy.copy, 1 << copy.bits, 1});
}

template <int Lanes, class T>
void multiply_tasks_by_vectors(const Queue& queue, const Passes<T>& passes, int vectors) {
  // NVIDIA's limit on registers counts whole blocks, and 768 threads are no number of the largest.
  constexpr int threads = on_hip ? tuning::most_threads : tuning::warp_block_threads;
  for (const Panel<T>& panel : passes.plan.panels) {
    const GpuTasksByVectors<Lanes, T> kernel{tasks_of<Lanes>(passes, panel), vectors};
    launch<Lanes, tuning::many_registers, threads>(queue, passes.plan, tasks_label,
                                                   static_cast<int64_t>(panel.tasks.extent(0)), kernel,
                                                   kernel.own_offset() + kernel.task_rows * sizeof(T));
  }
}

template <int Lanes, class T>
void multiply_on_gpu(const Queue& queue, const Product<T>& product, const Passes<T>& passes, int vectors) {
  constexpr int word = 16 / sizeof(T);
  const auto addresses =
      reinterpret_cast<std::uintptr_t>(passes.x.data) | reinterpret_cast<std::uintptr_t>(passes.y.y);
  const bool whole = addresses % 16 == 0 && (vectors | passes.x.stride | passes.y.stride) % word == 0;
  if (lies_by_rows(product)) {
    return (whole ? multiply_by_rows<Lanes, word, true, T>
                  : multiply_by_rows<Lanes, word, word == 1, T>)(queue, passes, vectors);
  }
  multiply_slices<Lanes>(queue, passes, Packs<T, 1, true>{vectors, 0}, vectors);
  if (copies_x(passes.plan, product)) return multiply_tasks_by_copy<Lanes>(queue, passes, vectors);
  if constexpr (shares_apart<T>) multiply_tasks_by_vectors<Lanes>(queue, passes, vectors);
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
int64_t bytes_moved_tuned(const PlanData<T>& plan, int64_t plan_bytes, const Product<T>& product) {
  const int most = vectors_a_pass(plan, product);
  int64_t bytes = 0;
  for (int64_t first = 0; first < product.vectors; first += most) {
    const auto vectors = static_cast<int>(smaller<int64_t>(most, product.vectors - first));
    bytes += plan_bytes - plan.scratch.hot_x;
    if (vectors > 1 && copies_x(plan, product))
      bytes += 2 * int64_t{sizeof(T)} * (plan.cols << copy_bits<T>(vectors));
  }
  return bytes;
}

template <class T>
void multiply_vectors_tuned(const Queue& queue, const PlanData<T>& plan, const Scratch& scratch,
                            const Product<T>& product) {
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
        multiply_on_gpu<decltype(lanes)::value>(queue, product, passes, vectors);
      });
#if !MINIMOVE_ON_GPU
    } else {
      multiply_on_cpu(queue, passes, vectors, lies_by_rows(product));
#endif
    }
  }
}

#define MINIMOVE_INSTANTIATE(T)                                                       \
  template int64_t bytes_moved_tuned(const PlanData<T>&, int64_t, const Product<T>&); \
  template void multiply_vectors_tuned(const Queue&, const PlanData<T>&, const Scratch&, const Product<T>&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
