// The passes of the tuned product.
#include "minimove/hyb/tuned/gpu_sums.hpp"
#if !MINIMOVE_ON_GPU
#include "minimove/hyb/tuned/cpu_sums.hpp"
#endif

namespace minimove::detail {
namespace {

template <class T>
void multiply_slices(const Queue& queue, const Passes<T>& passes) {
  const char* label = "minimove::hybmv::slices";
  const PlanData<T>& plan = passes.plan;
  const Slices<T>& slices = plan.diagonals;
  const int64_t count = passes.slice_count();
  const SlicePass<T> pass = passes.slices();
#if !MINIMOVE_ON_GPU
  if (plan.method.processor == Processor::cpu) {
    const SliceCost cost{slices.first_slots};
    const int64_t ahead = plan.method.thresholds.prefetch_bytes;
    if (pass.x.stride == 1)
      return for_each_piece<cpu_lanes>(queue, label, count, cost, CpuSlices<T, false>{pass, ahead});
    return for_each_piece<cpu_lanes>(queue, label, count, cost, CpuSlices<T, true>{pass, ahead});
  }
#endif
  const LaunchShape& shape = plan.method.shapes.diagonals;
  with_lanes(plan.method, [&](auto lanes) {
    with_count<4, 8>(shape.items, [&](auto items) {
      constexpr int width = decltype(lanes)::value, in_flight = decltype(items)::value;
      constexpr int most_registers =
          registers<T>(in_flight == 4 ? tuning::more_registers : tuning::some_registers);
      for_each_warp<width, most_registers>(queue, label, ceil_div(count, slices.slices_a_warp),
                                           GpuSlices<width, in_flight, T>{pass, count, slices.slices_a_warp},
                                           product_shape(queue.exec(), plan.method, shape.threads));
    });
  });
}

template <class T>
void multiply_even_rows(const Queue& queue, const Passes<T>& passes) {
  const PlanData<T>& plan = passes.plan;
  const EvenPass<T> even = passes.even_rows();
  with_lanes(plan.method, [&](auto lanes) {
    with_count<2, 4, 8>(even.slots / 2, [&](auto items) {
      constexpr int width = decltype(lanes)::value, in_flight = decltype(items)::value;
      // With fewer registers, a small matrix's rows all run at once.
      constexpr int most = in_flight == 2   ? tuning::few_registers
                           : in_flight == 4 ? tuning::more_registers
                                            : tuning::some_registers;
      for_each_warp<width, registers<T>(most), tuning::warp_block_threads>(
          queue, "minimove::hybmv::even_rows", ceil_div(plan.rows << even.sharer_bits, width),
          GpuEvenRows<width, in_flight, T>{even},
          product_shape(queue.exec(), plan.method, tuning::warp_block_threads, 0, even.slots >= 16));
    });
  });
}

template <class T>
void multiply_tasks(const Queue& queue, const Panel<T>& panel, const TaskPass<T>& pass,
                    const Method& method) {
  const char* label = "minimove::hybmv::tasks";
  const auto count = static_cast<int64_t>(panel.tasks.extent(0));
  const TaskCost cost{panel.tasks, panel.adds};
#if !MINIMOVE_ON_GPU
  if (method.processor == Processor::cpu) {
    const int64_t ahead = method.thresholds.prefetch_bytes;
    if (pass.x.stride == 1)
      return for_each_piece<cpu_lanes>(queue, label, count, cost, CpuTasks<T, false>{pass, ahead});
    return for_each_piece<cpu_lanes>(queue, label, count, cost, CpuTasks<T, true>{pass, ahead});
  }
#endif
  with_lanes(method, [&](auto lanes) {
    constexpr int width = decltype(lanes)::value;
    for_each_piece<width, registers<T>(tuning::some_registers)>(
        queue, label, count, cost, GpuTasks<width, T>{{pass}},
        product_shape(queue.exec(), method, method.shapes.task_threads,
                      round_up(panel.task_rows * sizeof(T), 16)));
  });
}

/// Element i of the output takes element places(i) of x.
template <class T>
struct Gather {
  const int32_t* places;
  Factors<T> x;
  Output<T> output;
  bool plain;  ///< A copy, with no coefficients: multiplying a complex infinity by 1 makes a NaN.

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i) const {
    const T value = *x.at(load_streaming(places + i));
    if (plain) {
      output.y[i] = value;
    } else {
      Update<T>(output).store(i, value);
    }
  }
};

}  // namespace

template <class T>
void multiply_tuned(const Queue& queue, const PlanData<T>& plan, const Scratch& scratch,
                    const Product<T>& product) {
  const Passes<T> passes(queue, plan, scratch, product);
  const auto to_scratch = [&](int64_t offset) {
    return Output<T>{1, 0, passes.scratch_at(offset), 1, false, false};
  };
  const bool clustered = plan.row_places.extent(0) > 0;
  if (passes.slice_count() > 0) multiply_slices(queue, passes);
  if (plan.even.slots > 0) multiply_even_rows(queue, passes);
  for_each(queue, "minimove::hybmv::pack_hot_columns", static_cast<int64_t>(plan.hot_columns.extent(0)),
           Gather<T>{plan.hot_columns.data(), passes.x, to_scratch(plan.scratch.hot_x), true});
  for (const Panel<T>& panel : plan.panels) {
    TaskPass<T> pass = passes.tasks(panel);
    if (panel.hot) pass.x = {passes.scratch_at(plan.scratch.hot_x), 1};
    if (clustered) {  // Gathering single sums costs less than scattering them.
      pass.output = to_scratch(plan.scratch.row_sums);
      pass.row_order = nullptr;
    }
    multiply_tasks(queue, panel, pass, plan.method);
  }
  if (!clustered) return;
  for_each(queue, "minimove::hybmv::place_rows", plan.rows,
           Gather<T>{plan.row_places.data(), {passes.scratch_at(plan.scratch.row_sums), 1}, passes.y, false});
}

#define MINIMOVE_INSTANTIATE(T) \
  template void multiply_tuned(const Queue&, const PlanData<T>&, const Scratch&, const Product<T>&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
