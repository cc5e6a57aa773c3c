#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "assay/plugins/sdk/ordering/process.h"
#include "assay/plugins/sdk/ordering/stream.h"

namespace assay::sdk {

// One run of a program on one device.
struct Job {
  Job(std::shared_ptr<Stream> stream, std::shared_ptr<const Program> program,
      std::vector<ContentsPtr> arguments);

  // The events of the arguments that are not known to be there.
  std::vector<std::shared_ptr<Event>> PendingInputs() const;

  // Whoever calls it must be the one who feeds the device's queue.
  Outcome Run();
  void End(Outcome outcome) const;

  std::shared_ptr<Stream> stream;
  std::shared_ptr<const Program> program;
  std::vector<ContentsPtr> arguments;
  Stream::Execution execution;
  std::unique_ptr<Process> process;  // Only for a ProcessProgram that communicates.
  bool has_place = false;            // Among the computations that its stream allows in flight.
};

}  // namespace assay::sdk
