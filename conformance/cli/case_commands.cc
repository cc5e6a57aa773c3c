// `check` and `certify`: the commands that choose among many cases.
#include <algorithm>
#include <filesystem>
#include <map>

#include "assay/conformance/cli/batch.h"
#include "assay/conformance/cli/commands.h"
#include "assay/conformance/cli/recipes.h"
#include "assay/conformance/cli/targets.h"
#include "assay/conformance/report/sha256.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::cli {

using suite::Case;
using suite::Cases;

namespace {

// Their ids do not depend on where the folder is, so waivers and shards hold on any machine.
Cases VendorCases(const std::vector<std::string>& paths, report::Facts& hashes) {
  Cases cases;
  for (const std::string& path : paths) {
    const std::filesystem::path whole =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    for (const check::FileTest& test : check::FindTests({path})) {
      if (test.error) Invalid("--cases: {}", test.error->what());
      const std::string inside = test.id.substr(path.size());
      Case& added = cases.emplace_back(CheckCase(test));
      added.id = "vendor/" + whole.filename().string() + (path.ends_with('/') ? "/" : "") + inside;
      if (!hashes.emplace(Printable(added.id), report::Sha256OfFile(test.path)).second)
        Invalid("--cases: two tests would both be {}", added.id);
    }
  }
  return cases;
}

}  // namespace

Exit Check(const CommandLine& line) {
  std::map<std::string, check::FileTest> tests;
  Cases cases;
  for (check::FileTest& test : check::FindTests(line.paths)) {
    cases.push_back(CheckCase(test));
    tests[Printable(test.id)] = std::move(test);
  }
  KeepMatching(cases, line.filters, "");
  Share share = KeepShard(cases, line.shard);
  if (line.list) return List(cases);

  Batch batch{.repeat =
                  [&](const std::string& id) {
                    const check::FileTest& test = tests.at(id);
                    std::vector<std::string> words = {"check", test.path};
                    if (test.id != test.path) words.insert(words.end(), {"--filter", test.id});
                    return words;
                  },
              .share = std::move(share),
              .reruns = true};
  std::vector<std::string> bad_files;
  for (Case& each : cases) {
    const std::optional<Error>& error = tests.at(Printable(each.id)).error;
    if (!error) {
      batch.cases.push_back(std::move(each));
      continue;
    }
    const bool unsupported = error->code() == ErrorCode::kUnimplemented;
    batch.settled.push_back(
        {.id = Printable(each.id),
         .status = unsupported ? report::Status::kUnsupported : report::Status::kFail,
         .message = Printable(error->what())});
    if (!unsupported) bad_files.emplace_back(error->what());
  }
  // A bad file is the user's to mend, whatever the backends made of the others.
  const bool all_bad = bad_files.size() == cases.size();
  const Exit status = all_bad && line.out.empty() ? Exit::kCouldNotRun : RunBatch(line, batch);
  std::ranges::for_each(bad_files, PrintError);
  return status;
}

Exit Certify(const CommandLine& line) {
  const std::vector<std::string> suites = SplitList(Join(line.suites, ","));
  if (suites.empty() && !line.suites.empty()) Invalid("--suite needs a name");
  for (const std::string& name : suites) {
    if (std::ranges::count(suite::SuiteNames(), name) == 0 &&
        (name != "vendor" || line.paths.empty()))
      Invalid("--suite: {}", UnknownName("suite", name, suite::SuiteNames()));
  }

  const auto repeat = [&](const std::string& id) {
    std::vector<std::string> words = {
        "certify",  "--level", line.level, "--seed", std::to_string(line.settings.seed),
        "--filter", id};
    for (const std::string& path : line.paths) {
      if (id.starts_with("vendor/")) words.insert(words.end(), {"--cases", path});
    }
    return words;
  };
  Batch batch{.cases = suite::ListCases(LevelOf(line)), .repeat = repeat, .reruns = true};
  // Before the performance cases, which come last.
  const Cases own = VendorCases(line.paths, batch.own_files);
  batch.cases.insert(
      std::ranges::find_if(batch.cases,
                           [](const Case& each) { return each.id.starts_with("performance/"); }),
      own.begin(), own.end());
  KeepMatching(batch.cases, suites, "");
  KeepMatching(batch.cases, line.filters, " at level " + line.level);
  batch.share = KeepShard(batch.cases, line.shard);
  return line.list ? List(batch.cases) : RunBatch(line, batch);
}

}  // namespace assay::cli
