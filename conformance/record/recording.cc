#include "assay/conformance/record/recording.h"

#include <algorithm>
#include <filesystem>

#include "assay/conformance/record/folder.h"

namespace assay::record {

bool IsRecording(const std::string& folder) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(ManifestPath(folder), ignored);
}

std::vector<RecordedProgram> ReadRecording(const std::string& folder) {
  RecordingId(folder);  // It checks the format.
  const auto exists = [](const std::string& path) { return std::filesystem::exists(path); };
  std::vector<RecordedProgram> programs;
  for (const Entry& entry : ReadJournal(JournalPath(folder))) {
    if (entry.is_left_out() || !exists(ProgramPath(folder, entry))) continue;
    std::vector<std::string> inputs = InputPaths(folder, entry);
    if (!std::ranges::all_of(inputs, exists)) inputs.clear();
    programs.push_back({entry.name, ProgramPath(folder, entry), std::move(inputs)});
  }
  return programs;
}

}  // namespace assay::record
