// The passes of the tuned product.
#include "minimove/hyb/tuned/gpu_sums.hpp"
#if !MINIMOVE_ON_GPU
#include "minimove/hyb/tuned/cpu_sums.hpp"
#endif

namespace minimove::detail {
namespace {

/// 16-byte values need twice the registers.
template <class T>
constexpr int registers(int for_8_bytes) {
  return smaller(tuning::ample_registers, sizeof(T) == 16 ? 2 * for_8_bytes : for_8_bytes);
}

template <class T>
void multiply_slices(const Queue& queue, const PlanData<T>& plan, const Factors<T>& x,
                     const Output<T>& output) {
  const char* label = "minimove::hybmv::slices";
  const Slices<T>& slices = plan.diagonals;
  const int64_t count = static_cast<int64_t>(slices.first_slots.extent(0)) - 1;

  const SlicePass<T> pass{
      slices.first_slots.data(), slices.diagonals.data(), slices.stored.values.data(), plan.rows, x, output};
#if !MINIMOVE_ON_GPU
  if (plan.method.processor == Processor::cpu) {
    const SliceCost cost{slices.first_slots};
    const int64_t ahead = plan.method.thresholds.prefetch_bytes;
    if (x.stride == 1)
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
void multiply_even_rows(const Queue& queue, const PlanData<T>& plan, const Factors<T>& x,
                        const Output<T>& output) {
  const EvenRows<T>& even = plan.even;
  const EvenPass<T> pass{
      even.columns.data(), even.stored.values.data(), plan.rows, even.slots, even.sharer_bits, x, output};
  with_lanes(plan.method, [&](auto lanes) {
    with_count<2, 8>(even.slots / 2, [&](auto items) {
      constexpr int width = decltype(lanes)::value, in_flight = decltype(items)::value;
      for_each_warp<width, registers<T>(in_flight == 2 ? tuning::few_registers : tuning::some_registers)>(
          queue, "minimove::hybmv::even_rows", ceil_div(plan.rows << even.sharer_bits, width),
          GpuEvenRows<width, in_flight, T>{pass},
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
  // Smaller blocks end more evenly, which counts if the tasks fill the device only a few times.
  const int64_t threads = method.shapes.task_threads /
                          (count * method.lanes < 4 * traits_of(method, queue.exec()).resident_lanes ? 2 : 1);
  with_lanes(method, [&](auto lanes) {
    constexpr int width = decltype(lanes)::value;
    for_each_piece<width, registers<T>(tuning::some_registers)>(
        queue, label, count, cost, GpuTasks<width, T>{pass},
        product_shape(queue.exec(), method, threads, round_up(panel.task_rows * sizeof(T), 16)));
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
  char* memory = scratch ? static_cast<char*>(scratch.take(queue)) : nullptr;
  const auto vector_at = [&](int64_t offset) { return reinterpret_cast<T*>(memory + offset); };
  const Factors<T> x{product.x.data(), static_cast<int64_t>(product.x.stride(0))};
  const Output<T> to_y{product.alpha,
                       product.beta,
                       product.y.data(),
                       static_cast<int64_t>(product.y.stride(0)),
                       plan.op != Operation::none,
                       false};
  const auto to_scratch = [&](int64_t offset) { return Output<T>{1, 0, vector_at(offset), 1, false, false}; };
  const bool has_slices = plan.diagonals.first_slots.extent(0) > 0;
  const bool clustered = plan.row_places.extent(0) > 0;
  const auto hot_count = static_cast<int64_t>(plan.hot_columns.extent(0));
  const PartSums<T> parts{vector_at(plan.scratch.part_sums),
                          reinterpret_cast<uint32_t*>(memory + plan.scratch.arrivals)};

  if (has_slices) multiply_slices(queue, plan, x, to_y);
  if (plan.even.slots > 0) multiply_even_rows(queue, plan, x, to_y);
  for_each(queue, "minimove::hybmv::pack_hot_columns", hot_count,
           Gather<T>{plan.hot_columns.data(), x, to_scratch(plan.scratch.hot_x), true});
  for (const Panel<T>& panel : plan.panels) {
    Output<T> output = clustered ? to_scratch(plan.scratch.row_sums) : to_y;
    output.adds = panel.adds;
    const TaskPass<T> pass{panel.tasks.data(),
                           panel.indices.data(),
                           panel.stored.values.data(),
                           static_cast<int32_t>((panel.hot ? hot_count : plan.cols) - 1),
                           panel.hot ? Factors<T>{vector_at(plan.scratch.hot_x), 1} : x,
                           output,
                           parts};
    multiply_tasks(queue, panel, pass, plan.method);
  }
  if (!clustered) return;
  Output<T> output = to_y;
  output.adds = has_slices;
  for_each(queue, "minimove::hybmv::place_rows", plan.rows,
           Gather<T>{plan.row_places.data(), {vector_at(plan.scratch.row_sums), 1}, output, false});
}

#define MINIMOVE_INSTANTIATE(T) \
  template void multiply_tuned(const Queue&, const PlanData<T>&, const Scratch&, const Product<T>&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
