#include "assay/plugins/accelerator/compiler_log.h"

#include <algorithm>
#include <array>
#include <sstream>

#include "assay/core/base/text.h"

namespace assay::accelerator {
namespace {

// Lines that come with nearly every program, and say nothing about it.
constexpr std::array kHarmlessNotes = {
    // From NVIDIA's OpenCL compiler, though the source has no such attribute.
    "*warning: function * is a kernel, so overriding noinline attribute*",
    // From the last releases of NVRTC that compile for a device, which then has no other choice.
    "nvrtc: warning: architectures prior to * are deprecated*",
};

bool IsHarmlessNote(const std::string& line) {
  return std::ranges::any_of(kHarmlessNotes,
                             [&](const char* note) { return MatchesGlob(note, line); });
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
    if (IsHarmlessNote(lowercase)) continue;
    if (IsWarning(lowercase)) has_warning = true;
    kept += line + '\n';
  }
  return has_warning ? std::string(Trim(kept)) : "";
}

}  // namespace assay::accelerator
