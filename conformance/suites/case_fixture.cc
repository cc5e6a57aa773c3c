#include "assay/conformance/suites/case_fixture.h"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/spread_program.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {

void CaseContext::Miss(const std::string& requirement, const std::string& message) {
  for (size_t i = 0; i < profiles.size(); ++i)
    findings.shortfalls.push_back({i, requirement, message});
}

void CaseContext::Require(const std::string& requirement, const testing::AssertionResult& check) {
  if (!check) Miss(requirement, check.message());
}

void CaseContext::WithDeadline(const std::string& what, const std::function<void()>& work) const {
  const std::jthread watchdog([&](const std::stop_token& stop) {
    const std::chrono::milliseconds patience = test::Environment().patience;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    // What the wait returns is no guide: libstdc++ gives false for a stop that comes as it begins.
    std::condition_variable_any().wait_for(lock, stop, patience, [] { return false; });
    if (!stop.stop_requested())
      abandon(fmt::format("{} was still blocked after {} ms", what, patience.count()));
  });
  work();
}

std::optional<Executable> ModuleTest::CompileToRun(const Program& program) {
  if (Raw(device()).client->topology == nullptr) return device().Compile(program);
  internal::CompileAhead(device(), program);
  return std::nullopt;
}

ModuleTest::Runner ModuleTest::CompileForAll(const ir::Module& module) {
  if (Raw(device()).client->topology == nullptr && SpreadProgram::IsNeededFor(module)) {
    return [program = SpreadProgram(module, devices())](const std::vector<HostArray>& inputs) {
      return program.Run(inputs);
    };
  }
  if (ir::Grid::Of(module).size() > 1) Unimplemented("a topology is compiled for as one device");
  return CompileForOne(module);
}

ModuleTest::Runner ModuleTest::CompileForOne(const ir::Module& module) {
  const std::optional<Executable> executable = CompileToRun(Program(ir::Print(module)));
  if (!executable) return nullptr;
  return [executable](const std::vector<HostArray>& inputs) {
    return std::vector<Results>(1, Run(*executable, inputs));
  };
}

Executable ModuleTest::Compile(const ir::Module& module, const Device& target) {
  return target.Compile(Program(ir::Print(module)));
}

void CaseTest::TestBody() {
  try {
    Body();
  } catch (...) {
    const Error error = CurrentError();
    if (error.code() == ErrorCode::kUnimplemented) {
      findings().unsupported = error.what();
    } else {
      findings().met_error = true;
      ADD_FAILURE() << error.ToString();
    }
  }
}

}  // namespace assay::suite
