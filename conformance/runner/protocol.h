// What a supervisor and its worker say to each other. Both are the same program, so this has no
// version.
//
// The supervisor sends a Job. The worker then sends a Startup, and a CaseEnd for each case in turn,
// and any of the other messages in between. It waits after each message for the answer, which is
// whatever it has written since the last one. That pins every line on the step that wrote it. The
// answer to a CaseEnd is different: it is kLeave, or else empty for the next case.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "assay/conformance/report/report.h"
#include "assay/conformance/runner/library.h"
#include "assay/conformance/suites/case.h"
#include "assay/conformance/suites/findings.h"
#include "assay/core/config/config.h"

namespace assay::runner {

// Pass over any cases that are left, and exit as usual.
inline constexpr std::string_view kLeave = "leave";

struct Job {
  struct Entry {
    std::string id;
    std::vector<std::string> recipe;
    suite::Part part;
    bool is_rerun = false;  // Its failure has been shrunk already.
  };

  // The deadline for one wait. It is the usual one, if that is in proportion to the timeout.
  std::chrono::milliseconds Patience(std::chrono::milliseconds usual) const;

  Config config;
  uint64_t seed = 0;
  double timeout_seconds = 0;
  double shrink_seconds = 0;
  std::vector<Entry> cases;
  // Whether to destroy the client before exiting, or to exit with it alive, as many programs do.
  bool destroy_client = true;
  int64_t first_device = 0;             // The one that cases take for the first, counting round.
  std::optional<std::string> topology;  // As in Settings.
};

struct OutputRequest {};

// A long case is still getting on.
struct Progress {
  double share = 0;
  suite::Findings so_far;
};

// What happened in a case. The supervisor turns it into a status.
struct CaseEnd {
  std::string failures;
  std::optional<std::string> skipped;
  suite::Findings findings;
  std::vector<Library> libraries;  // Those that the worker has not yet named.
};

// The case's result, if the worker does not live to give another.
struct Checkpoint {
  CaseEnd end;
  bool last = false;  // The case is stuck, and the worker must be killed.
};

// From a program server: a ProgramReply, which is answered with the next ProgramRequest.
struct Served {
  std::string bytes;
};

// The server keeps arrays on its device, by number. The bytes of the code, and then those of the
// arrays, are in the worker's Window, and so are those of the results. Each starts at a multiple of
// kArrayAlignment.
struct ProgramRequest {
  uint64_t code_bytes = 0;  // With none, it only drops and uploads.
  std::vector<uint64_t> dropped;
  std::vector<ArrayType> uploads;  // They take the next numbers, and then the results do.
  std::vector<uint64_t> inputs;
  uint64_t next_number = 0;
  bool recurs = false;  // Otherwise it keeps neither the executable, nor the inputs and results.
  // It is run as a SpreadProgram, on just the uploads, and the reply has each version of the
  // results.
  bool is_spread = false;
};
inline constexpr size_t kArrayAlignment = 64;
inline size_t RoomFor(size_t bytes) {
  return (bytes + kArrayAlignment - 1) / kArrayAlignment * kArrayAlignment;
}
struct ProgramReply {
  std::vector<ArrayType> results;
  std::string error;
  bool is_unsupported = false;
  bool is_compiled = false;
};

using WorkerMessage =
    std::variant<report::Startup, OutputRequest, Progress, Checkpoint, CaseEnd, Served>;

std::string Encode(const Job& job);
std::string Encode(const WorkerMessage& message);
std::string Encode(const ProgramRequest& request);
std::string Encode(const ProgramReply& reply);

Job DecodeJob(const std::string& bytes);
ProgramRequest DecodeRequest(const std::string& bytes);
ProgramReply DecodeReply(const std::string& bytes);
// Nothing if the bytes are no message, as when a plugin has written to the channel.
std::optional<WorkerMessage> DecodeWorkerMessage(const std::string& bytes);

}  // namespace assay::runner
