// What a buyer should know of a run, though it changes no verdict. docs/results.md lists the remarks.
#include "driver/verdict/summary.hpp"

namespace minimove::driver {

Names remarks_on(const Run& run) {
  Names remarks;
  for (const Resume& resume : run.resumes) {
    remarks.push_back(one_line(fmt::format("the run was resumed at {}, with {} of its {} cases kept",
                                           resume.time, resume.cases_kept, run.cases.size())));
  }
  return remarks;
}

}  // namespace minimove::driver
