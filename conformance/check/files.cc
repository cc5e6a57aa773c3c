#include "assay/conformance/check/files.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/bytecode/version.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/ir/unusable.h"

namespace assay::check {
namespace {

namespace fs = std::filesystem;

struct Section {
  std::string_view text;
  int first_line;
};

std::vector<Section> SplitSections(std::string_view text) {
  if (ir::IsBytecode(text)) return {{text, 1}};
  std::vector<Section> sections;
  size_t start = 0;
  int first_line = 1;
  int line = 1;
  for (size_t at = 0; at < text.size(); ++line) {
    const size_t next = std::min(text.find('\n', at), text.size() - 1) + 1;
    if (Trim(text.substr(at, next - at)) == "// -----") {
      sections.push_back({text.substr(start, at - start), std::exchange(first_line, line + 1)});
      start = next;
    }
    at = next;
  }
  sections.push_back({text.substr(start), first_line});
  return sections;
}

std::vector<std::string> ListFiles(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) Fail(ErrorCode::kNotFound, "cannot read {}: {}", path, error.message());
  if (!fs::is_directory(status)) return {path};
  std::vector<std::string> files;
  for (fs::recursive_directory_iterator
           entry(path, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    // Editors and file managers leave hidden copies, such as ._a.mlir and .#a.mlir.
    const bool hidden = entry->path().filename().string().starts_with('.');
    const std::string extension = Lowercase(entry->path().extension().string());
    if (std::error_code ignored; !hidden && (extension == ".mlir" || extension == ".mlirbc") &&
                                 !entry->is_directory(ignored)) {
      files.push_back(entry->path());
    }
  }
  if (error) Fail(ErrorCode::kFailedPrecondition, "cannot list {}: {}", path, error.message());
  if (files.empty()) Invalid("the folder {} has no .mlir file, and no .mlirbc", path);
  std::ranges::sort(files);
  return files;
}

std::vector<FileTest> TestsOfSection(const std::string& path, const Section& section,
                                     size_t index) {
  ir::RefuseUnusable(section.text, path, section.first_line);
  const ir::Module module = ir::Read(section.text, path, section.first_line);
  std::vector<FileTest> tests;
  for (const std::string& function : TestFunctions(module)) {
    FileTest& test =
        tests.emplace_back(FileTest{.path = path, .section = index, .function = function});
    try {
      Rewrite(module, function);
    } catch (const Error& error) {
      test.error = error;
    }
  }
  if (!tests.empty() || module.functions.empty()) return tests;
  const std::string place = module.Prefix(module.functions[0].location);
  if (section.text.find("// CHECK") != std::string_view::npos)
    Unimplemented("{}its results are stated for FileCheck, which is not supported", place);
  Invalid("{}nothing is checked: there is no check.expect_eq, expect_close or expect_almost_eq",
          place);
}

std::vector<FileTest> TestsOfFile(const std::string& path) {
  RequireRereadable(path);
  const std::string text = ReadTextFile(path);
  const std::vector<Section> sections = SplitSections(text);
  std::vector<FileTest> tests;
  for (size_t i = 0; i < sections.size(); ++i) {
    try {
      std::ranges::move(TestsOfSection(path, sections[i], i), std::back_inserter(tests));
    } catch (const Error& error) {
      tests.push_back({.path = path,
                       .function = fmt::format("line_{}", sections[i].first_line),
                       .error = error});
    }
  }
  if (tests.empty())
    tests.push_back({.path = path,
                     .error = Error(ErrorCode::kInvalidArgument,
                                    path + ": nothing is checked: the file has no function")});

  std::map<std::string, int> seen;
  for (FileTest& test : tests) {
    test.id = path;
    if (tests.size() > 1) test.id += "#" + test.function;
    if (const int count = ++seen[test.function]; count > 1) test.id += fmt::format("#{}", count);
  }
  return tests;
}

}  // namespace

std::vector<FileTest> FindTests(const std::vector<std::string>& paths) {
  std::vector<FileTest> tests;
  std::set<std::string> seen;
  for (const std::string& path : paths) {
    for (const std::string& file : ListFiles(path)) {
      if (seen.insert(file).second) std::ranges::move(TestsOfFile(file), std::back_inserter(tests));
    }
  }
  return tests;
}

SelfCheck LoadTest(const fs::path& folder, const std::string& path, size_t section,
                   const std::string& function) {
  const std::string text = ReadTextFile(folder / path);
  const std::vector<Section> sections = SplitSections(text);
  if (section >= sections.size()) Fail(ErrorCode::kAborted, "{} changed during the run", path);
  return Rewrite(ir::Read(sections[section].text, path, sections[section].first_line), function);
}

}  // namespace assay::check
