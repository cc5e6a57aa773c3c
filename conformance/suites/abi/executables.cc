#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {
namespace {

using internal::Serialize;
using test::Ramp;

ASSAY_CASE("abi/executable/outputs", "ABI-9") {
  ir::Builder builder;
  const ir::Value x = builder.Parameter(ArrayType{ElementType::kF32, {2, 3}});
  const Executable loaded =
      Compile(builder.Finish({x + x, Convert(Reshape(x, {6}), ElementType::kI32)}));

  const Api& api = Raw(device()).api();
  const auto executable = internal::Describe(*internal::Access::Handle(loaded));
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

ASSAY_CASE("abi/executable/name_and_grid", "ABI-43") {
  const Api& api = Raw(device()).api();
  const Executable loaded = Compile(AddOne({ElementType::kF32, {8}}));
  const auto described = internal::Describe(*internal::Access::Handle(loaded));
  PJRT_Executable* const executable = described.object;
  EXPECT_GT(
      api.Call(ASSAY_SLOT(PJRT_Executable_Name), {.executable = executable}).executable_name_size,
      0);
  EXPECT_EQ(
      api.Call(ASSAY_SLOT(PJRT_Executable_NumReplicas), {.executable = executable}).num_replicas,
      1);
  EXPECT_EQ(api.Call(ASSAY_SLOT(PJRT_Executable_NumPartitions), {.executable = executable})
                .num_partitions,
            1);
}

ASSAY_CASE("abi/executable/fingerprint", "ABI-43") {
  const auto fingerprint = [&](int64_t size) {
    const Executable loaded = Compile(AddOne({ElementType::kF32, {size}}));
    const auto described = internal::Describe(*internal::Access::Handle(loaded));
    const auto out = Raw(device()).api().Call(ASSAY_SLOT(PJRT_Executable_Fingerprint),
                                              {.executable = described.object});
    return std::string(out.executable_fingerprint, out.executable_fingerprint_size);
  };
  const std::string first = fingerprint(8);
  if (first.empty()) throw Error(ErrorCode::kUnimplemented, "the fingerprint is empty");
  EXPECT_EQ(fingerprint(8), first) << "for one program";
  EXPECT_NE(fingerprint(9), first) << "for different programs";
}

// A device may pad its arrays, so it may need more.
ASSAY_CASE("abi/executable/memory_statistics", "ABI-43") {
  constexpr int64_t kBytes = 4096;
  const Api& api = Raw(device()).api();
  const Executable loaded = Compile(AddTwo(kBytes / 4));
  const auto described = internal::Describe(*internal::Access::Handle(loaded));
  if (const auto code =
          api.CallIfImplemented(ASSAY_SLOT(PJRT_Executable_SizeOfGeneratedCodeInBytes),
                                {.executable = described.object})) {
    EXPECT_GE(code->size_in_bytes, -1);  // That means unknown.
  }
  const auto sizes = api.Call(ASSAY_SLOT(PJRT_Executable_GetCompiledMemoryStats),
                              {.executable = described.object});
  EXPECT_GE(sizes.argument_size_in_bytes + sizes.host_argument_size_in_bytes, 2 * kBytes);
  EXPECT_GE(sizes.output_size_in_bytes + sizes.host_output_size_in_bytes, kBytes);
  EXPECT_GE(sizes.temp_size_in_bytes, 0);
}

ASSAY_CASE("abi/executable/delete", "ABI-43") {
  const Api& api = Raw(device()).api();
  const Executable loaded = Compile(AddOne({ElementType::kF32, {8}}));
  const auto is_deleted = [&] {
    return api.Call(ASSAY_SLOT(PJRT_LoadedExecutable_IsDeleted), {.executable = Raw(loaded)})
        .is_deleted;
  };
  EXPECT_FALSE(is_deleted());
  const Buffer output = loaded(Put(test::Ramp<float>(8))).at(0);
  api.Call(ASSAY_SLOT(PJRT_LoadedExecutable_Delete), {.executable = Raw(loaded)});
  EXPECT_TRUE(is_deleted()) << "after PJRT_LoadedExecutable_Delete";
  EXPECT_TRUE(test::BecomesEqualTo(output, test::Ramp<float>(8, 1)));
}

ASSAY_CASE("abi/executable/unknown_option", "ABI-51") {
  const std::string options = EncodeCompileOptions(device().id(), {{"assay_no_such_option", true}});
  const Program program(ir::Print(AddOne({ElementType::kF32, {8}})));
  const bool is_refused =
      ErrorFrom([&] { internal::CompileFor(device(), program, options); }).has_value();
  EXPECT_TRUE(is_refused || !TakeWarnings().empty())
      << "a mistyped compile option was taken in silence";
}

ASSAY_CASE("abi/executable/cost", "ABI-27") {
  constexpr int64_t kSide = 100;
  ir::Builder builder;
  const ir::Value x = builder.Parameter(ArrayType{ElementType::kF32, {kSide, kSide}});
  const Options cost = internal::CostOf(Compile(builder.Finish({MatrixProduct(x, x)})));
  const auto found = cost.find("flops");
  if (found == cost.end()) throw Error(ErrorCode::kUnimplemented, "the cost analysis has no flops");
  const auto* const whole = std::get_if<int64_t>(&found->second);
  const auto* const real = std::get_if<double>(&found->second);
  const double flops = whole != nullptr ? static_cast<double>(*whole) : real != nullptr ? *real : 0;
  if (flops == -1)
    throw Error(ErrorCode::kUnimplemented, "the cost analysis does not know the flops");
  // A multiply-add may count as one or as two, and a tiled product may be padded.
  EXPECT_TRUE(flops >= kSide * kSide * kSide && flops <= 100 * kSide * kSide * kSide)
      << "a product of " << kSide * kSide * kSide << " multiply-adds has "
      << ToString(found->second) << " flops";
}

// The bytes are wiped once the call has returned.
Executable Load(const Device& device, std::string bytes) {
  Executable loaded = internal::Deserialize(device, bytes);
  bytes.assign(bytes.size(), '\xff');
  return loaded;
}

ASSAY_CASE("abi/serialization/round_trip", "ABI-24") {
  const auto constant = Ramp<float>(1000, 5);
  ir::Builder builder;
  const ir::Value x = builder.Parameter(constant.type());
  const std::string bytes =
      Serialize(Compile(builder.Finish({ir::Constant(builder, constant) - x, Reverse(x, {0})})));
  Compile(AddOne(constant.type()));  // So that loading cannot just give the latest executable.
  const std::vector<HostArray> results = Run(Load(device(), bytes), {Ramp<float>(1000)});
  ASSERT_EQ(results.size(), 2);
  auto fives = constant;
  std::ranges::fill(fives, 5);
  EXPECT_TRUE(test::IsEqualTo(results[0], fives));
}

ASSAY_CASE("abi/serialization/each_device", "ABI-24") {
  const auto input = Ramp<float>(33);
  for (const Device& each : devices()) {
    const Executable loaded = Load(each, Serialize(Compile(AddOne(input.type()), each)));
    EXPECT_TRUE(test::BecomesEqualTo(loaded(each.Put(input)).at(0), Ramp<float>(33, 1)))
        << "on " << each.name();
  }
}

ASSAY_CASE("abi/executable/bound_launch", "ABI-30") {
  BoundLaunch add = Compile(AddTwo(33)).Bind({Put(Ramp<float>(33)), Put(Ramp<float>(33))});
  std::vector<Buffer> sums;
  for (int run = 0; run < 8; ++run) {
    sums.push_back(add().at(0));
    if (run % 2 == 1) add.Set(0, sums.back());
  }
  for (int run = 0; run < 8; ++run) {
    auto expected = Ramp<float>(33);
    const int factor = 2 + run / 2;
    for (float& value : expected) value *= static_cast<float>(factor);
    EXPECT_TRUE(test::BecomesEqualTo(sums[run], expected)) << "in run " << run;
  }
}

ASSAY_CASE("abi/executable/unknown_custom_call", "ABI-31") {
  const auto input = Ramp<float>(4);
  ir::Builder builder;
  const ir::Module module = builder.Finish(builder.Emit(
      ir::OpKind::kCustomCall, {builder.Parameter(input.type())},
      {{"call_target_name", ir::Attribute::String("assay_no_such_kernel")}}, {input.type()}));
  EXPECT_THROW(Run(module, {input}), Error) << "a call to a kernel that nobody has gave a result";
  ExpectWorking(device(), "after that");
}

ASSAY_CASE("abi/serialization/damaged", "ABI-24") {
  const std::string bytes = Serialize(Compile(AddOne({ElementType::kF32, {8}})));
  for (const std::string& damaged :
       {bytes.substr(0, bytes.size() / 2), std::string("not an executable")})
    EXPECT_THROW(Load(device(), damaged), Error) << "for " << damaged.size() << " damaged bytes";
  ExpectWorking(device(), "after that");
}

}  // namespace
}  // namespace assay::suite
