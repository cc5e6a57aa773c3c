#include "assay/conformance/record/folder.h"

#include <filesystem>
#include <nlohmann/json.hpp>
#include <random>

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay::record {
namespace {

namespace fs = std::filesystem;

constexpr int kFormat = 1;

std::string ProgramFile(const Entry& entry) {
  return entry.is_bytecode ? "program.mlirbc" : "program.mlir";
}

void RemoveIfEmpty(const std::string& folder) {
  std::error_code not_empty;
  if (fs::is_directory(fs::symlink_status(folder))) fs::remove(folder, not_empty);
}

void RemoveRecording(const std::string& folder) {
  for (const Entry& entry : ReadJournal(JournalPath(folder))) {
    const std::string own = folder + "/" + entry.name;
    if (entry.is_left_out() || !fs::is_directory(fs::symlink_status(own))) continue;
    RemoveInputs(folder, entry);
    fs::remove_all(StagingFolder(folder, entry));
    fs::remove(ProgramPath(folder, entry));
    RemoveIfEmpty(own);
  }
  fs::remove(JournalPath(folder));
}

nlohmann::ordered_json NewManifest(const std::string& id) {
  return {{"format", kFormat}, {"recording", id}};
}

nlohmann::ordered_json Describe(const Entry& entry) {
  nlohmann::ordered_json program = {{"name", entry.name}, {"file", ProgramFile(entry)}};
  if (entry.inputs) {
    program["inputs"] = entry.inputs->size();
  } else {
    program["no_inputs"] = entry.note;
  }
  if (!entry.error.empty()) program["error"] = entry.error;
  if (!entry.stage.empty()) program["unfinished"] = entry.stage;
  return program;
}

}  // namespace

std::string ManifestPath(const std::string& folder) { return fs::path(folder) / "recording.json"; }
std::string JournalPath(const std::string& folder) { return fs::path(folder) / "recording.jsonl"; }

std::string ProgramPath(const std::string& folder, const Entry& entry) {
  return fs::path(folder) / entry.name / ProgramFile(entry);
}

std::string InputFolder(const std::string& folder, const Entry& entry) {
  return fs::path(folder) / entry.name / "inputs";
}

std::vector<std::string> InputPaths(const std::string& folder, const Entry& entry) {
  std::vector<std::string> paths(entry.inputs ? entry.inputs->size() : 0);
  for (size_t i = 0; i < paths.size(); ++i)
    paths[i] = fmt::format("{}/{}.npy", InputFolder(folder, entry), i);
  return paths;
}

std::string StagingFolder(const std::string& folder, const Entry& entry) {
  return InputFolder(folder, entry) + ".partial";
}

void RemoveInputs(const std::string& folder, const Entry& entry) {
  for (const std::string& path : InputPaths(folder, entry)) fs::remove(path);
  RemoveIfEmpty(InputFolder(folder, entry));
}

std::string RecordingId(const std::string& folder) {
  const std::string path = ManifestPath(folder);
  const nlohmann::json manifest =
      nlohmann::json::parse(ReadFile(path), nullptr, /*allow_exceptions=*/false);
  const bool has_format = manifest.contains("format") && manifest["format"].is_number_integer();
  if (has_format && manifest["format"] > kFormat) {
    Invalid("{} has format {}, and this Assay reads only up to {}", path, manifest["format"].dump(),
            kFormat);
  }
  if (!has_format || !manifest.contains("recording") || !manifest["recording"].is_string())
    Invalid("{} was not written by 'assay record'", path);
  return manifest["recording"];
}

std::string StartRecording(const std::string& folder) {
  MakeFolder(folder);
  if (fs::exists(ManifestPath(folder))) {
    RecordingId(folder);
    RemoveRecording(folder);
  } else if (fs::exists(JournalPath(folder))) {
    Invalid("{} is in the way, and belongs to no recording", JournalPath(folder));
  }
  std::random_device random;
  std::string id = fmt::format("{:08x}{:08x}", random(), random());
  WriteFile(ManifestPath(folder), NewManifest(id).dump(2), "\n");
  WriteFile(JournalPath(folder), "");
  return id;
}

std::vector<Entry> FinishRecording(const std::string& folder, const Ending& ending) {
  std::vector<Entry> entries = ReadJournal(JournalPath(folder));
  nlohmann::ordered_json manifest = NewManifest(RecordingId(folder));
  manifest["config"] = Printable(ending.config);
  manifest["command"] = Printable(ending.command);
  manifest["outcome"] = Printable(ending.outcome);
  manifest["programs"] = nlohmann::ordered_json::array();
  manifest["left_out"] = nlohmann::ordered_json::object();
  for (const Entry& entry : entries) {
    if (entry.is_left_out()) {
      manifest["left_out"][entry.note] = manifest["left_out"].value(entry.note, 0) + 1;
    } else {
      manifest["programs"].push_back(Describe(entry));
    }
  }
  WriteFile(ManifestPath(folder), manifest.dump(2), "\n");
  return entries;
}

}  // namespace assay::record
