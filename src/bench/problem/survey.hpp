// The facts that explain a product's speed: of its pattern, and of its plan.
#pragma once

#include <map>

#include "common/matrix/csr.hpp"
#include "common/model/result.hpp"

namespace minimove::driver {

/// Fills in all that follows from the pattern alone.
Survey survey_of(const Csr& a, int64_t value_bytes);

/// Adds up the pieces of a plan by their encoding: in all, and for each row of a survey's cells.
class PlanCensus {
 public:
  explicit PlanCensus(int64_t rows);
  void add(const char* encoding, int64_t first_row, int64_t rows, int64_t entries);
  /// The largest first.
  std::vector<PlanPart> parts() const;
  Names row_encodings() const;

 private:
  struct Tally {
    int64_t entries = 0;
    std::vector<double> by_cell;
  };
  int64_t rows_;
  std::map<std::string_view, Tally> tallies_;
};

}  // namespace minimove::driver
