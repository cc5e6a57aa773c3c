#include "assay/conformance/report/scoreboard/tables.h"

#include <algorithm>

#include "assay/conformance/report/causes.h"
#include "assay/core/base/text.h"

namespace assay::report::scoreboard {
namespace {

constexpr std::string_view kGeneratedCases = "numerics/generated/";

struct JoinedCase {
  Outcome outcome = Outcome::kSkipped;
  bool waived = false;
  bool advised = false;
  bool is_file = false;  // Its id is a path, which says nothing of ops or types.
  std::set<size_t> causes;
};

std::map<std::string, JoinedCase> JoinCases(const Column& column,
                                            std::span<const KnownCause> causes) {
  std::map<std::string, JoinedCase> cases;
  for (const Run& run : column.runs) {
    for (const CaseResult& result : run.config->cases) {
      const bool is_file = run.source->report.command == "check";
      if (!is_file && result.id.starts_with(kSignaturePrefix)) continue;
      JoinedCase& joined = cases[result.id];
      joined.outcome = std::max(joined.outcome, OutcomeOf(result));
      joined.waived |= result.status == Status::kWaived;
      joined.advised |= !result.advisory.empty();
      joined.is_file = is_file;
    }
  }
  for (size_t place = 0; place < causes.size(); ++place) {
    for (const std::string& id : causes[place].cases) {
      if (cases.contains(id)) cases[id].causes.insert(place);
    }
  }
  return cases;
}

void AddCase(const JoinedCase& joined, Cell& cell) {
  ++cell.cases.at(static_cast<size_t>(joined.outcome));
  cell.causes.insert(joined.causes.begin(), joined.causes.end());
}

std::string GroupOf(const std::string& id) {
  const Subject subject = Subject::Of(id);
  return subject.op.empty() ? id.substr(0, id.find('/')) : "numerics/" + subject.op;
}

// "fuzz/wrong/pad.crops+reduce_window@bool" names pad and reduce_window.
std::set<std::string> OpsOfSignature(const std::string& title) {
  std::set<std::string> ops;
  if (!title.starts_with(kSignaturePrefix)) return ops;
  for (const std::string& part : Split(title.substr(title.rfind('/') + 1), '+')) {
    const std::string name = part.substr(0, part.find_first_of(".@-"));
    if (IsOp(name)) ops.insert(name);
  }
  return ops;
}

void AddAccuracy(const CaseResult& result, ByOpAndType<WorstCell>& table) {
  const Subject subject = Subject::Of(result.id);
  // A conversion has two types, and what it flushes is of the one that the table would not show.
  if (!result.accuracy || subject.type.empty() || subject.op == "convert") return;
  const Accuracy& accuracy = *result.accuracy;
  WorstCell& cell = table[subject.op][subject.type];
  if (accuracy.worst.ulp > cell.worst.ulp || cell.worst.inputs == 0) cell.worst = accuracy.worst;
  cell.flushed |= accuracy.subnormals == Subnormals::kFlushed;
  cell.kept |= accuracy.subnormals == Subnormals::kKept;
  cell.failed |= OutcomeOf(result) == Outcome::kWrong;
}

}  // namespace

Tables Tables::Of(const Column& column, std::span<const KnownCause> causes) {
  Tables tables;
  for (const auto& [id, joined] : JoinCases(column, causes)) {
    AddCase(joined, tables.all);
    tables.waived += joined.waived ? 1 : 0;
    tables.advisories += joined.advised && joined.outcome == Outcome::kPass ? 1 : 0;
    const Subject subject = Subject::Of(id);
    if (joined.is_file) {
      AddCase(joined, tables.groups["files"]);
    } else if (subject.type.empty()) {
      AddCase(joined, tables.groups[GroupOf(id)]);
    } else {
      AddCase(joined, tables.ops[subject.op][subject.type]);
      AddCase(joined, tables.types[subject.type]);
    }
    // A generated case is named after one op, but most often fails for another. So its failure is
    // put down only to the ops that are left after shrinking.
    if (id.starts_with(kGeneratedCases) && !joined.is_file) {
      const Outcome outcome = joined.outcome == Outcome::kPass ? Outcome::kPass : Outcome::kSkipped;
      AddCase({.outcome = outcome}, tables.ops[id.substr(id.rfind('/') + 1)][kGenerated]);
    }
  }
  for (size_t place = 0; place < causes.size(); ++place) {
    for (const std::string& op : OpsOfSignature(causes[place].title))
      AddCase({.outcome = causes[place].outcome, .causes = {place}}, tables.ops[op][kGenerated]);
  }
  for (const Run& run : column.runs) {
    for (const CaseResult& result : run.config->cases) AddAccuracy(result, tables.accuracy);
  }
  return tables;
}

}  // namespace assay::report::scoreboard
