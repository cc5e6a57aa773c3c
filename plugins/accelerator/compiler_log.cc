#include "assay/plugins/accelerator/compiler_log.h"

#include <sstream>

#include "assay/core/base/text.h"

namespace assay::accelerator {
namespace {

// NVIDIA's OpenCL compiler says this of nearly every kernel, though the source has no such
// attribute.
bool IsInliningNote(const std::string& line) {
  return MatchesGlob("*warning: function * is a kernel, so overriding noinline attribute*", line);
}

// Some compilers tell of every step that went well, so a log counts only for its warnings. Intel's
// also calls it one when a kernel runs out of registers, which no caller can act on.
bool IsWarning(const std::string& line) {
  return MatchesGlob("*warning*", line) && !MatchesGlob("*regs and spilled*", line) &&
         !MatchesGlob("*[retrymanager]*", line);
}

}  // namespace

std::string WarningIn(const std::string& log) {
  std::string kept;
  bool has_warning = false;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const std::string lowercase = Lowercase(line);
    if (IsInliningNote(lowercase)) continue;
    if (IsWarning(lowercase)) has_warning = true;
    kept += line + '\n';
  }
  return has_warning ? std::string(Trim(kept)) : "";
}

}  // namespace assay::accelerator
