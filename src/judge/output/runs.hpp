// What compare, rank and trend print and write.
#pragma once

#include <ostream>

#include "judge/runs/compare.hpp"
#include "judge/runs/rank.hpp"
#include "judge/runs/trend.hpp"

namespace minimove::driver {

void print_comparison(std::ostream& out, const Comparison& comparison);

void print_ranking(std::ostream& out, const Ranking& ranking);
/// `source` and `contract` are the files from which a reader can make the ranking again. The second may be
/// empty.
void write_ranking(std::ostream& out, const Ranking& ranking, const std::string& source,
                   const std::string& contract);

void print_history(std::ostream& out, const MachineHistory& history);
/// `inputs` are the result files, in the order given.
void write_history(std::ostream& out, const MachineHistory& history, const Names& inputs);

}  // namespace minimove::driver
