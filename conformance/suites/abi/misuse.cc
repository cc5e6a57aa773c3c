// Calls that cannot succeed. Each gets an error, and the client works afterwards.
#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/base/compile_options.h"
#include "assay/core/ir/bytecode/writer.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/runtime/program_format.h"

namespace assay::suite {
namespace {

using test::Ramp;

void ExpectRefused(const std::optional<Error>& error, const std::string& what) {
  if (!error) FAIL() << what << " reported success";
  EXPECT_STRNE(error->what(), "") << "the error for " << what << " has no message";
  const auto code = static_cast<int>(error->code());
  EXPECT_TRUE(code > PJRT_Error_Code_OK && code <= PJRT_Error_Code_UNAUTHENTICATED)
      << "the error for " << what << " has the code " << code;
}

void CheckProgramRefused(const Device& device, const std::string& text, const std::string& what) {
  ExpectRefused(ErrorFrom([&] { device.Compile(Program(text)); }), "compiling " + what);
  ExpectWorking(device, "after that");
}

ASSAY_CASE("abi/compile/not_a_program", "ABI-11") {
  CheckProgramRefused(device(), "this is not a program", "plain text");
}

ASSAY_CASE("abi/compile/ill_typed", "ABI-11") {
  CheckProgramRefused(device(),
                      R"(func.func @main(%a: tensor<2xf32>, %b: tensor<3xf32>) -> tensor<2xf32> {
    %0 = "stablehlo.add"(%a, %b) : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  })",
                      "a sum of two shapes");
  if (const auto version = internal::SharedBytecodeVersion(device())) {
    ir::Module sum = AddTwo(2);
    sum.functions[0].types[sum.functions[0].body.parameters[1]].array.dims = {3};
    CheckProgramRefused(device(), ir::WriteBytecode(sum, *version), "that in bytecode");
  }
}

ASSAY_CASE("abi/compile/cut_short", "ABI-11") {
  const std::string text = ir::Print(Spin(8));
  CheckProgramRefused(device(), text.substr(0, text.size() / 2), "half a program");
  CheckProgramRefused(device(), "ML\xefR\x0b", "the start of MLIR bytecode");
  const std::string bytecode = internal::InFormat(device(), Program(text), "bytecode").code;
  CheckProgramRefused(device(), bytecode.substr(0, bytecode.size() / 2), "half of some bytecode");
}

ASSAY_CASE("abi/compile/unknown_op", "ABI-11") {
  const Program program(R"(func.func @main(%a: tensor<2xf32>) -> tensor<2xf32> {
    %0 = "stablehlo.no_such_op"(%a) : (tensor<2xf32>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  })");
  const std::optional<Error> error = ErrorFrom([&] { device().Compile(program); });
  // Those are the bridge's words, when an adapter asks for bytecode.
  if (error && std::string_view(error->what()).starts_with("Assay cannot turn this program"))
    GTEST_SKIP() << "the compiler takes only bytecode, which cannot hold such an op";
  ExpectRefused(error, "compiling an op that does not exist");
  ExpectWorking(device(), "after that");
}

ASSAY_CASE("abi/execute/argument_count", "ABI-12") {
  const Buffer input = Put(Ramp<float>(4));
  const Executable add_one = Compile(AddOne(input.type()));
  ExpectRefused(ErrorOfRun(add_one, {}), "a run with too few arguments");
  ExpectRefused(ErrorOfRun(add_one, {input, input}), "a run with too many arguments");
  EXPECT_TRUE(test::BecomesEqualTo(add_one(input)[0], Ramp<float>(4, 1)));
}

// The executable takes six f32 as 2 x 3.
void CheckArgumentsRefused(const Device& device, const std::vector<Buffer>& wrong) {
  const Buffer right = device.Put(Array<float>::Zeros({2, 3}));
  const Executable add_one = device.Compile(Program(ir::Print(AddOne(right.type()))));
  test::Await(add_one(right)[0].Ready());
  for (const Buffer& argument : wrong) {
    ExpectRefused(ErrorFrom([&] { ExecuteUnchecked(add_one, argument).Ready().Wait(); }),
                  "a run for a tensor<2x3xf32> on " + device.name() + ", given a " +
                      argument.type().ToString() + " on " + argument.device().name() + ",");
  }
  ExpectWorking(device, "after that");
}

ASSAY_CASE("abi/execute/argument_size", "ABI-21") {
  CheckArgumentsRefused(device(),
                        {Put(Array<float>::Zeros({2, 2})), Put(Array<float>::Zeros({4, 3})),
                         Put(Array<uint8_t>::Zeros({2, 3}))});
}

ASSAY_CASE("abi/execute/argument_device", "ABI-21", .needs = {Feature::kSeveralDevices}) {
  RequireSeveral(devices());
  CheckArgumentsRefused(device(), {devices()[1].Put(Array<float>::Zeros({2, 3}))});
}

