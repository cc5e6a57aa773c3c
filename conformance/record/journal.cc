#include "assay/conformance/record/journal.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay::record {
namespace {

bool IsPlain(char c) {
  return IsDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

}  // namespace

std::string EncodeEntry(const Entry& entry) {
  nlohmann::json line = {{"key", entry.key},
                         {"name", entry.name},
                         {"bytecode", entry.is_bytecode},
                         {"bytes", entry.bytes},
                         {"note", Printable(entry.note)},
                         {"error", Printable(entry.error)},
                         {"stage", entry.stage}};
  if (entry.inputs) {
    nlohmann::json& inputs = line["inputs"] = nlohmann::json::array();
    for (const StoredArray& array : *entry.inputs)
      inputs.push_back(nlohmann::json::array({array.digest, array.bytes}));
  }
  return line.dump() + "\n";
}

std::optional<Entry> DecodeEntry(std::string_view line) {
  try {
    const nlohmann::json fields = nlohmann::json::parse(line);
    Entry entry{.key = fields.at("key"),
                .name = fields.at("name"),
                .is_bytecode = fields.at("bytecode"),
                .bytes = fields.at("bytes"),
                .note = fields.at("note"),
                .error = fields.at("error"),
                .stage = fields.at("stage")};
    if (fields.contains("inputs")) {
      std::vector<StoredArray>& inputs = entry.inputs.emplace();
      for (const nlohmann::json& array : fields.at("inputs"))
        inputs.push_back({array.at(0), array.at(1)});
    }
    if (!std::ranges::all_of(entry.name, IsPlain)) return std::nullopt;
    return entry;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

std::vector<Entry> ReadJournal(const std::string& path) {
  std::vector<Entry> entries;
  if (!std::filesystem::exists(path)) return entries;
  std::map<std::string, size_t> places;
  for (const std::string& line : Split(ReadFile(path), '\n')) {
    std::optional<Entry> entry = DecodeEntry(line);
    if (!entry) continue;
    const auto [place, is_new] = places.try_emplace(entry->key, entries.size());
    if (is_new) entries.emplace_back();
    entries[place->second] = std::move(*entry);
  }
  return entries;
}

std::string FolderName(int64_t number, std::string_view module_name) {
  constexpr size_t kLongest = 60;
  std::string name(module_name.empty() ? "program" : module_name.substr(0, kLongest));
  std::ranges::replace_if(name, [](char c) { return !IsPlain(c); }, '_');
  return fmt::format("{:03}_{}", number, name);
}

}  // namespace assay::record
