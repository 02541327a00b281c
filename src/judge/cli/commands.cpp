#include "judge/cli/commands.hpp"

#include <filesystem>
#include <iostream>

#include "common/deck/host_list.hpp"
#include "common/support/each.hpp"
#include "common/support/hash.hpp"
#include "common/support/output_file.hpp"
#include "judge/output/acceptance.hpp"
#include "judge/output/causes.hpp"
#include "judge/output/closing.hpp"
#include "judge/output/exports.hpp"
#include "judge/output/runs.hpp"
#include "judge/output/summary.hpp"
#include "judge/output/verdict.hpp"
#include "judge/rules/audit.hpp"
#include "judge/runs/merge.hpp"
#include "judge/terms/contract_file.hpp"

namespace minimove::driver {
namespace {

int status_for(bool passed) { return passed ? exit_ok : exit_wrong; }

/// `inputs` are the files that the command reads beside those on its command line.
void claim_outputs(const JudgeOptions& options, Names inputs = {}) {
  inputs.insert(inputs.end(), options.inputs.begin(), options.inputs.end());
  Outputs outputs(inputs);
  for (const std::string& path : {options.json, options.junit, options.bad_hosts}) outputs.claim(path);
}

/// Reads and audits several files at once, and hands them over in order.
void for_each_result(const Names& paths, const std::function<void(Run, const FileHash&)>& take) {
  const auto read = [&](size_t i) {
    RunFile file = read_run_file(paths[i], true);
    return std::pair(audited(file), FileHash{paths[i], file.sha256});
  };
  make_in_parallel(paths.size(), 1, read,
                   [&](std::pair<Run, FileHash> result) { take(std::move(result.first), result.second); });
}

/// Whether a file's summary says other than today's rules do. That of a run under way says little.
bool verdict_has_changed(const Json& stated, const Verdict& verdict) {
  if (stated.contains("brief")) return false;
  if ((field_at(stated, "/exit_status") == exit_ok) != verdict.passed()) return true;
  return stated.contains("codes") && nlohmann::json(stated["codes"]) != nlohmann::json(codes_of(verdict));
}

/// A vendor's bad file costs that vendor its place, and does not stop the ranking.
void add_bid(const Bid& bid, Ranker& ranker) {
  std::vector<Run> runs;
  for (const std::optional<BidFile>& file : {std::optional(bid.result), bid.patched}) {
    try {
      if (file) runs.push_back(read_audited(file->path));
    } catch (const InputError& error) {
      // As the file of bids names it, so that the ranking is the same from any folder.
      std::string cause = error.what();
      if (cause.rfind(file->path, 0) == 0) cause.replace(0, file->path.size(), file->name);
      return ranker.add_unsound(bid, cause);
    }
  }
  ranker.add(bid, runs[0], bid.patched ? &runs[1] : nullptr);
}

/// The files that a verdict rests on, for a page that is to be signed.
Json hashes_of(const RunFile& file, const Names& others) {
  Json list = Json::array();
  const auto add = [&](const std::filesystem::path& path, const std::string& sha256) {
    list.push_back({{"file", path.filename().string()}, {"sha256", sha256}});
  };
  add(*file.where.file, file.sha256);
  for (const std::string& path : std::set<std::string>(others.begin(), others.end()))
    add(path, std::filesystem::is_regular_file(path) ? sha256_of_file(path) : "unavailable");
  return list;
}

}  // namespace

int audit_command(const JudgeOptions& options) {
  std::optional<Contract> contract;
  if (!options.contract.empty()) contract = read_contract(options.contract, options.folders);
  claim_outputs(options, contract ? contract->files : Names());

  RunFile file = read_run_file(options.inputs[0], !options.json.empty());
  const Audit found = audit(file);
  const Run& run = found.run;
  Judgement judgement = judge(run, contract ? &*contract : nullptr);
  Verdict& verdict = judgement.verdict;
  if (!contract && verdict_has_changed(file.head["summary"], verdict)) verdict.add(Code::verdict_changed);
  for (const std::string& mismatch : found.mismatches) verdict.add(Code::edited).with(mismatch);

  print_causes(std::cout, run, judgement);
  std::cout << "Deck " << quote(run.deck.name) << ", SHA-256 " << file.cases_sha256 << '\n';
  if (const auto& system = run.system(); system && !system->launch.tuning_sha256.empty())
    std::cout << one_line("The tuned tier used the tuning with SHA-256 " + system->launch.tuning_sha256)
              << '\n';
  std::cout << "Audit: "
            << (found.mismatches.empty()
                    ? "consistent. Every figure follows from the samples and the deck; that does not show "
                      "that the samples are honest."
                    : fmt::format("FAILED, with {} mismatches.", found.mismatches.size()))
            << '\n';
  print_closing(std::cout, run, judgement);
  if (contract) std::cout << "Contract: " << (verdict.passed() ? "met" : "NOT MET") << '\n';

  if (!options.json.empty()) {
    Json fields = encode(verdict);
    fields["summary"] = summary_of(run, judgement);
    fields["files"] = hashes_of(file, contract ? contract->files : Names());
    if (contract || is_of_machine(run)) fields["machine"] = encode_acceptance(run, judgement);
    write_output(options.json, [&](std::ostream& out) { out << dump(fields, 1) << '\n'; });
  }
  if (!options.junit.empty())
    write_output(options.junit, [&](std::ostream& out) { write_junit(out, run.deck.name, verdict); });
  if (!options.bad_hosts.empty()) {
    write_output(options.bad_hosts, [&](std::ostream& out) {
      for (const std::string& host : verdict.bad_hosts()) out << one_line(host) << '\n';
    });
  }
  return status_for(verdict.passed());
}

int merge_command(const JudgeOptions& options) {
  const Names repaired = options.repaired.empty() ? Names() : read_host_list(options.repaired);
  // The output may be one of the result files.
  Outputs(repaired.empty() ? Names() : Names{options.repaired}).claim(options.json);
  const auto lock = is_stream(options.json) ? nullptr : std::make_unique<OutputLock>(options.json);
  Merger merger;
  for_each_result(options.inputs, [&](Run run, const FileHash& file) { merger.add(std::move(run), file); });
  const Run machine = merger.finish(repaired);
  const Judgement judgement = judge(machine);
  write_output(options.json,
               [&](std::ostream& out) { write_run(out, machine, summary_of(machine, judgement)); });

  const size_t hosts = std::set<std::string>(machine.hosts.begin(), machine.hosts.end()).size();
  print_causes(std::cout, machine, judgement);
  std::cout << fmt::format("Files: {}; hosts: {}; ranks: {}\n", options.inputs.size(), hosts,
                           machine.ranks());
  print_closing(std::cout, machine, judgement);
  return status_for(judgement.verdict.passed());
}

int rank_command(const JudgeOptions& options) {
  const Bids bids = read_bids(options.inputs[0]);
  const Contract terms =
      options.contract.empty() ? Contract() : read_contract(options.contract, options.folders);
  Names inputs = terms.files;
  inputs.insert(inputs.end(), bids.files.begin(), bids.files.end());
  inputs.push_back(bids.reference.result.path);
  for (const Bid& bid : bids.offers)
    inputs.insert(inputs.end(), {bid.result.path, bid.patched.value_or(bid.result).path});
  claim_outputs(options, inputs);

  Ranker ranker(bids, read_audited(bids.reference.result.path), terms);
  for (const Bid& bid : bids.offers) add_bid(bid, ranker);
  const Ranking& ranking = ranker.ranking();
  print_ranking(std::cout, ranking);
  if (!options.json.empty()) {
    const std::string contract = options.contract.empty() ? "" : path_from(options.json, options.contract);
    write_output(options.json, [&](std::ostream& out) {
      write_ranking(out, ranking, path_from(options.json, options.inputs[0]), contract);
    });
  }
  return status_for(ranking.reference.qualifies() &&
                    std::all_of(ranking.bids.begin(), ranking.bids.end(),
                                [](const RankedBid& bid) { return bid.qualifies(); }));
}

int compare_command(const JudgeOptions& options) {
  const Run before = read_audited(options.inputs[0]);
  const Run after = read_audited(options.inputs[1]);
  const Comparison comparison =
      compare(before, after, options.tolerance < 0 ? usual_allowance : options.tolerance / 100);
  print_comparison(std::cout, comparison);
  if (!comparison.any_in_common) throw InputError("the two runs have no case in common");
  return status_for(comparison.verdict.passed());
}

int trend_command(const JudgeOptions& options) {
  claim_outputs(options);
  HistoryBuilder builder(options.tolerance < 0 ? std::nullopt : std::optional(options.tolerance / 100));
  for_each_result(options.inputs, [&](const Run& run, const FileHash& file) { builder.add(run, file); });
  const MachineHistory history = builder.finish();
  print_history(std::cout, history);
  if (!options.json.empty()) {
    Names inputs;
    for (const std::string& input : options.inputs) inputs.push_back(path_from(options.json, input));
    write_output(options.json, [&](std::ostream& out) { write_history(out, history, inputs); });
  }
  return status_for(history.verdict.passed());
}

}  // namespace minimove::driver
