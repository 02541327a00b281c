// A record, as a result file holds it.
#pragma once

#include "common/model/run.hpp"
#include "common/results/json.hpp"

namespace minimove::driver {

/// Adds the raw facts to `fields`. `shape_key` is what the sizes are called, or null to leave them out.
void encode_facts(const Observed& facts, const char* shape_key, Json& fields);
Observed decode_facts(const Json& fields);

/// A whole record: its labels, its facts, and the figures that follow from them. `resolved` is its case, as
/// Run::resolved_case gives it.
Json encode(const Run& run, const Record& record, const Case& resolved);

/// What a record says of its case.
Json labels_of(const Case& resolved);

/// All that a file states of a record beside its facts. The audit holds it against what follows from them.
struct StatedRecord {
  size_t index, rank;
  std::string host;
  std::shared_ptr<const Json> labels;  ///< Records that follow each other mostly share them.
  std::vector<Json> figures;           ///< In the order of visit_figures. One that is absent is `discarded`.
};

/// Takes the labels out of `fields`. `before` is the record before it in the file, or null.
StatedRecord decode_stated(Json& fields, const Record& record, const StatedRecord* before);

/// Calls `visit` with each figure of a record: the key of its group or null, its own key, and its value.
using FigureVisitor = std::function<void(const char* group, const char* key, Json value)>;
void visit_figures(const Run& run, const Record& record, const FigureVisitor& visit);

}  // namespace minimove::driver
