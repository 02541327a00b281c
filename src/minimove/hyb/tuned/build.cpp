// Analysis: slices take the rows that lie on diagonals, and panels of tasks the rest.
#include "minimove/hyb/tuned/even_rows.hpp"
#include "minimove/hyb/tuned/gathers.hpp"
#include "minimove/hyb/tuned/tasks.hpp"

namespace minimove::detail {
namespace {

template <class T>
void add_panels(const Exec& exec, Entries entries, const ValueWriter<T>& writer, PlanData<T>& plan) {
  const Method& method = plan.method;
  const Gathers gathers = choose_gathers(exec, entries.list(), plan.cols, sizeof(T), method);
  plan.scattered = gathers.often_miss || gathers.panels > 1;
  if (plan.diagonals.first_slots.extent(0) == 0) {
    plan.even = try_even_rows(exec, entries.list(), gathers.stay_scattered, writer, method);
    if (plan.even.slots > 0) return;
  }
  plan.copies_x =
      method.processor == Processor::gpu && entries.list().count >= plan.cols * tuning::copied_column_entries;
  plan.hot_columns = gathers.hot_columns;
  plan.row_places = gathers.row_places;
  plan.row_order = gathers.row_order;
  const bool clustered = plan.row_places.extent(0) > 0;
  if (clustered) entries = gathers.clustered;
  if (gathers.often_miss && method.processor == Processor::gpu && !clustered && gathers.panels == 1 &&
      plan.hot_columns.extent(0) == 0) {
    // With no remedy, short tasks leave x more of the nearest cache, and those of a large block share it.
    Shapes& shapes = plan.method.shapes;
    shapes.task_entries /= 2;
    shapes.task_rows /= 2;
    shapes.task_threads *= 2;
  }
  const auto add = [&](const Entries& own) {
    const bool adds = !clustered && (plan.diagonals.first_slots.extent(0) > 0 || !plan.panels.empty());
    plan.panels.push_back(make_panel(exec, own.list(), adds, writer, method));
  };
  if (plan.hot_columns.extent(0) > 0) {
    for (const bool hot : {true, false}) {
      add(select_columns(exec, entries.list(), {0, 0, gathers.hot_before, hot}, method));
      plan.panels.back().hot = hot;
    }
  } else if (gathers.panels > 1) {
    for (int64_t i = 0, n = gathers.panels; i < n; ++i)
      add(select_columns(exec, entries.list(), {plan.cols * i / n, plan.cols * (i + 1) / n, {}, false},
                         method));
  } else {
    add(entries);
  }
}

template <class... Views>
int64_t bytes_of(const Views&... views) {
  return ((views.extent(0) * sizeof(typename Views::value_type)) + ...);
}

template <class T>
ScratchLayout scratch_layout(const PlanData<T>& plan) {
  int64_t parts = 0;  // Each has a count, and a sum for each vector of a pass.
  for (const Panel<T>& panel : plan.panels) parts = larger(parts, panel.parts);
  constexpr auto size = static_cast<int64_t>(sizeof(T));
  ScratchLayout at;
  at.hot_x = plan.copies_x ? plan.cols * tuning::gpu_vectors_apart * size : 0;
  at.row_sums = at.hot_x + static_cast<int64_t>(plan.hot_columns.extent(0)) * size;
  at.part_sums = at.row_sums + static_cast<int64_t>(plan.row_places.extent(0)) * size;
  at.arrivals = at.part_sums + parts * tuning::pass_bytes;
  at.end = at.arrivals + parts * 4;
  return at;
}

std::shared_ptr<char> make_scratch(const Exec& exec, const ScratchLayout& at) {
  const auto memory = std::make_shared<Vector<char>>(allocate<char>("minimove::plan::scratch", at.end, exec));
  if (at.end > at.arrivals)
    Kokkos::deep_copy(exec, Span<char>(memory->data() + at.arrivals, at.end - at.arrivals), 0);
  fence(exec, "minimove::plan::scratch");
  return {memory, memory->data()};
}

template <class T>
void count_sizes(const PlanData<T>& plan, PlanFacts& facts) {
  const Slices<T>& slices = plan.diagonals;
  facts.bytes = bytes_of(slices.first_slots, slices.diagonals, slices.stored.values, plan.even.columns,
                         plan.even.stored.values, plan.hot_columns, plan.row_places, plan.row_order);
  facts.update_bytes = bytes_of(slices.stored.origins, plan.even.stored.origins);
  facts.remedy = plan.row_places.extent(0) > 0    ? "clusters"
                 : plan.hot_columns.extent(0) > 0 ? "hot columns"
                 : plan.panels.size() > 1         ? "panels"
                                                  : "";
  facts.panels = 1;
  for (const Panel<T>& panel : plan.panels) {
    facts.bytes += bytes_of(panel.tasks, panel.indices, panel.stored.values);
    facts.update_bytes += bytes_of(panel.stored.origins);
    // A panel of a few rows is no pass over y.
    if (panel.adds && static_cast<int64_t>(panel.tasks.extent(0)) * panel.task_rows >= plan.rows)
      ++facts.panels;
  }
}

}  // namespace

template <class T>
TunedPlan<T> analyse_tuned(const Exec& exec, Operation op, const HybMatrix<T>& a, const Method& method,
                           PlanFacts& facts) {
  const int64_t places = a.ell_nnz() + a.coo_nnz;
  const bool changing = facts.values == Values::changing;
  if (changing && places > no_origin)
    throw InvalidSize("HybPlan", "the matrix stores ", places, " values, but at most ", no_origin,
                      " can change");
  PlanData<T> plan{facts.rows, facts.cols, op, method};
  const ValueWriter<T> writer{Span<const T>(a.ell_val.data(), a.ell_nnz()), a.coo_val,
                              op == Operation::conjugate_transpose, changing};
  Entries left_over;
  {
    const IndexedRows rows(exec, pattern_of(a), facts.transposed);
    const SliceChoice slices = choose_slices(exec, rows.source(), a.nnz, sizeof(T), method);
    if (slices.slots > 0) plan.diagonals = fill_slices(exec, rows.source(), slices, writer, method);
    if (slices.leaves_entries) left_over = list_entries(exec, rows.source(), slices);
    fence(exec, "minimove::plan::fill_slices");
  }
  if (left_over.row_begin.extent(0) > 0) add_panels(exec, std::exchange(left_over, {}), writer, plan);
  count_sizes(plan, facts);
  const auto csr_bytes = static_cast<double>(a.nnz * (sizeof(T) + 4));
  if (static_cast<double>(facts.bytes + scratch_layout(plan).end) > tuning::most_csr_share * csr_bytes)
    plan.copies_x = false;
  const ScratchLayout at = plan.scratch = scratch_layout(plan);
  facts.bytes += at.end;
  return {std::make_shared<const PlanData<T>>(std::move(plan)),
          at.end > 0 ? Scratch(exec, [at](const Exec& on) { return make_scratch(on, at); }) : Scratch()};
}

template <class T>
void visit_parts_tuned(const PlanData<T>& plan, int64_t nnz, const PartVisitor& visit) {
  const auto on_host = [](const auto& view) {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  };
  if (plan.even.slots > 0) return visit("even rows", 0, plan.rows, nnz);

  const int64_t lanes = plan.method.processor == Processor::gpu ? plan.method.lanes : cpu_lanes;
  const auto first_slots = on_host(plan.diagonals.first_slots);
  const auto diagonals = on_host(plan.diagonals.diagonals);
  for (int64_t slice = 0; slice + 1 < static_cast<int64_t>(first_slots.extent(0)); ++slice) {
    int64_t entries = 0;
    for (int64_t i = first_slots(slice) * ceil_div(lanes, 32);
         i < first_slots(slice + 1) * ceil_div(lanes, 32); ++i)
      entries += __builtin_popcount(diagonals(i).present);
    visit("slices", slice * lanes, smaller(lanes, plan.rows - slice * lanes), entries);
  }

  const char* const names[] = {"runs", "narrow", "wide"};
  const bool clustered = plan.row_places.extent(0) > 0;  // Then a task's rows may be any.
  for (const Panel<T>& panel : plan.panels) {
    const auto tasks = on_host(panel.tasks);
    for (size_t i = 0; i < tasks.extent(0); ++i)
      visit(names[tasks(i).column_code], clustered ? 0 : tasks(i).row, clustered ? plan.rows : tasks(i).rows,
            tasks(i).count);
  }
}

#define MINIMOVE_INSTANTIATE(T)                                                     \
  template void visit_parts_tuned(const PlanData<T>&, int64_t, const PartVisitor&); \
  template TunedPlan<T> analyse_tuned(const Exec&, Operation, const HybMatrix<T>&, const Method&, PlanFacts&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
