#pragma once

#include <functional>
#include <string>

namespace assay {

// Something that went wrong without stopping the caller, such as a broken plugin that was passed
// over.
struct Warning {
  std::string category;
  std::string message;
};

using WarningHandler = std::function<void(const Warning&)>;

// Sends later warnings to `handler`, which any thread may call, and returns the one it replaces.
// An empty handler, the default, prints them to stderr.
WarningHandler SetWarningHandler(WarningHandler handler);

void Warn(const Warning& warning);

}  // namespace assay
