#include "judge/rules/summary.hpp"

#include "common/model/settings.hpp"
#include "judge/rules/merge.hpp"

namespace minimove::driver {
namespace {

std::vector<Ratio> ratios_of(const Run& run) {
  std::vector<Ratio> ratios;
  for (size_t first = 0, end = 0; first < run.cases.size(); first = end) {
    end = run.cases[first].timing ? end_of_variants(run.cases, first) : first + 1;
    const std::optional<size_t> peer = fastest_peer(run, first, end);
    double baseline = 0;
    for (size_t i = first; i < end; ++i) {
      if (run.cases[i].variant == Contender::baseline) baseline = mean_seconds(run, i);
    }
    for (size_t i = first; i < end; ++i) {
      const double seconds = mean_seconds(run, i);
      if (run.cases[i].variant != Contender::tuned || seconds == 0 || (!peer && baseline == 0)) continue;
      Ratio& ratio = ratios.emplace_back(Ratio{i});
      if (baseline > 0) ratio.over_baseline = baseline / seconds;
      if (peer) ratio.over_peer = mean_seconds(run, *peer) / seconds;
      ratio.peer = peer.value_or(0);
    }
  }
  return ratios;
}

}  // namespace

int exit_status_of(const Summary& summary) {
  if (summary.failed > 0 || summary.validity.failed() || summary.acceptance.failed()) return exit_wrong;
  return summary.complete && summary.passed + summary.unverified > 0 ? exit_ok : exit_cannot_run;
}

std::string proviso_text(const Summary& summary) {
  return one_line("it does not hold for the deck as written, which was changed by " +
                  join(summary.provisos, " "));
}

size_t& count_for(const Record& record, Summary& summary) {
  return !record.present                  ? summary.missing
         : record.state == State::passed  ? summary.passed
         : record.state == State::failed  ? summary.failed
         : record.state == State::skipped ? summary.skipped
                                          : summary.unverified;
}

double mean_seconds(const Run& run, size_t index) {
  double sum = 0;
  double count = 0;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (!run.record(index, rank).timed()) continue;
    sum += run.record(index, rank).figures.seconds.median;
    ++count;
  }
  return count > 0 ? sum / count : 0;
}

std::optional<size_t> fastest_peer(const Run& run, size_t first, size_t end) {
  std::optional<size_t> fastest;
  for (size_t i = first; i < end; ++i) {
    const double seconds = is_peer(run.cases[i].variant) ? mean_seconds(run, i) : 0;
    if (seconds > 0 && (!fastest || seconds < mean_seconds(run, *fastest))) fastest = i;
  }
  return fastest;
}

Summary summarise(const Run& run, const Demands& demands) {
  Summary summary;
  summary.total = run.cases.size() * run.ranks();
  for (size_t index = 0; index < run.cases.size(); ++index) {
    for (size_t rank = 0; rank < run.ranks(); ++rank) ++count_for(run.record(index, rank), summary);
  }
  summary.complete = summary.missing == 0 && !run.stopped;
  add_score(run, summary);
  summary.remarks = remarks_on(run);
  for (std::string& remark : remarks_on_merge(run)) summary.remarks.push_back(std::move(remark));
  add_acceptance(run, summary, demands);
  summary.exit_status = exit_status_of(summary);
  summary.ratios = ratios_of(run);
  return summary;
}

}  // namespace minimove::driver
