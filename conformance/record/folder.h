// The layout of a recording's folder, and its start and end. docs/commands.md describes the files.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/record/journal.h"

namespace assay::record {

std::string ManifestPath(const std::string& folder);
std::string JournalPath(const std::string& folder);
std::string ProgramPath(const std::string& folder, const Entry& entry);
std::string InputFolder(const std::string& folder, const Entry& entry);
std::vector<std::string> InputPaths(const std::string& folder, const Entry& entry);
// Where inputs are written, before they all become the program's at once.
std::string StagingFolder(const std::string& folder, const Entry& entry);

// Removes the files that the entry names, and their folder if it then has no others.
void RemoveInputs(const std::string& folder, const Entry& entry);

// Tells this recording from an earlier one in the folder. Throws if there is none, or if its format
// is newer.
std::string RecordingId(const std::string& folder);

// Makes the folder, or removes the recording that is in it, and gives the new one's id. Throws if
// that would take a file that no recording wrote.
std::string StartRecording(const std::string& folder);

struct Ending {
  std::string config;
  std::string command;
  std::string outcome;  // "exited with status 0"
};

// Lists the programs in the manifest, and gives the journal's entries.
std::vector<Entry> FinishRecording(const std::string& folder, const Ending& ending);

}  // namespace assay::record
