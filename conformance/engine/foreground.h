// Running a user's command as a shell would. This is specific to Linux.
#pragma once

#include <string>

#include "assay/conformance/engine/shell.h"

namespace assay::engine {

struct CommandEnd {
  std::string text;  // "exited with status 3", or "was killed by SIGABRT (Aborted)".
  bool succeeded = false;
  bool interrupted = false;  // This process was asked to stop in the meantime.
};

// The command has this process's environment, descriptors and terminal, and gets the signals that
// would end this process. Throws if it cannot be started.
CommandEnd RunInForeground(Words command);

}  // namespace assay::engine
