// Our CPU plugin against the reference, through PJRT, beyond the suite's cases: generated
// programs one to a module, very large ones, and every setting of a solve.
#include "assay/conformance/programs/generate/generate.h"
#include "assay/conformance/suites/numerics/cases/table.h"
#include "assay/conformance/suites/numerics/terms.h"
#include "assay/core/assay.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/precision_attributes.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/testing/support.h"

namespace assay::suite {
namespace {

using enum ElementType;
using ir::Attribute;
using ir::OpKind;
using ir::Value;
using ir::Values;

Arrays RunOnCpu(const ir::Module& module, const Arrays& inputs) {
  static const Device kDevice = Runtime::Load().FindDevice("cpu");
  std::vector<Buffer> buffers;
  for (const HostArray& input : inputs) buffers.push_back(kDevice.Put(input));
  Arrays results;
  for (const Buffer& output : kDevice.Compile(Program(ir::Print(module)))(buffers))
    results.push_back(output.ToHost());
  for (size_t i = 0; i < inputs.size(); ++i)
    EXPECT_TRUE(buffers[i].ToHost() == inputs[i]) << "argument " << i << " was changed";
  return results;
}

void Check(const Problem& problem) {
  static const Profile kStrict = Profile::Load("strict");
  const Arrays results = RunOnCpu(problem.module, problem.inputs);
  if (const auto miss = problem.Assess(results)->MissUnder(kStrict))
    ADD_FAILURE() << miss->Text() << "\n" << ir::Print(problem.module);
}

TEST(CpuPlugin, GeneratedProgramsMatchTheReferenceAndLeaveTheirArguments) {
  for (int seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    Inputs random(seed);
    Check(programs::Generate(random, {.may_be_huge = false}).problem);
  }
}

TEST(CpuPlugin, LargeKernelsAreSharedOutWithoutLosingWork) {
  Inputs random(1);
  Check(ExactProblem(
      {random.Integers({kF32, {301, 403}}, 1, 9), random.Integers({kI32, {301, 403}}, -1, 7)},
      [](const Values& x) {
        const ir::IndexingAxes axes{.collapsed = {0}, .index_map = {0}, .index_vector = 2};
        return Values{Transpose(x[0] * x[0], {1, 0}), Sum(x[0], {0, 1}),
                      Scatter(ir::Splat(*x[0].builder, {kF32, {7}}, 0), x[1], x[0], axes,
                              Combiner(OpKind::kAdd))};
      }));
}

TEST(CpuPlugin, OneElementCanComeFromAReshapedPad) {
  Check(ExactProblem({Array<int32_t>({2, 2}, {1, 2, 3, 4})}, [](const Values& x) {
    const Value padded = Pad(x[0], ir::Splat(*x[0].builder, {kI32, {}}, 9), {0, 0}, {0, 1}, {0, 0});
    return Values{SliceAxis(Reshape(padded, {6}), 0, 0, 1)};
  }));
}

TEST(CpuPlugin, ALongChainDoesNotOverflowTheStack) {
  Check(ExactProblem({Array<int32_t>({2}, {1, 2})}, [](const Values& x) {
    Value y = x[0];
    for (int i = 0; i < 5000; ++i) y = Reverse(y + x[0], {0});
    return Values{y};
  }));
}

TEST(CpuPlugin, ScalarRegionsMayHoldLoopsBranchesAndReductions) {
  Inputs random(2);
  Check(ExactProblem({random.Integers({kI32, {37}}, 0, 6)}, [](const Values& x) {
    ir::Builder& builder = *x[0].builder;
    const ir::Region each = builder.MakeRegion({ArrayType{kI32, {}}}, [&](const Values& n) {
      const Value looped = Repeat(n[0], n, [&](Value i, const Values& state) {
        const Value table = ir::Iota(builder, {kI32, {4}}, 0);
        return Values{Sum(DynamicUpdateSlice(table, Reshape(state[0], {1}), {i}), {0})};
      })[0];
      const auto branch = [&](Value value) {
        return builder.MakeRegion({}, [&](const Values&) { return Values{value + n[0]}; });
      };
      const Value picked =
          builder.Emit(OpKind::kCase, n, {}, {}, {branch(n[0]), branch(-n[0]), branch(looped)})[0];
      return builder.Emit(OpKind::kIf, {Compare(n[0], "NE", Like(n[0], 4))}, {}, {},
                          {branch(picked), branch(-picked)});
    });
    return builder.Emit(OpKind::kMap, x, {{"dimensions", Attribute::Integers({0})}}, {}, {each});
  }));
}

TEST(CpuPlugin, SolvesWithEverySetting) {
  Inputs random(3);
  Array<std::complex<double>> matrix(random.Uniform({kC128, {2, 4, 4}}, -1, 1));
  for (const int64_t diagonal : {0, 5, 10, 15, 16, 21, 26, 31}) matrix[diagonal] = 6;
  for (int flags = 0; flags < 24; ++flags) {
    Check(NormwiseProblem(
        {matrix, random.Uniform({kC128, flags % 2 == 1 ? Dims{2, 4, 3} : Dims{2, 3, 4}}, -1, 1)},
        [&](const Values& x) {
          return x[0].builder->Emit(
              OpKind::kTriangularSolve, x,
              {{"left_side", Attribute::Bool(flags % 2 == 1)},
               {"lower", Attribute::Bool((flags & 2) != 0)},
               {"unit_diagonal", Attribute::Bool((flags & 4) != 0)},
               {"transpose_a", Attribute::Enum("transpose", std::array{"NO_TRANSPOSE", "TRANSPOSE",
                                                                       "ADJOINT"}[flags / 8])}});
        }));
  }
}

TEST(CpuPlugin, AnAlgorithmRoundsTheFactorsBeforeTheirScalesAreApplied) {
  const ir::Precision f8 = ir::Precision::Of(kF8E4M3FN);
  const ir::Attributes attributes = {
      {"dot_dimension_numbers", ir::DotAxes{{}, {}, {1}, {1}}.ToAttribute()},
      {"block_scaling_config", ir::BlockScaling::ToAttribute({{2}}, {{2}})},
      {"algorithm", ir::DotAlgorithm{f8, f8, ir::Precision::Of(kF32)}.ToAttribute()}};
  Check(ExactProblem(
      {Array<float>({1, 2}, {2, 3}), Array<float>({1, 1}, {1024})}, [&](const Values& x) {
        const Value factor = Convert(x[0], kF8E4M3FN);
        return x[0].builder->Emit(OpKind::kDotGeneral, {factor, factor, Convert(x[1], kF8E8M0FNU)},
                                  attributes, {ArrayType{kF32, {}}});
      }));
}

TEST(CpuPlugin, PadsAConvolutionOfATypeWithNoZero) {
  const ir::ConvolutionLayout layout = {{0, 1, {2}}, {0, 1, {2}}, {0, 1, {2}}};
  const ir::Attributes attributes = {{"dimension_numbers", layout.ToAttribute()},
                                     {"feature_group_count", ir::Attribute::Integer(1)},
                                     {"batch_group_count", ir::Attribute::Integer(1)},
                                     {"padding", ir::PaddingAttribute({1, 1})}};
  Check(ExactProblem({Array<float>({1, 1, 2}, {2, 4})}, [&](const Values& x) {
    const Value powers = Convert(x[0], kF8E8M0FNU);
    return x[0].builder->Emit(OpKind::kConvolution, {powers, powers}, attributes,
                              {ArrayType{kF32, {}}});
  }));
}

TEST(CpuPlugin, NamesWhatItLacks) {
  const Device device = Runtime::Load().FindDevice("cpu");
  const auto refusal = [&](const std::string& op) {
    return testing_support::ErrorOf(
        [&] { device.Compile(Program("func.func @main() {\n" + op + " : () -> ()\nreturn }")); });
  };
  EXPECT_TRUE(
      testing_support::Says(refusal("\"acme.magic\"()"), {"UNIMPLEMENTED", "2:1", "acme.magic"}));
  EXPECT_TRUE(testing_support::Says(refusal("stablehlo.custom_call @cu_thing()"),
                                    {"UNIMPLEMENTED", "2:1", "@cu_thing"}));
}

}  // namespace
}  // namespace assay::suite
