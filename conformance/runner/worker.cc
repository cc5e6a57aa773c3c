#include "assay/conformance/runner/worker.h"

#include <gtest/gtest.h>

#include <cstdio>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "assay/conformance/report/pjrt_calls.h"
#include "assay/conformance/runner/backtrace.h"
#include "assay/conformance/runner/process.h"
#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/flags.h"
#include "assay/core/base/text.h"
#include "assay/core/base/warning.h"
#include "assay/core/loader/extensions.h"
#include "assay/core/runtime/program_format.h"
#include "assay/core/runtime/start.h"

namespace assay::runner {
namespace {

using report::Startup;

Startup Describe(const ConfigStatus& status) {
  if (status.state != ConfigStatus::State::kReady) {
    return {status.state == ConfigStatus::State::kAbsent ? Startup::State::kAbsent
                                                         : Startup::State::kBroken,
            Printable(status.cause)};
  }
  const internal::ClientHandle& client = *suite::Raw(status.devices[0]).client;
  const Api& api = client.plugin.api;
  Startup startup{.plugin = Printable(client.plugin.path),
                  .pjrt_version = fmt::format("{}.{}", api.table().pjrt_api_version.major_version,
                                              api.minor_version()),
                  .platform = client.platform,
                  .program_format = std::string(internal::ChosenFormat(status.devices[0]))};
  try {
    const auto text = [](const auto& out) {
      return out.platform_version == nullptr
                 ? ""
                 : Printable({out.platform_version, out.platform_version_size});
    };
    startup.platform_version =
        client.topology != nullptr
            ? text(api.Call(ASSAY_SLOT(PJRT_TopologyDescription_PlatformVersion),
                            {.topology = client.topology}))
            : text(api.Call(ASSAY_SLOT(PJRT_Client_PlatformVersion), {.client = client.client}));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the version is only for the report.
  }
  for (size_t place = 0; const std::optional<void*> slot = api.RawSlot(place); ++place) {
    if (*slot != nullptr) startup.calls.push_back(report::NameOfCall(place));
  }
  for (const void* const extension : ListExtensions(api)) {
    const std::string name = NameOfExtension(HeaderOf(extension).type);
    if (std::ranges::count(startup.extensions, name) == 0) startup.extensions.push_back(name);
  }
  for (const Device& device : status.devices) {
    const auto pci = device.attributes().find("pci_bus_id");
    const auto* const address =
        pci == device.attributes().end() ? nullptr : std::get_if<std::string>(&pci->second);
    startup.devices.push_back({Printable(device.name()), device.type(), device.kind(),
                               address == nullptr ? "" : Printable(*address)});
  }
  return startup;
}

// A vendor wants what went wrong, and not the expression that found it, unless there is nothing
// else.
std::string ForVendor(std::string_view message) {
  if (message.starts_with("Failed\n"))
    message.remove_prefix(7);  // FAIL() says nothing else for itself.
  constexpr std::string_view kActual = "\n  Actual: false";
  constexpr std::string_view kExpected = "\nExpected: true";
  const size_t actual = message.find(kActual);
  const size_t expected = message.find(kExpected, actual);
  if (message.starts_with("Value of: ") && expected != std::string_view::npos) {
    const std::string_view found =
        Trim(message.substr(0, expected).substr(actual + kActual.size()));
    std::vector<std::string> parts = {
        std::string(Trim(message.substr(expected + kExpected.size()))),
        std::string(found.size() > 2 ? found.substr(1, found.size() - 2) : "")};
    std::erase(parts, "");
    if (!parts.empty()) return Join(parts, ": ");
  }
  return std::string(Trim(message).empty() ? "failed" : Trim(message));
}

// A driver may load each kernel that it compiles too, but not by such a name or from there.
bool IsLasting(const std::string& library) {
  return std::filesystem::path(library).filename().string().starts_with("lib") ||
         library.starts_with("/usr/") || library.starts_with("/lib") ||
         library.starts_with("/opt/");
}

// Gives each case its context, and reports how it ended.
class Listener : public testing::EmptyTestEventListener {
 public:
  Listener(const Job& job, const Tell& tell, suite::CaseContext& context)
      : job_(job), tell_(tell), context_(context) {}

  bool is_leaving() const { return is_leaving_; }

 private:
  void OnTestStart(const testing::TestInfo& /*test*/) override {
    const Job::Entry& entry = job_.cases[next_++];
    context_.seed = suite::CaseSeed(job_.seed, entry.id);
    context_.part = entry.part;
    context_.shrink_time = std::chrono::duration<double>(entry.is_rerun ? 0 : job_.shrink_seconds);
    context_.findings = {};
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    constexpr size_t kMostFailures = 10;
    if (is_leaving_) return;
    CaseEnd end{.findings = context_.findings};
    std::vector<std::string> failures;
    for (int i = 0; i < test.result()->total_part_count(); ++i) {
      const testing::TestPartResult& part = test.result()->GetTestPartResult(i);
      if (part.skipped()) end.skipped = part.message();
      if (part.failed() && failures.size() < kMostFailures)
        failures.push_back(ForVendor(part.message()));
    }
    end.failures = Join(failures, "\n");
    if (!end.failures.empty() && job_.first_device != 0 && test::Environment().devices.size() > 1)
      end.failures += "\non " + test::Environment().devices[0].name();
    end.libraries = NewLibraries();
    is_leaving_ = tell_(end) == kLeave;
  }

