// A whole run: its deck, its ranks, and what each of them found.
#pragma once

#include <functional>

#include "common/model/record.hpp"

namespace minimove::driver {

struct FileHash {
  std::string file, sha256;
  bool operator==(const FileHash& other) const { return file == other.file && sha256 == other.sha256; }
};

/// What tells one deck from another.
struct DeckFacts {
  std::string name;
  std::string sha256;  ///< Of its cases.
  bool scored = false;
  Names changes;
  std::vector<FileHash> files, inputs;
  bool floored = false;  ///< Whether, as written, it has a floor.
};

/// The format of result files that this release writes.
inline constexpr int schema_version = 3;
inline constexpr size_t most_records = 5'000'000;

/// One time that a run was taken up again from its file.
struct Resume {
  std::string time;
  std::string sha256;     ///< Of the file as it was then.
  size_t cases_kept = 0;  ///< The others were run after it.
};

/// One of the runs that a merged file was made of.
struct Part {
  std::string file, sha256;
  int version = schema_version;
  std::string started;
  bool stopped = false;
  std::vector<Resume> resumes;
};

/// Ranks that were started together.
struct Job {
  size_t ranks = 0;
  bool spans_hosts = false;
};

class Run {
 public:
  int version = schema_version;  ///< Of the file that it was read from. No rule depends on it.
  DeckFacts deck;
  std::vector<Case> cases;
  std::string started;
  double duration = 0;  ///< The seconds of soaking that were asked for.
  bool stopped = true;  ///< Whether the run has yet to reach its end.
  Names hosts;          ///< One for each rank.
  Names expected_hosts;
  std::vector<Resume> resumes;
  std::map<size_t, std::string> lost;          ///< The ranks that gave out, and how.
  std::vector<std::optional<System>> systems;  ///< One for each rank that got as far as describing itself.

  /// Only a merged run has parts. Its resumes are theirs.
  std::vector<Part> parts;
  std::vector<size_t> part_of;  ///< One for each rank.
  /// By host: the start of the first attempt after its latest repair.
  std::map<std::string, std::string> repaired;
  /// The ranks of the attempts that were replaced, as a run of their own with the same cases and parts.
  std::shared_ptr<const Run> earlier;

  /// Makes room for these cases on these ranks.
  void shape(std::vector<Case> all_cases, Names rank_hosts);

  size_t ranks() const { return hosts.size(); }
  const Record& record(size_t index, size_t rank) const;

  /// Whether it reached its end, with a record of every case from every rank.
  bool complete() const;
  /// In place of any earlier record of its case and rank.
  void put(Record record);

  /// What a rank of another run is called in this one, if it is in it.
  using NewRank = std::function<std::optional<size_t>(size_t)>;

  /// Gives a rank the records of a rank of another run of the same cases, which is left without them. A link
  /// to a rank that is not in this run is dropped.
  void take_records(size_t rank, Run& from, size_t its_rank, const NewRank& new_rank);

  /// That of the first rank that has one.
  const std::optional<System>& system() const;

  /// One for each part, with the ranks that were replaced; or the one of a run that is not merged.
  std::vector<Job> jobs() const;
  size_t job_of(size_t rank) const { return parts.empty() ? 0 : part_of[rank]; }

  /// When the attempt that a rank belongs to began.
  const std::string& start_of(size_t rank) const {
    return parts.empty() ? started : parts[part_of[rank]].started;
  }
  /// How many ranks shared a case with this one. Those of a merged run did not all work together, and it is 0
  /// there if the case did not run.
  size_t sharers(size_t index, size_t rank) const;

  /// The most of any rank or, if the case never ran, of any job.
  size_t most_sharers(size_t index) const;

  /// A case with the size that a rank's device gives it, or as it is if no size will do.
  Case resolved_case(size_t index, size_t rank) const;

  /// "rank 3 on HOST (DEVICE)".
  std::string rank_text(size_t rank) const;

  /// "NAME (PRECISION, VARIANT, its parameters)".
  std::string case_text(size_t index) const;

 private:
  std::vector<std::shared_ptr<const Record>>
      records_;  ///< By case, then by rank. Copies of a run share them.
};

}  // namespace minimove::driver
