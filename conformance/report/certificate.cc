#include "assay/conformance/report/certificate.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "assay/conformance/report/journal.h"
#include "assay/conformance/report/json.h"
#include "assay/conformance/report/sha256.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay::report {
namespace {

namespace fs = std::filesystem;

constexpr int kCertificateFormat = 1;
constexpr const char* kCertificate = "certificate.json";
constexpr const char* kSums = "SHA256SUMS";
constexpr std::array kReports = {"index.html", "journal.jsonl", "junit.xml", "report.json",
                                 "summary.md"};

// For each version of the suite, the digests of `standard` and `full`, and then of the part of each
// that tests a compiler. A released row never changes.
constexpr std::array<std::array<std::string_view, 4>, kSuiteVersion> kDigests = {{
    {"0547aff22a162258128379b838649fa5087a77e8fb7f1f7c151926724a447332",
     "6a01bddcffb7a1eb9727abbdcaba9a0d1b1254b1fcdcf51794d7c7b32bfa1909"},
    {"b0620bc283c1f0728a30c63a3e042c9671d15233b8b433c522ecfa2b7e66306b",
     "0f390537d34198f28b63416bb71267693395be92631eeca3cd5f88edbef50c57",
     "f7889ed3f40101bdb60b39e0b88821d8e5037a653e812be1493ba1fc01d3ca4e",
     "f27f31ec44758efc8c40847653151cdc3b381cbb8b3ffd58a703e35bb77915be"},
}};

std::vector<std::string> IdsOf(const ConfigReport& config) {
  std::vector<std::string> ids;
  std::ranges::transform(config.cases, std::back_inserter(ids), &CaseResult::id);
  return ids;
}

int64_t CountOf(const ConfigReport& config, Status status) {
  return std::ranges::count(config.cases, status, &CaseResult::status);
}

std::string Headline(const Report& report, const ConfigReport& config) {
  std::string text = fmt::format("{} passes Assay's suite {} at level {}, under ", config.name,
                                 report.suite_version, report.level);
  text += config.loosened.empty()
              ? "the profile " + config.profile
              : fmt::format("the LOOSENED profile {} ({} from standard)", config.profile,
                            Count(std::ssize(config.loosened), "departure"));
  if (const int64_t waived = CountOf(config, Status::kWaived); waived > 0)
    text += ", with " + Count(waived, "WAIVED case");
  if (const int64_t skipped = CountOf(config, Status::kSkipped); skipped > 0)
    text += ", with " + Count(skipped, "skipped case");
  if (config.compiler_only) text += ". This covers a COMPILER, not a runtime";
  return text;
}

Json CertificateOf(const Report& report, const ConfigReport& config) {
  const Startup startup = config.startup.value_or(Startup());
  const auto plugin = config.libraries.find(startup.plugin);
  Json json = {{"headline", Headline(report, config)},
               {"config", config.name},
               {"plugin_sha256", plugin == config.libraries.end() ? "" : plugin->second},
               {"started", Encode(startup)},
               {"libraries", config.libraries},
               {"setup", config.setup},
               {"profile", config.profile},
               {"loosened", config.loosened},
               {"waived", Json::object()},
               {"cases", Json::object()}};
  if (config.compiler_only) json["compiler_only"] = true;
  // Sorted, as the same bundle must always give the same text.
  std::map<std::string, std::string_view> statuses;
  for (const CaseResult& result : config.cases) {
    statuses[result.id] = Name(result.status);
    if (result.status == Status::kWaived) json["waived"][result.id] = result.waiver;
  }
  json["cases"] = statuses;
  return json;
}

std::vector<std::string> NotTestedBy(int64_t suite_version) {
  if (suite_version == 1) return {"collectives", "quantized types", "8-bit and 4-bit types"};
  return {"several hosts"};
}

// Null if no config has earned one.
Json CertificatesOf(const Report& report) {
  Json certified = Json::array();
  for (const ConfigReport& config : report.configs) {
    if (WhyNoCertificate(report, config).empty())
      certified.push_back(CertificateOf(report, config));
  }
  if (certified.empty()) return nullptr;
  return {{"format", kCertificateFormat},
          {"assay_version", report.version},
          {"suite_version", report.suite_version},
          {"level", report.level},
          {"seed", report.seed},
          {"date", report.date},
          {"topology", report.topology},
          {"not_tested", NotTestedBy(report.suite_version)},
          {"certified", std::move(certified)}};
}

bool IsInside(const fs::path& name) {
  return name.is_relative() && !name.empty() && *name.lexically_normal().begin() != "..";
}

// Gives the files that the list names.
std::set<std::string> CheckSums(const std::string& folder, std::vector<std::string>& problems) {
  constexpr size_t kDigits = 64;
  std::set<std::string> listed;
  for (const std::string& line : Split(ReadTextFile(fs::path(folder) / kSums), '\n')) {
    if (line.empty()) continue;
    const std::string name = line.substr(std::min(line.size(), kDigits + 2));
    if (!IsInside(name)) {
      problems.push_back(fmt::format("{} has a damaged line: {}", kSums, line));
    } else if (!is_regular_file(fs::path(folder) / name)) {
      problems.push_back(name + " is missing");
    } else if (!line.starts_with(Sha256OfFile(fs::path(folder) / name))) {
      problems.push_back(name + " has been changed: its SHA-256 is not the one listed");
    }
    listed.insert(name);
  }
  return listed;
}

// A signature has to be added after the sums, and is named after them.
std::vector<std::string> UnlistedFiles(const std::string& folder,
                                       const std::set<std::string>& listed) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().lexically_relative(folder);
    std::error_code ignored;
    if (!fs::is_directory(entry->symlink_status(ignored)) && !listed.contains(name) &&
        name != kSums && name != fmt::format("{}.sig", kSums))
      names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::set<std::string> FilesOf(const Report& report) {
  std::set<std::string> files(kReports.begin(), kReports.end());
  for (const ConfigReport& config : report.configs) {
    for (const CaseResult& result : config.cases) {
      if (!result.repro.empty()) files.insert(result.repro);
      files.insert(result.files.begin(), result.files.end());
    }
  }
  return files;
}

// The results by id, with all that a report says of each.
Json ResultsOf(Report report) {
  for (ConfigReport& config : report.configs) std::ranges::sort(config.cases, {}, &CaseResult::id);
  return Encode(report);
}

void CheckContents(const std::string& folder, const std::set<std::string>& listed,
                   Verification& found) {
  const Report report = ReadReport(folder + "/report.json");
  if (report.suite_version > kSuiteVersion)
    Unimplemented("{} is of suite {}, which needs a newer Assay; this one has {}", folder,
                  report.suite_version, kSuiteVersion);
  const Json expected = CertificatesOf(report);
  std::set<std::string> files = FilesOf(report);
  const bool has_certificate = exists(fs::path(folder) / kCertificate);
  if (has_certificate || !expected.is_null()) files.insert(kCertificate);
  for (const std::string& name : files) {
    if (!listed.contains(name))
      found.problems.push_back(fmt::format("{} is not listed in {}", name, kSums));
  }
  if (ResultsOf(report) != ResultsOf(Journal::Replay(folder)))
    found.problems.emplace_back("report.json and journal.jsonl do not agree");
  const Json stated = Json::parse(ReadTextFile(folder + "/report.json"));
  for (size_t i = 0; i < report.configs.size(); ++i) {
    const ConfigReport& config = report.configs[i];
    if (stated.at("configs")[i].at("verdict") != Name(report.VerdictOf(config)))
      found.problems.push_back(
          fmt::format("the cases of {} give the verdict {}, and not the stated one", config.name,
                      Name(report.VerdictOf(config))));
    for (const CaseResult& result : config.cases) {
      if ((result.status == Status::kPass && !result.message.empty()) ||
          (result.status == Status::kWaived && result.waiver.empty()))
        found.problems.push_back(fmt::format("{} on {} is said to be '{}', but has failed",
                                             result.id, config.name, Name(result.status)));
    }
    const std::string why = WhyNoCertificate(report, config);
    if (why.empty()) {
      found.headlines.push_back(Headline(report, config));
    } else {
      found.refusals.push_back(config.name + " has no certificate: " + why);
    }
  }
  if (has_certificate && nlohmann::json::parse(ReadTextFile(fs::path(folder) / kCertificate)) !=
                             nlohmann::json(expected))
    found.problems.push_back(fmt::format("{} is not what the report's cases give", kCertificate));
}

}  // namespace

