#include "bench/problem/survey.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace minimove::driver {
namespace {

int64_t cells_along(int64_t size) { return std::min<int64_t>(size, 48); }
int64_t cell_of(int64_t index, int64_t size) { return index * cells_along(size) / size; }

void measure_rows(const Csr& a, Survey& survey) {
  std::vector<int64_t> lengths(a.rows);
  for (int64_t row = 0; row < a.rows; ++row) lengths[row] = a.row_ptr[row + 1] - a.row_ptr[row];
  survey.empty_rows = std::count(lengths.begin(), lengths.end(), 0);
  survey.shortest_row = *std::min_element(lengths.begin(), lengths.end());
  survey.longest_row = *std::max_element(lengths.begin(), lengths.end());
  std::nth_element(lengths.begin(), lengths.begin() + a.rows / 2, lengths.end());
  survey.median_row = lengths[a.rows / 2];
}

/// The digits go by the logarithm, so that a few stray entries still show.
Names digits_of(const std::vector<int64_t>& counts, size_t across) {
  const double most = std::log1p(*std::max_element(counts.begin(), counts.end()));
  Names lines(counts.size() / across);
  for (size_t cell = 0; cell < counts.size(); ++cell)
    lines[cell / across] +=
        static_cast<char>('0' + std::min(9.0, std::ceil(9 * std::log1p(counts[cell]) / most)));
  return lines;
}

}  // namespace

Survey survey_of(const Csr& a, int64_t value_bytes) {
  Survey survey;
  if (a.nnz() == 0) return survey;
  measure_rows(a, survey);
  const int64_t across = cells_along(a.cols);
  std::vector<int64_t> counts(cells_along(a.rows) * across);
  std::vector<int64_t> cached(surveyed_cache_bytes / 64, -1);  // Each line of x has one place in it.
  std::vector<bool> used(a.cols * value_bytes / 64 + 1);
  int64_t misses = 0;
  for (int64_t row = 0; row < a.rows; ++row) {
    int64_t* cells = &counts[cell_of(row, a.rows) * across];
    for (int64_t e = a.row_ptr[row]; e < a.row_ptr[row + 1]; ++e) {
      const int64_t line = a.col[e] * value_bytes / 64;
      misses += std::exchange(cached[line % (surveyed_cache_bytes / 64)], line) != line && used[line] ? 1 : 0;
      used[line] = true;  // No order could spare the first miss.
      survey.bandwidth = std::max(survey.bandwidth, std::abs(a.col[e] - row));
      ++cells[cell_of(a.col[e], a.cols)];
    }
  }
  survey.gather_misses = static_cast<double>(misses) / static_cast<double>(a.nnz());
  survey.pattern = digits_of(counts, across);
  return survey;
}

PlanCensus::PlanCensus(int64_t rows) : rows_(rows) {}

void PlanCensus::add(const char* encoding, int64_t first_row, int64_t rows, int64_t entries) {
  if (entries == 0) return;
  Tally& tally = tallies_[encoding];
  tally.entries += entries;
  tally.by_cell.resize(cells_along(rows_));
  const int64_t first = cell_of(first_row, rows_), end = cell_of(first_row + rows - 1, rows_) + 1;
  for (int64_t cell = first; cell < end; ++cell)
    tally.by_cell[cell] += static_cast<double>(entries) / static_cast<double>(end - first);
}

std::vector<PlanPart> PlanCensus::parts() const {
  std::vector<PlanPart> parts;
  for (const auto& [encoding, tally] : tallies_) parts.push_back({std::string(encoding), tally.entries});
  std::stable_sort(parts.begin(), parts.end(),
                   [](const auto& a, const auto& b) { return a.entries > b.entries; });
  return parts;
}

Names PlanCensus::row_encodings() const {
  Names names(cells_along(rows_));
  std::vector<double> most(names.size());
  for (const auto& [encoding, tally] : tallies_) {
    for (size_t cell = 0; cell < names.size(); ++cell) {
      if (tally.by_cell[cell] <= most[cell]) continue;
      most[cell] = tally.by_cell[cell];
      names[cell] = encoding;
    }
  }
  return names;
}

}  // namespace minimove::driver
