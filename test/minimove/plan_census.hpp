#pragma once

#include "minimove/hyb/tuned/format.hpp"
#include "sparse_support.hpp"

namespace minimove::test {

/// The encodings that the plans which it is shown have used.
struct PlanCensus {
  template <class T>
  void add(const HybPlan<T>& plan) {
    const detail::PlanData<T>& data = plan.data();
    const bool slices = data.diagonals.first_slots.extent(0) > 0;
    if (slices && !data.panels.empty()) seen.insert("slices beside tasks");
    if (data.even.slots > 0) seen.insert(data.even.sharer_bits > 0 ? "shared even rows" : "even rows");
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
    if (processor == Processor::gpu) all.insert({"runs", "even rows", "shared even rows"});
    EXPECT_EQ(seen, all);
  }

  std::set<std::string> seen;
};

}  // namespace minimove::test
