#include "driver/verdict/summary.hpp"

#include "driver/model/settings.hpp"

namespace minimove::driver {
namespace {

Json ratios_of(const RunFile& run) {
  Json ratios = Json::array();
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
      Json ratio{{"case", i}, {"name", run.cases[i].name}};
      if (baseline > 0) ratio["over_baseline"] = baseline / seconds;
      if (peer) ratio.update({{"over_peer", mean_seconds(run, *peer) / seconds}, {"peer_case", *peer}});
      ratios.push_back(std::move(ratio));
    }
  }
  return ratios;
}

int exit_status_of(const Json& summary) {
  if (summary["failed"] > 0 || summary["verdict"] == "INVALID" || summary["acceptance"] == "failed")
    return exit_wrong;
  return summary["complete"] == true && (summary["passed"] > 0 || summary["unverified"] > 0)
             ? exit_ok
             : exit_cannot_run;
}

}  // namespace

double mean_seconds(const RunFile& run, size_t index) {
  double sum = 0;
  double count = 0;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (!run.record(index, rank).timed()) continue;
    sum += run.record(index, rank).figures.median;
    ++count;
  }
  return count > 0 ? sum / count : 0;
}

std::optional<size_t> fastest_peer(const RunFile& run, size_t first, size_t end) {
  std::optional<size_t> fastest;
  for (size_t i = first; i < end; ++i) {
    const double seconds = is_peer(run.cases[i].variant) ? mean_seconds(run, i) : 0;
    if (seconds > 0 && (!fastest || seconds < mean_seconds(run, *fastest))) fastest = i;
  }
  return fastest;
}

std::string ranks_text(const RunFile& run, const std::vector<size_t>& ranks) {
  constexpr size_t named = 4;
  Names names;
  for (size_t i = 0; i < std::min(named, ranks.size()); ++i) names.push_back(run.rank_text(ranks[i]));
  return join(names, ", ") + (ranks.size() > named ? fmt::format(" and {} more", ranks.size() - named) : "");
}

Json summarise(const RunFile& run) {
  size_t counts[4] = {};
  size_t missing = 0;
  for (const Record& record : run.records)
    ++(record.present() ? counts[static_cast<int>(record.figures.state)] : missing);
  Json summary{{"complete", missing == 0 && !run.stopped}, {"total", run.records.size()}};
  for (const State state : {State::passed, State::failed, State::skipped, State::unverified})
    summary[name_of(state)] = counts[static_cast<int>(state)];
  summary["missing"] = missing;
  add_score(run, summary);
  add_acceptance(run, summary);
  summary["exit_status"] = exit_status_of(summary);
  summary["ratios"] = ratios_of(run);
  return summary;
}

}  // namespace minimove::driver
