#include "minimove/core/reductions.hpp"
#include "minimove/hyb/tuned/cpu_tasks.hpp"
#include "minimove/hyb/tuned/gpu_tasks.hpp"

namespace minimove::detail {
namespace {

struct TaskLimits {
  int entries, rows;
  int part_entries;  ///< A row that does not fit in a task gets some of its own, of at most this size.
};

/// A small matrix gets small tasks, so that the whole device has work.
TaskLimits task_limits(const Exec& exec, const EntryList& entries, const Method& method) {
  const bool gpu = method.processor == Processor::gpu;
  const int64_t step = (gpu ? method.lanes : 32) * int64_t{lane_entries};
  const int64_t tasks =
      larger<int64_t>(1, traits_of(method, exec).resident_lanes / (gpu ? method.lanes : 1)) *
      (gpu ? tuning::gpu_tasks_a_warp : tuning::cpu_tasks_a_thread);
  const int64_t most_steps = tuning::most_task_entries / step;
  const int64_t share = entries.count / tasks / step;
  // The last wave of a GPU's tasks leaves it part idle, so only a matrix of many waves gets long ones.
  int64_t wanted = smaller(method.shapes.task_entries / step, gpu ? smaller(share, 4 + share / 5) : share);
  // A task that its rows cut short would leave most lanes of its last step idle.
  if (gpu)
    wanted = smaller(wanted, (method.shapes.task_rows * entries.count / entries.rows + step / 8) / step);
  const int64_t steps = std::clamp<int64_t>(wanted, 1, most_steps);
  // A GPU's rows take shared memory from its nearest cache, so long ones get no more than they can fill.
  const int64_t fill =
      gpu ? round_up(tuning::task_row_room * steps * step * entries.rows / (entries.count + 1) + 1, 32)
          : INT64_MAX;
  const bool sparse = entries.count < tuning::sparse_row_entries * entries.rows;
  const int64_t rows = smaller(fill, method.shapes.task_rows * (sparse ? 2 : 1));
  // Joining a row's parts empties that cache too, so they are as long as a warp's share of the work allows.
  const int64_t part_steps =
      gpu ? larger(steps, smaller<int64_t>(1 + share, tuning::most_part_steps)) : steps;
  return {static_cast<int>(steps * step),
          static_cast<int>(std::clamp<int64_t>(rows, 1, gpu ? tuning::gpu_task_rows : tuning::cpu_task_rows)),
          static_cast<int>(smaller(part_steps, most_steps) * step)};
}

/// Each task takes as many whole rows as fit. A work item cuts one region of rows: it counts its tasks, or if
/// `tasks` is there, writes them.
struct CutTasks {
  /// Tasks of many rows end on a multiple of this, so that they write whole sectors of y.
  static constexpr int64_t aligned_rows = 4;

  EntryList entries;
  TaskLimits limits;
  bool adds;
  Span<int64_t> first_tasks;  ///< For each region.
  Span<Task> tasks;
  Span<int64_t> first_entries;

  /// The entries and the rows before a row, in a unit that fills a task with either.
  KOKKOS_INLINE_FUNCTION int64_t weight(int64_t entries_before, int64_t row) const {
    return entries_before + row * limits.entries / limits.rows;
  }
  KOKKOS_INLINE_FUNCTION int64_t region_weight() const {
    return int64_t{limits.entries} * tuning::region_tasks;
  }
  int64_t regions() const { return weight(entries.count, entries.rows) / region_weight() + 1; }

  KOKKOS_INLINE_FUNCTION int64_t first_row(int64_t region) const {
    const auto first = partition_point<int64_t>(0, entries.rows, [&](int64_t row) {
      return weight(entries.row_begin(row), row) < region * region_weight();
    });
    return smaller(round_up(first, aligned_rows), entries.rows);
  }

  KOKKOS_INLINE_FUNCTION void operator()(int64_t region) const {
    const bool writes = tasks.data() != nullptr;
    int64_t next = writes ? first_tasks(region) : 0;
    const auto add = [&](int64_t row, int64_t rows, int64_t first, int64_t count, bool is_part) {
      if (writes) {
        Task task{};
        task.row = static_cast<int32_t>(row);
        task.rows = static_cast<uint16_t>(rows);
        task.count = static_cast<uint16_t>(count);
        task.is_part = is_part ? 1 : 0;
        tasks(next) = task;
        first_entries(next) = first;
      }
      ++next;
    };
    const int64_t end = first_row(region + 1);
    for (int64_t row = first_row(region); row < end;) {
      const int64_t first = entries.row_begin(row), length = entries.length(row);
      if (adds && length == 0) {
        row = partition_point(row, end, [&](int64_t r) { return entries.row_begin(r + 1) == first; });
      } else if (length > limits.entries) {
        const bool split = length > limits.part_entries;
        for (int64_t at = 0; at < length; at += limits.part_entries)
          add(row, 1, first + at, smaller<int64_t>(limits.part_entries, length - at), split);
        ++row;
      } else {
        int64_t after = partition_point(row + 1, smaller(end, row + limits.rows), [&](int64_t r) {
          return entries.row_begin(r + 1) - first <= limits.entries;
        });
        if (after < end && after - row > 8 * aligned_rows) after -= after % aligned_rows;
        add(row, after - row, first, entries.row_begin(after) - first, false);
        row = after;
      }
    }
    if (!writes) first_tasks(region) = next;
  }
};

/// Chooses each task's encoding, and leaves three lists of sizes: of the parts, the values and the indices.
template <int Lanes, class Encoder>
struct MeasureTasks {
  TaskDraft draft;
  Span<int64_t> sizes;