ASSAY_CASE("abi/execute/argument_type", "ABI-22") {
  CheckArgumentsRefused(device(),
                        {Put(Array<int32_t>::Zeros({2, 3})), Put(Array<float>::Zeros({3, 2}))});
}

ASSAY_CASE("abi/buffer/small_destination", "ABI-21") {
  const Buffer buffer = Put(Ramp<float>(64, 1));
  auto room = Array<float>::Zeros({64});
  const auto error = ErrorFrom([&] {
    const auto out =
        Raw(device()).api().Call(ASSAY_SLOT(PJRT_Buffer_ToHostBuffer),
                                 {.src = Raw(buffer), .dst = room.begin(), .dst_size = 32});
    internal::Adopt(internal::Access::Handle(device()), out.event).Wait();
  });
  ExpectRefused(error, "a copy of 256 bytes into 32");
  EXPECT_EQ(room[8], 0) << "the plugin wrote past the destination's size";
}

// Two errors are alive at once, and each keeps its own message and code.
ASSAY_CASE("abi/errors/ownership", "ABI-20") {
  const Api& api = Raw(device()).api();
  if (api.table().PJRT_Error_Message == nullptr)
    throw Error(ErrorCode::kUnimplemented, "the plugin has no PJRT_Error_Message");
  const auto provoke = [&](std::string code) {
    const Padded<PJRT_Program> program{{.struct_size = PJRT_Program_STRUCT_SIZE,
                                        .code = code.data(),
                                        .code_size = code.size(),
                                        .format = "mlir",
                                        .format_size = 4}};
    const std::string options = EncodeCompileOptions(std::nullopt, {});
    Padded<PJRT_Client_Compile_Args> args{{.struct_size = api.StructSize<PJRT_Client_Compile_Args>(
                                               PJRT_Client_Compile_Args_STRUCT_SIZE),
                                           .client = Raw(device()).client->client,
                                           .program = &program.value,
                                           .compile_options = options.data(),
                                           .compile_options_size = options.size()}};
    return api.table().PJRT_Client_Compile(&args.value);
  };
  const auto message_of = [&](const PJRT_Error* error) {
    Padded<PJRT_Error_Message_Args> args{
        {.struct_size = PJRT_Error_Message_Args_STRUCT_SIZE, .error = error}};
    api.table().PJRT_Error_Message(&args.value);
    return std::string_view(args.value.message, args.value.message_size);
  };
  PJRT_Error* const first = provoke("this is not a program");
  ASSERT_TRUE(first != nullptr) << "compiling plain text reported success";
  const std::string_view lent = message_of(first);
  const std::string copy(lent);
  PJRT_Error* const second = provoke("\n\n  func.func @main() { return %nothing : tensor<f32> }");
  ASSERT_TRUE(second != nullptr && second != first)
      << "a second failure did not give an error of its own";
  ExpectRefused(api.TakeError(second), "an undefined value");
  EXPECT_EQ(std::string(lent), copy) << "the first error's message changed while that error lived";
  const Error taken = api.TakeError(first);
  EXPECT_EQ(taken.what(), copy);
  ExpectRefused(taken, "plain text");
}

ASSAY_CASE("abi/errors/missing_device", "ABI-20") {
  const auto error = ErrorFrom([&] {
    Raw(device()).api().Call(ASSAY_SLOT(PJRT_Client_LookupDevice),
                             {.client = Raw(device()).client->client, .id = 123'456'789});
  });
  ExpectRefused(error, "looking up a device that does not exist");
}

std::optional<Error> ErrorOfHugeResult(const Device& device) {
  const Program huge(ir::Print(TooLarge(1024)));
  std::optional<Error> error;
  const auto refusal =
      ErrorFrom([&] { error = ErrorOfRun(device.Compile(huge), {device.Put(Ramp<float>(1024))}); });
  if (refusal && refusal->code() == ErrorCode::kDeadlineExceeded) throw Error(*refusal);
  return refusal ? refusal : error;
}

ASSAY_CASE("abi/memory/exhausted", "ABI-23", .isolation = Isolation::kFresh) {
  const Buffer kept = Put(Ramp<float>(100));
  for (int time = 0; time < 2; ++time) {
    ExpectRefused(ErrorOfHugeResult(device()), "making a result of 256 TiB");
    ExpectWorking(device(), "after memory ran out");
  }
  EXPECT_TRUE(test::BecomesEqualTo(kept, Ramp<float>(100)));
}

ASSAY_CASE("abi/memory/error_code", "ABI-28", .isolation = Isolation::kFresh) {
  const auto error = ErrorOfHugeResult(device());
  if (!error || error->code() != ErrorCode::kResourceExhausted)
    FAIL() << "making a result of 256 TiB gave " << (error ? error->ToString() : "no error");
}

}  // namespace
}  // namespace assay::suite
