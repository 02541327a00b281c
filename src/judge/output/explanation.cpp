#include "judge/output/explanation.hpp"

#include <algorithm>
#include <map>

#include "common/functions/hyb.hpp"

namespace minimove::driver {
namespace {

const std::map<std::string, const char*> plain_words{
    {"slices", "rows whose entries lie on diagonals, and need no column index"},
    {"even rows", "rows of nearly one length, with 4 bytes for each column index"},
    {"runs", "irregular rows, with 2 bytes for each run of consecutive columns"},
    {"narrow", "irregular rows whose columns lie close, with 2 bytes for each index"},
    {"wide", "irregular rows whose columns lie far apart, with 4 bytes for each index"},
    {"panels", "takes the columns in ranges that fit a cache"},
    {"hot columns", "packs the most used elements of x together"},
    {"clusters", "takes rows that share columns one after another"}};

/// A vendor's tuned tier may have encodings of its own.
const char* in_plain_words(const std::string& name) {
  return plain_words.count(name) != 0 ? plain_words.at(name) : "";
}

void print_line(std::ostream& out, const char* label, const std::string& text) {
  out << fmt::format("  {:<13}{}\n", label, one_line(text));
}

void print_structure(std::ostream& out, const Record& record, const Survey& survey,
                     const ProductParameters& product) {
  const auto nnz = static_cast<double>(record.shape.nnz);
  print_line(
      out, "Matrix",
      fmt::format("{} x {} with {} entries, at most {} from the diagonal", product.y_length(record.shape),
                  product.x_length(record.shape), record.shape.nnz, survey.bandwidth));
  print_line(out, "Row lengths",
             fmt::format("shortest {}, median {}, longest {}; empty rows: {}", survey.shortest_row,
                         survey.median_row, survey.longest_row, survey.empty_rows));
  const char* label = "Encodings";
  for (const PlanPart& part : record.plan_parts)
    print_line(out, std::exchange(label, ""),
               fmt::format("{:5.1f}% {}: {}", 100 * static_cast<double>(part.entries) / nnz, part.encoding,
                           in_plain_words(part.encoding)));
  const double bytes = static_cast<double>(record.plan_bytes) / nnz;
  print_line(out, "Bytes",
             fmt::format("{:.2f} bytes an entry in the plan, against {:.2f} in CSR", bytes,
                         bytes / record.figures.plan_over_csr));
  print_line(out, "Locality",
             fmt::format("{:.0f}% of the gathers come back to a line of x that has left a cache of {} KiB",
                         100 * survey.gather_misses, surveyed_cache_bytes >> 10));
  if (!survey.remedy.empty())
    print_line(out, "", fmt::format("so the plan {}", in_plain_words(survey.remedy)));
}

/// The launches are timed, and the bytes take what they would at the ceiling. The gathers get the rest.
void print_bound(std::ostream& out, const Record& record, const Survey& survey, const System& system,
                 bool cached, bool may_reorder) {
  const double all = record.figures.seconds.median, ceiling = system.ceilings.best();
  const double launch = std::min(all, survey.launch_seconds);
  const double memory = cached ? 0 : std::min(all - launch, record.figures.share * all);
  const double gathers = all - launch - memory;
  const auto print_share = [&](const char* label, double seconds, const std::string& cause) {
    print_line(out, label,
               fmt::format("{:>9} {:3.0f}%  {}", seconds_text(seconds), 100 * seconds / all, cause));
  };
  print_share("Time", all, "for one product");
  print_share("  launch", launch,
              fmt::format("to launch {} kernel{} that do{} nothing", survey.launches,
                          survey.launches == 1 ? "" : "s", survey.launches == 1 ? "es" : ""));
  if (!cached && ceiling == 0)
    return print_line(out, "Bound by", "that is unknown, since the memory's ceiling was not measured");
  print_share("  memory", memory,
              cached ? fmt::format("its {} fit in the cache", bytes_text(record.figures.working_set))
                     : fmt::format("to move {} at the ceiling of {} GB/s", bytes_text(record.moved_bytes),
                                   rate_text(ceiling)));
  print_share("  gathers", gathers,
              "the rest: fetching each entry's element of x from a cache or beyond, and summing");
  print_line(out, "Bound by",
             launch >= std::max(memory, gathers) ? "the launch: the matrix is too small to fill this device"
             : memory >= gathers
                 ? "memory: only fewer bytes, or more vectors for each reading of the matrix, would help much"
             : survey.gather_misses < 0.1
                 ? "gathers: the memory keeps up, and the work for each entry sets the pace"
             : may_reorder ? "gathers: x is read in a scattered order, which --set matrix.order=rcm may mend"
                           : "gathers: x is read in a scattered order");
}

}  // namespace

void print_explanations(std::ostream& out, const Run& run) {
  bool any = false;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    const Record& record = run.record(index, 0);
    const auto* product = run.cases[index].own.as_if<ProductParameters>();
    if (product == nullptr || !record.timed() || !record.survey || record.plan_bytes == 0) continue;
    any = true;
    out << "\nWhy: " << run.case_text(index) << '\n';
    print_structure(out, record, *record.survey, *product);
    print_bound(out, record, *record.survey, run.systems[0].value(),
                record.figures.fits_in_cache && run.cases[index].cache != Cache::cold,
                product->matrix.kind == MatrixKind::file && product->matrix.order != MatrixOrder::rcm &&
                    record.shape.rows == record.shape.cols);
  }
  if (!any) out << "\nThere is nothing to explain: that takes a tuned product, timed on one device.\n";
}

}  // namespace minimove::driver
