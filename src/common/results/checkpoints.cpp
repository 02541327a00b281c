#include "common/results/checkpoints.hpp"

#include <sstream>

#include "common/results/record.hpp"
#include "common/results/run_head.hpp"

namespace minimove::driver {

void Checkpoints::touch(size_t index) {
  first_touched_ = std::min(first_touched_, index);
  end_touched_ = std::max(end_touched_, index + 1);
}

void Checkpoints::write(const Run& run, const Json& summary) {
  if (first_touched_ < starts_.size()) {
    records_.resize(starts_[first_touched_]);
    starts_.resize(first_touched_);
  }
  const size_t unchanged = head_.empty() ? 0 : head_.size() + records_.size();
  if (head_.empty()) {
    std::ostringstream head;
    write_head(head << "{\n\"schema_version\": " << schema_version << ",\n", run);
    head_ = head.str() + "\"results\": [";
  }
  for (size_t index = starts_.size(); index < end_touched_; ++index) {
    starts_.push_back(records_.size());
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      if (const Record& record = run.record(index, rank); record.present)
        records_.append(records_.empty() ? "\n" : ",\n")
            .append(dump(encode(run, record, run.resolved_case(index, rank))));
    }
  }
  first_touched_ = end_touched_;
  file_.update({head_, records_, "\n],\n\"summary\": " + dump(summary) + "\n}\n"}, unchanged);
}

}  // namespace minimove::driver
