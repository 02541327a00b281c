#include <algorithm>
#include <iostream>

#include "common/support/output_file.hpp"
#include "judge/cli/comparing_commands.hpp"
#include "judge/output/mismatches.hpp"
#include "judge/output/ranking.hpp"
#include "judge/terms/bids.hpp"

namespace minimove::driver {
namespace {

void check_ranking_output(const std::string& json, const Bids& bids) {
  if (json == "-") throw InputError("'-' is no file name here, since the table takes the standard output");
  Names inputs = bids.files;
  inputs.push_back(bids.reference.path);
  for (const Bid& bid : bids.offers) inputs.push_back(bid.path);
  for (const std::string& input : inputs) {
    if (!is_stream(json) && canonical_path(input) == canonical_path(json))
      throw InputError(Location(json), "is an input of this ranking");
  }
  require_replaceable(json, ranking_output);
}

/// A vendor's bad file costs that vendor its place, and does not stop the ranking.
void add_bid(const Bid& bid, Ranker& ranker) {
  Audit result;
  try {
    result = read_audited(bid.path);
  } catch (const InputError& error) {
    // As the file of bids names it, so that the ranking is the same from any folder.
    std::string cause = error.what();
    if (cause.rfind(bid.path, 0) == 0) cause.replace(0, bid.path.size(), bid.result);
    return ranker.add_unsound(bid, cause);
  }
  ranker.add(bid, result);
}

}  // namespace

int rank_command(const std::string& path, const std::string& json) {
  const Bids bids = read_bids(path);
  if (!json.empty()) check_ranking_output(json, bids);
  Ranker ranker(bids, read_audited(bids.reference.path));
  for (const Bid& bid : bids.offers) add_bid(bid, ranker);
  const Ranking& ranking = ranker.ranking();
  print_ranking(std::cout, ranking);
  std::cout.flush();
  if (!json.empty())
    write_file(json, [&](std::ostream& out) { write_ranking(out, ranking, path_from(json, path)); });
  const bool all_qualify = std::all_of(ranking.bids.begin(), ranking.bids.end(),
                                       [](const RankedBid& bid) { return bid.qualifies(); });
  return all_qualify && ranking.reference.qualifies() ? exit_ok : exit_wrong;
}

}  // namespace minimove::driver