std::string DigestOfSuite(std::vector<std::string> ids) {
  std::erase_if(
      ids, [](const std::string& id) { return id.starts_with("vendor/") || IsOutsideAnyCase(id); });
  std::ranges::sort(ids);
  return Sha256(Join(ids, "\n"));
}

std::string_view KnownDigest(int suite_version, std::string_view level, bool compiler_only) {
  if (suite_version < 1 || suite_version > kSuiteVersion ||
      (level != "standard" && level != "full"))
    return "";
  return kDigests[suite_version - 1][(level == "full" ? 1 : 0) + (compiler_only ? 2 : 0)];
}

std::string WhyNoCertificate(const Report& report, const ConfigReport& config) {
  if (!report.IsOfTheSuite()) return "only certify gives one";
  if (report.compile_only) return "its programs were only compiled";
  if (report.level != "standard" && report.level != "full")
    return "that needs the level standard or full";
  if (report.filtered) return "the run was filtered";
  if (report.shard.count > 1) return "this is one shard; merge them all";
  if (config.IsEmulated()) return "its driver is emulated";
  if (const Verdict verdict = report.VerdictOf(config); verdict != Verdict::kPass)
    return fmt::format("its verdict is {}", Name(verdict));
  const std::vector<std::string> ids = IdsOf(config);
  if (DigestOfSuite(ids) != KnownDigest(report.suite_version, report.level, config.compiler_only) ||
      std::ssize(ids) - std::ranges::count_if(ids, IsOutsideAnyCase) != report.PlannedFor(config))
    return "its cases are not those of the whole level";
  return "";
}

