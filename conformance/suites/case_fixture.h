// Writing a case:
//
//   ASSAY_CASE("async/dispatch/held_input", "ASYNC-1", .needs = {Feature::kHeldBuffers}) {
//     ...GoogleTest's assertions, and the members of CaseTest...
//   }
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "assay/conformance/harness/assertions.h"
#include "assay/conformance/harness/download.h"
#include "assay/conformance/harness/environment.h"
#include "assay/conformance/harness/fixture.h"
#include "assay/conformance/suites/case.h"
#include "assay/conformance/suites/findings.h"
#include "assay/conformance/suites/workloads.h"

namespace assay::suite {

// What a worker lends to the case that it is running, and what it learns back.
struct CaseContext {
  std::vector<Profile> profiles;  // As Profile::WithShipped gives them.
  uint64_t seed = 0;              // The case's own.
  Part part;
  // What a user's paths are relative to. The plugin may have changed the current folder.
  std::filesystem::path folder;
  // How long a failure may be shrunk for. Zero if nobody wants the result.
  std::chrono::duration<double> shrink_time{};
  std::string output_at_start;  // What the plugin wrote while it loaded.
  std::vector<Warning> warnings_at_start;
  std::function<std::string()> take_output;  // What it has written since the last call.
  // Each of these starts the case's time limit again. The first takes the share that is done, and
  // any accuracy in the findings is then kept if the run is interrupted. After the second, the
  // findings so far stand as the case's result even if the plugin crashes.
  std::function<void(double)> progress;
  std::function<void()> checkpoint;
  // Fails the case with this message, and ends the process. It is for another thread to call, when
  // the case's own is stuck in the plugin.
  std::function<void(const std::string&)> abandon;
  // Sends the supervisor some bytes, and gives its answer.
  std::function<std::string(std::string)> exchange;

  Findings findings;

  // Records a miss of a requirement other than the case's own.
  void Miss(const std::string& requirement, const std::string& message);
  // The same, if the check has failed. The case of a "should" checks its values so, since a wrong
  // one is no advisory.
  void Require(const std::string& requirement, const testing::AssertionResult& check);

  // Runs work that may block in the plugin, and abandons the case if that outlasts the
  // environment's patience. `what` completes "... was still blocked".
  void WithDeadline(const std::string& what, const std::function<void()>& work) const;
};

// The users' fixture, for programs that come from the builder.
class ModuleTest : public test::DeviceTest {
 protected:
  using DeviceTest::Compile;
  using DeviceTest::Run;

  // Gives nothing in a run that only compiles.
  static std::optional<Executable> CompileToRun(const Program& program);
  // The same for a module of any number of processes. What it gives takes whole inputs, and gives
  // each version of the results, as a SpreadProgram does.
  using Runner = std::function<std::vector<std::vector<HostArray>>(const std::vector<HostArray>&)>;
  static Runner CompileForAll(const ir::Module& module);
  static Runner CompileForOne(const ir::Module& module);  // Whatever the module says.
  static Executable Compile(const ir::Module& module, const Device& target = device());
  static std::vector<HostArray> Run(const ir::Module& module,
                                    const std::vector<HostArray>& arguments) {
    return Run(Compile(module), arguments);
  }
};

class CaseTest : public ModuleTest {
 public:
  void set_context(CaseContext& context) { context_ = &context; }

 protected:
  // An Error that leaves it ends the case as a failure or, if it is UNIMPLEMENTED, as unsupported.
  virtual void Body() = 0;

  CaseContext& context() const { return *context_; }
  Findings& findings() const { return context_->findings; }
  const Profile& profile() const { return context_->profiles[0]; }

 private:
  void TestBody() final;

  CaseContext* context_ = nullptr;
};

}  // namespace assay::suite

#define ASSAY_CASE(...) ASSAY_CASE_NUMBERED(__COUNTER__, __VA_ARGS__)
#define ASSAY_CASE_NUMBERED(number, ...) ASSAY_CASE_NAMED(number, __VA_ARGS__)
#define ASSAY_CASE_NAMED(number, case_id, requirement_id, ...)      \
  class Case##number final : public ::assay::suite::CaseTest {      \
    void Body() override;                                           \
  };                                                                \
  const ::assay::suite::Registration kRegistration##number(         \
      ::assay::suite::Case{.id = (case_id),                         \
                           .requirement = (requirement_id),         \
                           .make = [] { return new Case##number; }, \
                           __VA_ARGS__});                           \
  void Case##number::Body()