  std::vector<Library> NewLibraries() {
    std::vector<Library> libraries;
    for (const std::string& path : LoadedLibraries()) {
      if (IsLasting(path) && libraries_.insert(path).second) libraries.push_back({path});
    }
    if (libraries.empty()) return libraries;
    const std::set<std::string> unlinked = UnlinkedMappings();
    for (Library& library : libraries) {
      std::error_code ignored;
      library.replaced =
          unlinked.contains(std::filesystem::canonical(context_.folder / library.path, ignored));
    }
    return libraries;
  }

  const Job& job_;
  const Tell& tell_;
  std::set<std::string> libraries_;
  suite::CaseContext& context_;
  size_t next_ = 0;
  bool is_leaving_ = false;
};

// GoogleTest has no way to end a run early.
void SkipThisTest() { GTEST_SKIP(); }

void RegisterCases(const Job& job, const RecipeMaker& make_from_recipe, const Listener& listener,
                   suite::CaseContext& context) {
  std::map<std::string, std::function<suite::CaseTest*()>> suite_cases;
  for (const Job::Entry& entry : job.cases) {
    if (entry.recipe.empty() && suite_cases.empty()) {
      for (suite::Case& each : suite::ListCases(suite::Level::kFull))
        suite_cases[each.id] = std::move(each.make);
    }
    std::function<suite::CaseTest*()> make = [&] { return make_from_recipe(entry.recipe); };
    if (entry.recipe.empty()) make = suite_cases.at(entry.id);
    // One test suite for all, so that GoogleTest keeps the job's order.
    testing::RegisterTest("assay", entry.id.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [make, &listener, &context]() -> suite::CaseTest* {
                            if (listener.is_leaving()) {
                              SkipThisTest();
                              return nullptr;
                            }
                            suite::CaseTest* const test = make();
                            test->set_context(context);
                            return test;
                          });
  }
}

void RunCases(const Job& job, const RecipeMaker& make_from_recipe, const Tell& tell,
              suite::CaseContext& context) {
  context.take_output = [&] { return tell(OutputRequest()); };
  context.progress = [&](double share) { tell(Progress{share, context.findings}); };
  context.checkpoint = [&] { tell(Checkpoint{{.findings = context.findings}}); };
  context.exchange = [&](std::string bytes) { return tell(Served{std::move(bytes)}); };
  context.abandon = [&](const std::string& why) {
    tell(Checkpoint{{.failures = why}, /*last=*/true});
    std::_Exit(1);
  };
  testing::InitGoogleTest();
  GTEST_FLAG_SET(also_run_disabled_tests, true);  // A user's file may have any name.
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());  // Stdout is the plugin's.
  auto* const listener = new Listener(job, tell, context);
  listeners.Append(listener);  // It takes ownership.
  RegisterCases(job, make_from_recipe, *listener, context);
  // An error from a Destroy call is the plugin's fault, not noise that it wrote.
  const WarningHandler before =
      SetWarningHandler([](const Warning& warning) { ADD_FAILURE() << warning.message; });
  std::ignore = RUN_ALL_TESTS();
  SetWarningHandler(before);
}

}  // namespace

int RunWorker(const RecipeMaker& make_from_recipe) {
  std::setvbuf(stdout, nullptr, _IONBF, 0);  // A crash must not lose the plugin's last words.
  ParentChannel parent;
  auto& record = *static_cast<CallRecord*>(SharedMemory::FromParent(sizeof(CallRecord)));
  RecordCalls(record);
  RecordBacktraces(record);
  std::mutex mutex;  // A watchdog may speak while the case does.
  return RunJob(DecodeJob(parent.Receive()), make_from_recipe, [&](const WorkerMessage& message) {
    const std::lock_guard lock(mutex);
    std::fflush(nullptr);
    parent.Send(Encode(message));
    return parent.Receive();
  });
}

int RunJob(const Job& job, const RecipeMaker& make_from_recipe, const Tell& tell) {
  SetFlag("cache_executables", false);  // Every case must reach the plugin's compiler.
  test::TestEnvironment& environment = test::Environment();
  environment.patience = job.Patience(environment.patience);
  // Both depend on the current folder, which the plugin may change from its first call on.
  suite::CaseContext context{.folder = std::filesystem::current_path()};
  if (!job.cases.empty())
    context.profiles = policy::Profile::Load(job.config.profile).WithShipped();
  Startup startup;
  {
    test::WarningLog log;
    const ConfigStatus status =
        job.topology ? StartTopology(job.config, *job.topology) : StartConfig(job.config);
    startup = Describe(status);
    environment.devices = status.devices;
    if (!status.devices.empty())
      std::ranges::rotate(environment.devices, environment.devices.begin() +
                                                   job.first_device % std::ssize(status.devices));
    context.warnings_at_start = log.Take();
  }
  for (const Warning& warning : context.warnings_at_start)
    startup.warnings.push_back(
        Printable(fmt::format("{} [{}]", warning.message, warning.category)));
  context.output_at_start = tell(startup);
  if (startup.state == Startup::State::kReady && !job.cases.empty())
    RunCases(job, make_from_recipe, tell, context);
  if (!job.destroy_client) return 0;
  int status = 0;
  const WarningHandler before = SetWarningHandler([&](const Warning& warning) {
    fmt::print(stderr, "{}\n", warning.message);
    status = 1;
  });
  environment.devices.clear();
  SetWarningHandler(before);
  return status;
}

}  // namespace assay::runner
