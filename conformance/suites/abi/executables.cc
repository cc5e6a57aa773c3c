#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {
namespace {

using test::Ramp;

ASSAY_CASE("abi/executable/outputs", "ABI-9") {
  ir::Builder builder;
  const ir::Value x = builder.Parameter(ArrayType{ElementType::kF32, {2, 3}});
  const Executable loaded =
      Compile(builder.Finish({x + x, Convert(Reshape(x, {6}), ElementType::kI32)}));

  const Api& api = Raw(device()).api();
  const internal::Owned<PJRT_Executable> executable(
      internal::Access::Handle(device()),
      api.Call(ASSAY_SLOT(PJRT_LoadedExecutable_GetExecutable), {.loaded_executable = Raw(loaded)})
          .executable);
  EXPECT_EQ(api.Call(ASSAY_SLOT(PJRT_Executable_NumOutputs), {.executable = executable.object})
                .num_outputs,
            2);

  const auto types =
      api.Call(ASSAY_SLOT(PJRT_Executable_OutputElementTypes), {.executable = executable.object});
  ASSERT_EQ(types.num_output_types, 2);
  EXPECT_EQ(types.output_types[0], PJRT_Buffer_Type_F32);
  EXPECT_EQ(types.output_types[1], PJRT_Buffer_Type_S32);

  const auto shapes = api.Call(ASSAY_SLOT(PJRT_Executable_OutputDimensions),
                               {.executable = executable.object, .num_outputs = 2});
  ASSERT_EQ(shapes.num_outputs, 2);
  ASSERT_EQ(ToString(Dims(shapes.dim_sizes, shapes.dim_sizes + 2)), "[2, 1]");
  EXPECT_EQ(ToString(Dims(shapes.dims, shapes.dims + 3)), "[2, 3, 6]");
}

void CheckRefused(const Device& device, const std::string& text) {
  try {
    device.Compile(Program(text));
    ADD_FAILURE() << "the plugin compiled: " << text;
  } catch (const Error& error) {
    EXPECT_STRNE(error.what(), "") << "the error has no message";
    EXPECT_NE(static_cast<int>(error.code()), PJRT_Error_Code_OK) << "the error's code is OK";
  }
}

ASSAY_CASE("abi/compile/not_a_program", "ABI-11") {
  CheckRefused(device(), "this is not a program");
  EXPECT_TRUE(test::IsEqualTo(Run(test::AddOne({ElementType::kF32, {4}}), {Ramp<float>(4)})[0],
                              Ramp<float>(4, 1)));
}

ASSAY_CASE("abi/compile/ill_typed", "ABI-11") {
  CheckRefused(device(), R"(func.func @main(%a: tensor<2xf32>, %b: tensor<3xf32>) -> tensor<2xf32> {
    %0 = "stablehlo.add"(%a, %b) : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  })");
  EXPECT_TRUE(test::IsEqualTo(Run(test::AddOne({ElementType::kF32, {4}}), {Ramp<float>(4)})[0],
                              Ramp<float>(4, 1)));
}

ASSAY_CASE("abi/execute/argument_count", "ABI-12") {
  const Buffer input = Put(Ramp<float>(4));
  const Executable add_one = Compile(test::AddOne(input.type()));
  // The error may come from the call, or later from its result.
  EXPECT_THROW(add_one()[0].ToHost(), Error) << "with too few arguments";
  EXPECT_THROW(add_one(input, input)[0].ToHost(), Error) << "with too many arguments";
  EXPECT_TRUE(test::BecomesEqualTo(add_one(input)[0], Ramp<float>(4, 1)));
}

}  // namespace
}  // namespace assay::suite
