// The outcome of a run. docs/reports.md describes the files that are made from it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assay/conformance/report/accuracy.h"
#include "assay/conformance/report/timing.h"

namespace assay::report {

inline constexpr int kFormat = 1;

enum class Status { kPass, kFail, kCrash, kTimeout, kUnsupported, kSkipped };
enum class Verdict { kPass, kFail, kUnavailable, kIncomplete };

std::string_view Name(Status status);
std::string_view Name(Verdict verdict);

// Whether the status fails a run of any command.
bool IsFailure(Status status);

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
  std::vector<std::string> fails_in;  // The shipped profiles by which it would fail.
  std::optional<Accuracy> accuracy;
  std::optional<Timing> timing;
  bool timed = false;  // Its evidence rests on how long work took.
  // These two are only for one shard of several.
  std::optional<int64_t> position;  // Among the cases of all shards.
  bool partial = false;             // Every shard has a part of it.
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
};

std::string_view Name(Startup::State state);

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
  std::map<std::string, std::string> identity;  // Digests that all its shards must share.
  std::optional<Peak> peak;
};

// A run's place in the whole. One that is not sharded is shard 0 of 1.
struct Shard {
  int64_t index = 0;
  int64_t count = 1;
  int64_t all_cases = 0;
  std::string cases_digest;  // Of the ids of all shards' cases.
};

struct Report {
  std::string command;
  std::string version;
  std::string level;  // Empty unless the command is certify.
  uint64_t seed = 0;
  int64_t planned_cases = 0;  // For each config.
  bool unsupported_fails = false;
  bool has_bad_files = false;         // Some case failed because its file is invalid.
  std::vector<std::string> profiles;  // Those that cases were also judged by, strictest first.
  std::vector<ConfigReport> configs;
  Shard shard;
  std::string topology;  // Of the machine, as hwloc sees it.

  bool Fails(Status status) const;
  Verdict VerdictOf(const ConfigReport& config) const;
  // The first of `profiles` by which no case fails, or "none". Empty if there is no verdict.
  std::string StrictestProfile(const ConfigReport& config) const;
};

// Reads a report.json. Throws, naming the file, if it is not one.
Report ReadReport(const std::string& path);

std::string ToJson(const Report& report);
std::string ToJUnit(const Report& report);

}  // namespace assay::report