  KOKKOS_INLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    Task task = draft.tasks(index);
    const int bytes = Encoder::measure(warp, draft, index, task);
    warp_barrier();
    warp.once([&] {
      draft.tasks(index) = task;
      sizes(index) = task.is_part;
      sizes(draft.tasks.extent(0) + index) = ceil_div(task.count, lane_entries);
      sizes(2 * draft.tasks.extent(0) + index) = ceil_div(bytes, sector);
    });
  }
};

template <int Lanes, class Encoder, class T>
struct FillTasks {
  TaskDraft draft;
  Span<const int64_t> parts_before;
  Span<unsigned char> indices;
  ValueWriter<T> writer;

  KOKKOS_INLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    const Task task = draft.tasks(index);
    unsigned char* own = indices.data() + task.first_byte();
    if (task.is_part != 0)
      warp.once([&] { *reinterpret_cast<Part*>(own) = draft.part_of(index, parts_before(index)); });
    Encoder::fill(warp, draft, index, own, writer);
  }
};

struct PanelSizes {
  int64_t parts, values, index_bytes;
};

/// Gives each task its offsets.
PanelSizes place_tasks(const Exec& exec, const Span<Task>& tasks, const Span<int64_t>& sizes) {
  const auto count = static_cast<int64_t>(tasks.extent(0));
  const int64_t total = exclusive_scan(exec, "minimove::plan::scan_sizes", sizes);
  const int64_t parts = fetch(exec, sizes, count), values = fetch(exec, sizes, 2 * count) - parts;
  const int64_t sectors = total - values - parts;
  if (larger(values, sectors) > UINT32_MAX)
    throw InvalidSize("HybPlan", "irregular rows with ", values * lane_entries,
                      " entries are more than a plan holds");
  for_each(
      exec, "minimove::plan::place_tasks", count, KOKKOS_LAMBDA(int64_t index) {
        tasks(index).value_begin = static_cast<uint32_t>(sizes(count + index) - parts);
        tasks(index).index_begin = static_cast<uint32_t>(sizes(2 * count + index) - values - parts);
      });
  return {parts, values * lane_entries, sectors * sector};
}

template <int Lanes, class Encoder, class T>
void encode(const Exec& exec, const TaskDraft& draft, const ValueWriter<T>& writer, Panel<T>& panel) {
  const auto count = static_cast<int64_t>(draft.tasks.extent(0));
  const WarpShape shape{tuning::warp_block_threads, Encoder::shared_bytes};
  const auto sizes = allocate<int64_t>("minimove::plan::sizes", 3 * count, exec);
  for_each_warp<Lanes>(exec, "minimove::plan::measure_tasks", count,
                       MeasureTasks<Lanes, Encoder>{draft, sizes}, shape);
  const PanelSizes placed = place_tasks(exec, draft.tasks, sizes);
  panel.parts = placed.parts;
  panel.indices = allocate<unsigned char>("minimove::plan::indices", placed.index_bytes, exec);
  for_each_piece<Lanes>(exec, "minimove::plan::fill_tasks", count, TaskCost{draft.tasks, panel.adds},
                        FillTasks<Lanes, Encoder, T>{draft, sizes, panel.indices,
                                                     writer.into(exec, placed.values, panel.stored)},
                        shape);
  fence(exec, "minimove::plan::fill_tasks");
}

}  // namespace

template <class T>
Panel<T> make_panel(const Exec& exec, const EntryList& entries, bool adds, const ValueWriter<T>& writer,
                    const Method& method) {
  CutTasks cut{entries, task_limits(exec, entries, method), adds, {}, {}, {}};
  const int64_t regions = cut.regions();
  const auto first_tasks = allocate<int64_t>("minimove::plan::first_tasks", regions, exec);
  cut.first_tasks = first_tasks;
  for_each(exec, "minimove::plan::count_tasks", regions, cut);
  const int64_t count = exclusive_scan(exec, "minimove::plan::scan_tasks", first_tasks);

  Panel<T> panel;
  panel.task_rows = cut.limits.rows;
  panel.adds = adds;
  if (count == 0) return panel;
  const auto first_entries = allocate<int64_t>("minimove::plan::first_entries", count, exec);
  cut.tasks = panel.tasks = allocate<Task>("minimove::plan::tasks", count, exec);
  cut.first_entries = first_entries;
  for_each(exec, "minimove::plan::cut_tasks", regions, cut);
  const TaskDraft draft{entries, panel.tasks, first_entries, cut.limits.part_entries};
  with_processor(method, [&](auto lanes, auto processor) {
    constexpr int width = decltype(lanes)::value;
    using Encoder =
        std::conditional_t<decltype(processor)::value == Processor::gpu, GpuEncoder<width>, CpuEncoder>;
    encode<width, Encoder>(exec, draft, writer, panel);
  });
  return panel;
}

#define MINIMOVE_INSTANTIATE(T) \
  template Panel<T> make_panel(const Exec&, const EntryList&, bool, const ValueWriter<T>&, const Method&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
