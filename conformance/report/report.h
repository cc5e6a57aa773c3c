// The outcome of a run. docs/reports.md describes the files that are made from it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assay/conformance/report/accuracy.h"
#include "assay/conformance/report/case_id.h"
#include "assay/conformance/report/survey.h"
#include "assay/conformance/report/timing.h"

namespace assay::report {

inline constexpr int kFormat = 1;

enum class Status {
  kPass,
  kFail,
  kCrash,
  kTimeout,
  kUnsupported,
  kSkipped,
  kFlaky,
  kWaived,
  kUnexpectedPass
};
enum class Verdict { kPass, kFail, kUnavailable, kIncomplete };

std::string_view Name(Status status);
std::string_view Name(Verdict verdict);

// Whether the status fails a run of any command.
bool IsFailure(Status status);

// In the message of a crash or a hang, the plugin's frames follow this.
inline constexpr std::string_view kBacktraceHeading = "\nthe plugin's frames, innermost first:\n";

// How far a case got with the plugin.
enum class Reach { kNoProgram, kCompiled, kExecuted };

// All text is already Printable.
struct CaseResult {
  std::string id;
  Status status = Status::kPass;
  double seconds = 0;
  std::string message;
  std::string requirement;  // Its id.
  std::string rule;         // Its words.
  std::string advisory;     // How a "should" was missed.
  std::string note;         // A finding that is not judged.
  std::string output;       // The end of what the plugin wrote.
  std::string repeat;       // A command that runs just this case. Only for one that went wrong.
  std::string repro;        // A shrunk program, as a path from the report's folder.
  // For a case of generated programs: the signature of each cause that fails it, with an empty one
  // for any failure that was not shrunk; and the files of all its causes, as `repro` is given.
  std::vector<std::string> signatures;
  std::vector<std::string> files;
  std::vector<std::string> fails_in;  // The shipped profiles by which it would fail.
  std::optional<Accuracy> accuracy;
  std::optional<PartWindows> part_windows;
  std::optional<Timing> timing;
  bool timed = false;      // Its evidence rests on how long work took.
  std::string blocked_by;  // The smoke case whose failure is the likely cause of this one.
  std::string waiver;      // The reason of the waiver that made it `waived` or `unexpected_pass`.
  // The run was interrupted during it, and this is what it had found. Resuming runs it again.
  bool interrupted = false;
  // These two are only for one shard of several.
  std::optional<int64_t> position;  // Among the cases of all shards.
  bool partial = false;             // Every shard has a part of it.
  Reach reach = Reach::kExecuted;   // It decides `blocked_by`, and is not itself recorded.
  std::vector<OpRecord> ops;        // For a whole model.
  std::string calls;                // The PJRT calls that it made: see pjrt_calls.h.
};

struct DeviceFacts {
  std::string name;
  std::string type;
  std::string kind;
  std::string pci_address;  // Empty if the plugin does not say.
};

// What came of starting a config.
struct Startup {
  enum class State { kReady, kAbsent, kBroken, kCrashed };

  State state = State::kReady;
  std::string cause;
  std::string plugin;
  std::string pjrt_version;
  std::string platform;
  std::string platform_version;
  std::vector<DeviceFacts> devices;
  std::vector<std::string> warnings;  // Each ends with its category, in brackets.
  std::string program_format;         // "text" or "bytecode". A report with none sent text.
  std::vector<std::string> calls;     // Those that are not null in the plugin's table.
  std::vector<std::string> extensions;
};

std::string_view Name(Startup::State state);

using Facts = std::map<std::string, std::string>;

struct ConfigReport {
  std::string name;
  std::string backend;
  std::string profile;
  bool emulated = false;
  // Whether it is an error if it is absent, and if every config of its backend is.
  bool required = false;
  bool backend_required = false;
  std::optional<Startup> startup;  // None until it has been tried.
  std::vector<CaseResult> cases;
  bool finished = false;
  Facts identity;  // Digests that all its shards, and a run that resumes it, must share.
  std::optional<Peak> peak;
  std::map<std::string, Facts> setup;  // Its options, environment and so on, by their kind.
  std::vector<std::string> loosened;   // How its profile asks less than `standard` does.
  Facts libraries;                     // The SHA-256 of each that its workers had loaded, by path.
  // It is a compiler behind Assay's bridge, so the run says nothing of a runtime. This many of the
  // planned cases would have tested only the bridge, and are not among `cases`.
  bool compiler_only = false;
  int64_t left_out = 0;

  // By the config, or by what its device calls itself.
  bool IsEmulated() const;
};

// A run's place in the whole. One that is not sharded is shard 0 of 1.
struct Shard {
  int64_t index = 0;
  int64_t count = 1;
  int64_t all_cases = 0;
  std::string cases_digest;  // Of the ids of all shards' cases.
};

struct Report {
  std::string command;  // For readers, and so that only like runs are joined.
  std::string version;
  std::string level;  // Empty if its cases have none.
  uint64_t seed = 0;
  int64_t planned_cases = 0;  // For each config.
  bool unsupported_fails = false;
  bool has_bad_files = false;         // Some case failed because its file is invalid.
  std::vector<std::string> profiles;  // Those that cases were also judged by, strictest first.
  std::vector<ConfigReport> configs;
  Shard shard;
  std::string topology;                   // Of the machine, as hwloc sees it.
  std::string date;                       // On which it started, in UTC.
  bool filtered = false;                  // It left out some of its level's cases.
  int suite_version = 0;                  // Zero unless its cases are the suite's.
  std::vector<std::string> idle_waivers;  // Each that has expired or matches no case, and which.
  bool compile_only = false;              // Its programs were compiled, and none was run.

  // Only such a run can earn a certificate.
  bool IsOfTheSuite() const { return suite_version > 0; }
  int64_t PlannedFor(const ConfigReport& config) const { return planned_cases - config.left_out; }
  // To follow the config's name: " (emulated)", " (compiled only)" and the like.
  std::string MarksOf(const ConfigReport& config) const;
  bool IsFinished() const;
  bool Fails(Status status) const;
  Verdict VerdictOf(const ConfigReport& config) const;
  // The first of `profiles` by which no case fails, or "none". Empty if there is no verdict.
  std::string StrictestProfile(const ConfigReport& config) const;
};

// Reads a report.json, or a folder's. Throws, naming the file, if it is not one.
Report ReadReport(const std::string& path);

std::string ToJson(const Report& report);
std::string ToJUnit(const Report& report);
std::string ToMarkdown(const Report& report);

}  // namespace assay::report
