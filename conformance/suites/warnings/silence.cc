// Valid use writes nothing to the application's stdout or stderr.
//
// Each case has a process of its own, because much noise comes only the first time.
#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {
namespace {

using test::Ramp;

void ExpectSilence(const std::string& output) {
  if (!output.empty()) ADD_FAILURE() << "the plugin wrote:\n" << output;
}

ASSAY_CASE("warnings/silence/load", "WARN-1", .isolation = Isolation::kFresh) {
  ExpectSilence(context().output_at_start);
}

ASSAY_CASE("warnings/silence/compile", "WARN-2", .isolation = Isolation::kFresh) {
  Compile(test::AddOne({ElementType::kF32, {8}}));
  Compile(Spin(64));
  ir::Builder builder;
  const ir::Value x = builder.Parameter(ArrayType{ElementType::kF32, {32, 32}});
  Compile(builder.Finish({Sum(Apply(ir::OpKind::kTanh, MatrixProduct(x, x)), {1})}));
  ExpectSilence(context().take_output());
}

ASSAY_CASE("warnings/silence/run", "WARN-3", .isolation = Isolation::kFresh) {
  const Buffer input = Put(Ramp<float>(1024));
  const Executable add_one = Compile(test::AddOne(input.type()));
  test::Await(input.Ready());
  context().take_output();
  for (int i = 0; i < 100; ++i) add_one(input)[0].Ready().Wait();
  ExpectSilence(context().take_output());
}

ASSAY_CASE("warnings/silence/transfer", "WARN-4", .isolation = Isolation::kFresh) {
  for (const int64_t size : {1, 1000, 1 << 20}) {
    for (const Device& each : devices()) each.Put(Ramp<float>(size)).ToHost();
  }
  ExpectSilence(context().take_output());
}

// The supervisor judges what is written after this returns. The body gives the plugin something to
// tear down.
ASSAY_CASE("warnings/silence/exit", "WARN-5", .isolation = Isolation::kSilentExit) {
  EXPECT_TRUE(test::IsEqualTo(Run(test::AddOne({ElementType::kF32, {8}}), {Ramp<float>(8)})[0],
                              Ramp<float>(8, 1)));
}

}  // namespace
}  // namespace assay::suite
