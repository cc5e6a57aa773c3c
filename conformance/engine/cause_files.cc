#include "assay/conformance/engine/cause_files.h"

#include <filesystem>
#include <fstream>

#include "assay/conformance/check/self_check.h"
#include "assay/conformance/engine/repro_file.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/npy.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"

namespace assay::engine {
namespace {

constexpr const char* kUpstream = "upstream";
constexpr const char* kIssueFile = "issue.md";
constexpr std::string_view kIssueHeading = "# A valid StableHLO program ";

std::string ArrayLines(std::string_view name, const std::vector<HostArray>& arrays) {
  constexpr int64_t kMostShown = 24;
  std::string text;
  for (size_t i = 0; i < arrays.size(); ++i) {
    std::vector<std::string> elements;
    for (int64_t at = 0; at < std::min(arrays[i].size(), kMostShown); ++at)
      elements.push_back(FormatElement(arrays[i], at));
    if (arrays[i].size() > kMostShown) elements.emplace_back("...");
    text += fmt::format("{}_{}.npy: {} = [{}]\n", name, i, arrays[i].type().ToString(),
                        Join(elements, ", "));
  }
  return text;
}

// Indented, so that nothing that a plugin has written is taken for markup.
std::string IssueText(const runner::Cause& cause, const report::ConfigReport& config) {
  const report::Startup startup = config.startup.value_or(report::Startup());
  const report::CaseResult& result = cause.result;
  std::string what = cause.actual.empty() ? "fails" : "gives a wrong result";
  if (result.status == report::Status::kCrash) what = "crashes the process";
  if (result.status == report::Status::kTimeout) what = "does not end";
  const auto block = [](const std::string& text) { return Indent(text, "    "); };
  const std::string subject =
      config.compiler_only
          ? "The compiler:\n\n" + block(startup.platform_version)
          : "The PJRT plugin:\n\n" +
                block(fmt::format(
                    "{}: {} {}, PJRT {}", std::filesystem::path(startup.plugin).filename().string(),
                    startup.platform, startup.platform_version, startup.pjrt_version));
  return fmt::format(
      "{}{}\n\n{}\nWhat happens:\n\n{}\nThe program, which is also in program.mlir:\n\n{}\n"
      "Its inputs, the results by the StableHLO specification, and any that it gave, in "
      "row-major order:\n\n{}",
      kIssueHeading, what, subject,
      block(result.message.empty() ? result.advisory : result.message), block(cause.program),
      block(ArrayLines("input", cause.inputs) + ArrayLines("expected", cause.expected) +
            ArrayLines("actual", cause.actual)));
}

}  // namespace

void WriteCauseFiles(const std::string& out, const report::Report& report,
                     const report::ConfigReport& config, const std::string& flags,
                     runner::Cause& cause) {
  namespace fs = std::filesystem;
  report::CaseResult& result = cause.result;
  AddRepro(out, report, config.name, flags, cause.repro, result);
  result.files = {result.repro};
  if (cause.program.empty()) return;
  const fs::path folder =
      kUpstream / fs::path(result.repro).lexically_relative("repro").replace_extension();
  MakeFolder(out / folder);
  const auto write = [&](const std::string& name, const std::string& contents) {
    WriteFile(out / folder / name, contents);
    result.files.push_back(folder / name);
  };
  write(kIssueFile, IssueText(cause, config));
  write("program.mlir", cause.program);
  for (const auto& [name, arrays] : {std::pair("input", &cause.inputs),
                                     {"expected", &cause.expected},
                                     {"actual", &cause.actual}}) {
    for (size_t i = 0; i < arrays->size(); ++i)
      write(fmt::format("{}_{}.npy", name, i), EncodeNpy((*arrays)[i]));
  }
}

runner::Cause CauseOfRepro(const report::CaseResult& result, const std::string& repro) try {
  check::SelfCheck test = check::Rewrite(ir::Read(repro), "main");
  std::vector<HostArray> expected(test.program.Entry().body.results.size());
  for (const check::Check& each : test.checks)
    expected.at(std::get<size_t>(each.actual)) = std::get<HostArray>(each.expected);
  return {result, repro, ir::Print(test.program), std::move(test.inputs), std::move(expected)};
} catch (const std::exception&) {
  return {result, repro};
}

void RemoveOldUpstreamFiles(const std::string& out) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  std::vector<fs::path> old;
  for (const auto& entry : fs::recursive_directory_iterator(fs::path(out) / kUpstream, ignored)) {
    std::string line;
    if (entry.path().filename() == kIssueFile && std::getline(std::ifstream(entry.path()), line) &&
        line.starts_with(kIssueHeading))
      old.push_back(entry.path().parent_path());
  }
  for (const fs::path& folder : old) {
    for (const auto& entry : std::vector(fs::directory_iterator(folder, ignored), {})) {
      const std::string name = entry.path().filename();
      const bool is_array = MatchesGlob("input_*.npy", name) ||
                            MatchesGlob("expected_*.npy", name) ||
                            MatchesGlob("actual_*.npy", name);
      if (is_array || name == kIssueFile || name == "program.mlir")
        fs::remove(entry.path(), ignored);
    }
    fs::remove(folder, ignored);
  }
}

}  // namespace assay::engine
