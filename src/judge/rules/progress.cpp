#include "judge/rules/progress.hpp"

#include "judge/rules/summary.hpp"

namespace minimove::driver {

Progress::Progress(const Run& run) {
  const Summary whole = summarise(run);
  const auto unfinished = [](const Judgement& judgement) {
    return judgement.applies ? Judgement{true, {"the run is incomplete"}} : Judgement();
  };
  summary_ = {false, whole.total, whole.passed, whole.failed, whole.skipped, whole.unverified, whole.missing};
  summary_.validity = unfinished(whole.validity);
  summary_.acceptance = unfinished(whole.acceptance);
  summary_.brief = true;
  summary_.exit_status = exit_status_of(summary_);
}

void Progress::replace(const Record& before, const Record& after) {
  --count_for(before, summary_);
  ++count_for(after, summary_);
  summary_.exit_status = exit_status_of(summary_);
}

}  // namespace minimove::driver
