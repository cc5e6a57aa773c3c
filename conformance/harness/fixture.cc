#include "assay/conformance/harness/fixture.h"

#include "assay/core/base/fail.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/printer.h"

namespace assay::test {

TestEnvironment& Environment() {
  // Never destroyed: if a plugin calls exit, its client must not be torn down from inside its own
  // call.
  static auto* const environment = new TestEnvironment;
  return *environment;
}

Executable DeviceTest::Compile(const ir::Module& module, const Device& target) {
  return target.Compile(Program(ir::Print(module)));
}

std::vector<HostArray> DeviceTest::Run(const ir::Module& module,
                                       const std::vector<HostArray>& arguments) {
  return Run(Compile(module), arguments);
}

std::vector<HostArray> DeviceTest::Run(const Executable& executable,
                                       const std::vector<HostArray>& arguments) {
  std::vector<Buffer> buffers;
  buffers.reserve(arguments.size());
  for (const HostArray& argument : arguments) buffers.push_back(Put(argument));
  std::vector<HostArray> results;
  for (const Buffer& output : executable(buffers)) results.push_back(output.ToHost());
  return results;
}

void Await(const Future& future) {
  if (!future.WaitFor(Environment().patience)) {
    Fail(ErrorCode::kDeadlineExceeded, "an event was still not ready after {} ms",
         Environment().patience.count());
  }
}

ir::Module AddOne(const ArrayType& type) {
  ir::Builder builder;
  const ir::Value x = builder.Parameter(type);
  return builder.Finish({x + Like(x, 1)});
}

}  // namespace assay::test
