#include "assay/conformance/report/merge.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "assay/conformance/report/same_run.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::report {
namespace {

// One config's share of one report.
struct Piece {
  const FolderReport* source;
  const ConfigReport* config;

  const Shard& shard() const { return source->report.shard; }
};

void RefuseToMerge(const FolderReport& a, const FolderReport& b,
                   const std::optional<Change>& change) {
  if (!change) return;
  Invalid("{} and {} are not shards of one run: {} is '{}' in the first and '{}' in the second{}",
          a.folder, b.folder, change->what, change->first, change->second, change->hint);
}

void RequireSame(const Piece& a, const Piece& b) {
  if (a.shard().count != b.shard().count) {
    RefuseToMerge(*a.source, *b.source,
                  Change{"config " + a.config->name + "'s number of shards",
                         std::to_string(a.shard().count), std::to_string(b.shard().count)});
  }
  RefuseToMerge(*a.source, *b.source, FindChange(*a.config, *b.config, Joining::kMerge));
}

void RequireEachOnce(const std::string& name, const std::vector<Piece>& pieces) {
  const int64_t count = pieces[0].shard().count;
  std::map<int64_t, std::string> folders;
  for (const Piece& piece : pieces) {
    const std::string& folder = piece.source->folder;
    if (!piece.config->finished)
      Invalid("{} is incomplete: its run of config {} did not end", folder, name);
    for (const Piece& other : pieces) RequireSame(piece, other);
    if (const auto [seen, is_new] = folders.emplace(piece.shard().index, folder); !is_new) {
      Invalid("shard {}/{} of config {} is repeated: {} and {} both have it", seen->first, count,
              name, seen->second, folder);
    }
  }
  constexpr size_t kMostListed = 10;
  std::vector<std::string> missing;
  for (int64_t i = 0; i < count && missing.size() < kMostListed; ++i) {
    if (!folders.contains(i)) missing.push_back(fmt::format("{}/{}", i, count));
  }
  if (!missing.empty()) {
    Invalid("config {} is missing {}: {}{}", name, Count(count - std::ssize(folders), "shard"),
            Join(missing, ", "), count - folders.size() > kMostListed ? ", ..." : "");
  }
}

void Add(WorstError& into, const WorstError& part) {
  const int64_t inputs = into.inputs + part.inputs;
  if (part.ulp > into.ulp || into.inputs == 0) into = part;
  into.inputs = inputs;
}

// Positive ranges and then negative ones, each away from zero. An edge is like "-0.5" or "2^-20".
std::pair<bool, double> PlaceOf(const RangeError& range) {
  const bool negative = range.from.starts_with('-');
  const std::string size = range.from.substr(negative ? 1 : 0);
  if (size.starts_with("2^"))
    return {negative, std::ldexp(1.0, static_cast<int>(ParseInteger(size.substr(2)).value_or(0)))};
  return {negative, ParseDouble(size).value_or(INFINITY)};
}

void Add(Accuracy& into, const Accuracy& part) {
  Add(into.worst, part.worst);
  into.subnormals = std::max(into.subnormals, part.subnormals);
  for (const RangeError& range : part.ranges) {
    const auto same = std::ranges::find(into.ranges, range.from, &RangeError::from);
    if (same == into.ranges.end()) {
      into.ranges.push_back(range);
    } else {
      Add(same->worst, range.worst);
    }
  }
  std::ranges::stable_sort(into.ranges, {}, PlaceOf);
}

// The parts of a sweep, or the same fault outside any case, become one result: the worst, with the
// counts of all.
CaseResult Combine(const Report& report, const std::vector<CaseResult>& parts) {
  const auto gravity = [](const CaseResult& part) {
    return std::tuple(IsFailure(part.status), part.status != Status::kPass, !part.advisory.empty(),
                      part.accuracy ? part.accuracy->worst.ulp : 0);
  };
  CaseResult whole = std::ranges::max(parts, {}, gravity);
  if (parts.size() == 1) return whole;
  // A waiver is of the whole sweep, which fails if any part does.
  if (const auto waived = std::ranges::find(parts, Status::kWaived, &CaseResult::status);
      waived != parts.end())
    whole = *waived;
  Accuracy accuracy;
  std::set<std::string> fails_in;
  whole.seconds = 0;
  if (whole.id == kSearchCase) {
    whole.note.clear();
    for (const CaseResult& part : parts) whole.note += (whole.note.empty() ? "" : "\n") + part.note;
  }
  for (const CaseResult& part : parts) {
    whole.seconds += part.seconds;
    fails_in.insert(part.fails_in.begin(), part.fails_in.end());
    if (part.accuracy) Add(accuracy, *part.accuracy);
  }
  if (accuracy.worst.inputs > 0) whole.accuracy = accuracy;
  whole.fails_in = report.profiles;
  std::erase_if(whole.fails_in, [&](const std::string& name) { return !fails_in.contains(name); });
  if (std::string& text = whole.message.empty() ? whole.advisory : whole.message; !text.empty())
    text += fmt::format("\nthis is from the worst of {} shards' results", parts.size());
  return whole;
}

// A report that was cut or edited must not pass for a whole one.
void RequireItsCases(const Piece& piece) {
  const std::optional<Startup>& startup = piece.config->startup;
  if (!startup || startup->state != Startup::State::kReady || piece.shard().count == 1) return;
  std::set<int64_t> positions;
  for (const CaseResult& result : piece.config->cases) {
    if (result.position) positions.insert(*result.position);
  }
  const int64_t planned = piece.source->report.PlannedFor(*piece.config);
  if (std::ssize(positions) == planned) return;
  Invalid("{} is incomplete: config {} has results for {} of its {}", piece.source->folder,
          piece.config->name, positions.size(), Count(planned, "case"));
}

ConfigReport MergeConfig(const Report& report, std::vector<Piece> pieces) {
  std::ranges::sort(pieces, {}, [](const Piece& piece) { return piece.shard().index; });
  // Cases that have no position are faults outside any case, and come last.
  std::map<std::pair<int64_t, std::string>, std::vector<CaseResult>> parts;
  for (const Piece& piece : pieces) {
    RequireItsCases(piece);
    for (const CaseResult& result : piece.config->cases)
      parts[{result.position.value_or(INT64_MAX), result.id}].push_back(result);
  }
  ConfigReport whole = *pieces[0].config;
  if (pieces[0].shard().count == 1) return whole;
  whole.cases.clear();
  whole.left_out = 0;
  for (const Piece& piece : pieces) {
    whole.left_out += piece.config->left_out;
    // Machines may have different builds of one library.
    for (const auto& [path, hash] : piece.config->libraries) {
      std::string& hashes = whole.libraries[path];
      if (hashes.find(hash) == std::string::npos) hashes += (hashes.empty() ? "" : " ") + hash;
    }
    whole.emulated |= piece.config->emulated;
    whole.required |= piece.config->required;
    whole.backend_required |= piece.config->backend_required;
  }
  for (const auto& [place, results] : parts) {
    CaseResult& result = whole.cases.emplace_back(Combine(report, results));
    result.position.reset();
    result.partial = false;
  }
  return whole;
}

}  // namespace

Report Merge(const std::vector<FolderReport>& shards) {
  const FolderReport& first = shards.at(0);
  std::map<std::string, std::vector<Piece>> configs;
  for (const FolderReport& each : shards) {
    RefuseToMerge(first, each, FindChange(first.report, each.report, Joining::kMerge));
    for (const ConfigReport& config : each.report.configs)
      configs[config.name].push_back({&each, &config});
  }
  Report whole = first.report;
  whole.shard.index = 0;
  whole.shard.count = 1;
  whole.planned_cases = whole.shard.all_cases;
  whole.configs.clear();
  for (const FolderReport& each : shards) whole.has_bad_files |= each.report.has_bad_files;
  for (const auto& [name, pieces] : configs) {
    RequireEachOnce(name, pieces);
    whole.configs.push_back(MergeConfig(whole, pieces));
  }
  return whole;
}

}  // namespace assay::report
