// Matrices that reach every encoding of a plan, and the proof that they do.
#pragma once

#include "minimove/hyb/tuned/format.hpp"
#include "sparse_support.hpp"

namespace minimove::test {

/// Between them these reach every encoding: see ThePlansOfTheseMatricesUseEveryEncoding.
template <class T>
std::vector<TestMatrix<T>> varied_matrices() {
  TestMatrix<T> unsorted = scattered<T>(300, 5000, 5, [](int64_t, Draw& d) { return d.between(0, 80); });
  std::reverse(unsorted.col.begin(), unsorted.col.end());
  return {stencil<T>(37, 19),
          stencil<T>(70, 65, 100),
          scattered<T>(1100, 70, 1,
                       [](int64_t row, Draw& d) {
                         return row == 1007 ? 9000 : row % 200 == 7 ? 2500 : d.between(0, 9);
                       }),
          scattered<T>(130, 700000, 2, [](int64_t, Draw&) { return 3; }),
          scattered<T>(260, 9000, 3, [](int64_t, Draw&) { return 16; }),
          scattered<T>(1, 1, 4, [](int64_t, Draw&) { return 1; }),
          runs_of_columns<T>(150, 20),
          scattered<T>(90, 600, 6, [](int64_t, Draw& d) { return d.between(10, 80); }),
          scattered<T>(60, 100, 7, [](int64_t, Draw& d) { return d.between(18, 20); }),
          scattered<T>(4, 100, 8, [](int64_t, Draw& d) { return d.between(60, 64); }),
          with_hubs<T>(900),
          unordered_ring<T>(800),
          unsorted};
}

/// The same with the least work, for an emulator.
template <class T>
std::vector<std::pair<TestMatrix<T>, Operation>> smallest_products() {
  const auto ragged =
      scattered<T>(200, 16, 1, [](int64_t row, Draw& d) { return row == 7 ? 8300 : d.between(0, 9); });
  return {{stencil<T>(64, 40, 70), Operation::none},
          {ragged, Operation::none},
          {ragged, Operation::conjugate_transpose},  // Its rows are of the lengths that a GPU sorts.
          {runs_of_columns<T>(40, 18), Operation::none},
          {scattered<T>(60, 100, 7, [](int64_t, Draw& d) { return d.between(18, 20); }), Operation::none},
          {scattered<T>(4, 100, 8, [](int64_t, Draw& d) { return d.between(60, 64); }), Operation::none},
          {with_hubs<T>(400), Operation::none},
          {unordered_ring<T>(800), Operation::none},
          {scattered<T>(70, 9000, 3, [](int64_t, Draw& d) { return d.between(5, 20); }), Operation::none}};
}

/// The encodings that the plans which it is shown have used.
struct PlanCensus {
  template <class T>
  void add(const HybPlan<T>& plan) {
    const detail::PlanData<T>& data = plan.data();
    const bool slices = data.diagonals.first_slots.extent(0) > 0;
    if (slices && !data.panels.empty()) seen.insert("slices beside tasks");
    if (data.even.slots > 0) seen.insert(data.even.sharer_bits > 0 ? "shared even rows" : "even rows");
    if (data.copies_x) seen.insert("a copy of x");
    if (data.row_places.extent(0) > 0) seen.insert("clusters");
    if (data.panels.size() > 1) seen.insert(data.hot_columns.extent(0) > 0 ? "hot columns" : "panels");
    for (const detail::Panel<T>& panel : data.panels) {
      for (const detail::Task& task : download(panel.tasks)) {
        seen.insert(task.columns() == detail::Columns::runs     ? "runs"
                    : task.columns() == detail::Columns::narrow ? "narrow"
                                                                : "wide");
        if (task.has_empty_rows != 0) seen.insert("empty rows");
        if (task.is_part != 0) seen.insert("parts");
      }
    }
  }

  void expect_every_kind(Processor processor) const {
    std::set<std::string> all{"slices beside tasks", "clusters", "hot columns", "panels", "narrow", "wide",
                              "empty rows",          "parts"};
    if (processor == Processor::gpu) all.insert({"runs", "even rows", "shared even rows", "a copy of x"});
    EXPECT_EQ(seen, all);
  }

  std::set<std::string> seen;
};

}  // namespace minimove::test
