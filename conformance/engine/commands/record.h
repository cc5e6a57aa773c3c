// `record`: saving the programs and inputs that a JAX command sends to a plugin.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "assay/conformance/engine/conclusion.h"
#include "assay/conformance/engine/foreground.h"
#include "assay/conformance/engine/target.h"
#include "assay/conformance/record/journal.h"
#include "assay/conformance/record/settings.h"
#include "assay/conformance/runner/supervisor.h"

namespace assay::engine {

struct RecordRequest {
  Words command;
  std::string out;
  SelectionFlags selection;
  record::Policy policy;
  runner::Settings settings;  // For the worker that first shows that the config starts.
};

struct Recorded {
  std::string config;  // Printable, and marked if it is emulated.
  CommandEnd end;
  std::vector<record::Entry> entries;
  std::string next_command;
};

struct RecordObserver {
  std::function<void(const std::string& warning)> warned;
  std::function<void(const Recorded&)> recorded;  // Once the command has ended.
};

// It changes this process's environment to the command's.
Conclusion Record(const RecordRequest& request, const RecordObserver& observer);

}  // namespace assay::engine
