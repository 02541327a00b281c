#pragma once

#include "common/results/json.hpp"
#include "judge/rules/verdict.hpp"

namespace minimove::driver {

/// What a committee is shown of a machine: the headline and the causes, each term beside what was measured,
/// the rates beside their floors, and each host's worst shortfall.
Json encode_acceptance(const Run& run, const Judgement& judgement);

}  // namespace minimove::driver
