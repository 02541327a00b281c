// Holds each link against others of its kind, and tells a slow link from a slow device or host. docs/links.md
// has the rules.
#pragma once

#include "common/model/run.hpp"
#include "judge/rules/summary_types.hpp"

namespace minimove::driver {

/// For a case that times links. Each is counted once, at the lower rate if its two ends differ.
LinkSpread judge_links(const Run& run, size_t index);

/// "the link between ... and ...", "rank 2 on ..." or "host ...".
std::string culprit_text(const Run& run, const SlowLinks& slow);

/// Why it fails acceptance.
std::string reason_text(const Run& run, size_t index, const SlowLinks& slow);

/// What the rules could not settle.
Names remarks_on_links(const Run& run, const LinkSpread& links);

}  // namespace minimove::driver