std::string CertificateLine(const Report& report, const ConfigReport& config) {
  if (!report.IsOfTheSuite()) return "";
  const std::string why = WhyNoCertificate(report, config);
  return why.empty() ? "Certified: " + Headline(report, config) : "No certificate: " + why;
}

void Seal(const Report& report, const std::string& folder) {
  if (folder.empty() || !report.IsOfTheSuite() || !report.IsFinished()) return;
  std::set<std::string> files = FilesOf(report);
  if (const Json certificates = CertificatesOf(report); !certificates.is_null()) {
    WriteFile(fs::path(folder) / kCertificate, Dump(certificates, 1));
    files.insert(kCertificate);
  }
  std::string sums;
  for (const std::string& name : files)
    sums += fmt::format("{}  {}\n", Sha256OfFile(fs::path(folder) / name), name);
  WriteFile(fs::path(folder) / kSums, sums);
}

void Unseal(const std::string& folder) {
  std::error_code error;
  // A list of sums with no journal beside it is someone else's.
  const uintmax_t journal_bytes = fs::file_size(fs::path(folder) / "journal.jsonl", error);
  if (error || journal_bytes == 0) return;
  for (const char* const name : {kCertificate, kSums}) fs::remove(fs::path(folder) / name, error);
}

Verification Verify(const std::string& folder) {
  Verification found;
  try {
    const std::set<std::string> listed = CheckSums(folder, found.problems);
    CheckContents(folder, listed, found);
    found.unlisted = UnlistedFiles(folder, listed);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kUnimplemented) throw;
    found.problems.emplace_back(error.what());
  } catch (const Json::exception& error) {
    found.problems.push_back(fmt::format("{} is damaged: {}", kCertificate, error.what()));
  }
  return found;
}

}  // namespace assay::report
