#include "assay/conformance/engine/commands/certify.h"

#include <algorithm>
#include <filesystem>

#include "assay/conformance/engine/filter.h"
#include "assay/conformance/engine/recipes.h"
#include "assay/conformance/report/certificate.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

std::vector<std::string> SuitesOf(const CertifyRequest& request) {
  std::vector<std::string> suites = SplitList(Join(request.suites, ","));
  if (suites.empty() && !request.suites.empty()) Invalid("--suite needs a name");
  for (const std::string& name : suites) {
    const bool is_own = name == "vendor" && !request.own_cases.empty();
    if (!is_own && std::ranges::count(suite::SuiteNames(), name) == 0)
      Invalid("--suite: {}", UnknownName("suite", name, suite::SuiteNames()));
  }
  return suites;
}

// Their ids do not depend on where the folder is, so waivers and shards hold on any machine.
void AddOwnCases(const std::string& path, Batch& batch) {
  const std::string name =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path)).filename();
  const std::string prefix = "vendor/" + name + (path.ends_with('/') ? "/" : "");
  suite::Cases own;
  for (const check::FileTest& test : check::FindTests({path})) {
    if (test.error) Invalid("--cases: {}", test.error->what());
    suite::Case& added = own.emplace_back(CheckCase(test));
    added.id = prefix + test.id.substr(path.size());
    if (!batch.own_files.emplace(Printable(added.id), test.path).second)
      Invalid("--cases: two tests would both be {}", added.id);
  }
  // The performance cases come last.
  const auto is_timed = [](const suite::Case& each) { return each.id.starts_with("performance/"); };
  batch.cases.insert(std::ranges::find_if(batch.cases, is_timed), own.begin(), own.end());
}

Words WordsToCertify(const CertifyRequest& request, const std::vector<std::string>& ids) {
  Words words = {"certify", "--level", Name(request.level), "--seed", std::to_string(request.seed)};
  for (const std::string& id : ids) words.insert(words.end(), {"--filter", id});
  const auto is_own = [](const std::string& id) { return id.starts_with("vendor/"); };
  if (std::ranges::none_of(ids, is_own)) return words;
  for (const std::string& path : request.own_cases) words.insert(words.end(), {"--cases", path});
  return words;
}

}  // namespace

Batch PlanCertify(const CertifyRequest& request) {
  const std::vector<std::string> suites = SuitesOf(request);
  Batch batch{.plan = {.command = "certify",
                       .level = Name(request.level),
                       .profiles = policy::Profile::ShippedNames(),
                       .filtered = !request.choice.filters.empty() || !suites.empty(),
                       .suite_version = report::kSuiteVersion},
              .cases = suite::ListCases(request.level),
              .repeat = [request](const auto& ids) { return WordsToCertify(request, ids); },
              .reruns = true};
  if (request.compile_only)
    std::erase_if(batch.cases, [](const suite::Case& each) { return !each.is_of_programs; });
  for (const std::string& path : request.own_cases) AddOwnCases(path, batch);
  const std::string among = request.compile_only ? " with --compile-only" : "";
  KeepMatching(batch.cases, suites, among);
  KeepMatching(batch.cases, request.choice.filters, " at level " + Name(request.level) + among);
  batch.share = KeepShard(batch.cases, request.choice.shard);
  return batch;
}

}  // namespace assay::engine
