// Our CPU plugin against the reference, through PJRT, beyond the suite's cases: many more random
// programs, very large ones, and the ops that have no case.
#include <cmath>

#include "assay/conformance/reference/interpreter.h"
#include "assay/conformance/suites/numerics/elementwise_judge.h"
#include "assay/conformance/suites/numerics/random_programs.h"
#include "assay/core/assay.h"
#include "assay/core/ir/printer.h"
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
  std::string note;
  const test::Mismatch mismatch = problem.judge(RunOnCpu(problem.module, problem.inputs), note);
  EXPECT_FALSE(mismatch) << mismatch.value_or("") << "\n" << ir::Print(problem.module);
}

void CheckNear(const Arrays& inputs, const ir::RegionBody& body) {
  const ir::Module module = Trace(inputs, body);
  const Arrays actual = RunOnCpu(module, inputs);
  const Arrays expected = reference::Evaluate(module, inputs);
  for (size_t k = 0; k < expected.size(); ++k) {
    const auto near = [&](int64_t i) {
      return std::abs(reference::Read(actual[k], i) - reference::Read(expected[k], i)) < 1e-12;
    };
    const test::Mismatch mismatch = test::CompareElements(actual[k], expected[k], near);
    EXPECT_FALSE(mismatch) << mismatch.value_or("") << "\n" << ir::Print(module);
  }
}

TEST(CpuPlugin, RandomProgramsMatchTheReference) {
  for (int seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    Inputs random(seed);
    Check(RandomProgram(random, seed % 20 == 0 ? 45 : 6));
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

TEST(CpuPlugin, ALongChainDoesNotOverflowTheStack) {
  Check(ExactProblem({Array<int32_t>({2}, {1, 2})}, [](const Values& x) {
    Value y = x[0];
    for (int i = 0; i < 5000; ++i) y = Reverse(y + x[0], {0});
    return Values{y};
  }));
}

TEST(CpuPlugin, ChloFunctionsOfF32AreWithinOneUlp) {
  Inputs random(2);
  for (const OpKind op :
       {OpKind::kAcos, OpKind::kAcosh, OpKind::kAsin, OpKind::kAsinh, OpKind::kAtan, OpKind::kAtanh,
        OpKind::kBesselI1e, OpKind::kCosh, OpKind::kDigamma, OpKind::kErfc, OpKind::kErfInv,
        OpKind::kLgamma, OpKind::kSinh, OpKind::kSquare, OpKind::kNextAfter}) {
    for (const ElementType type : {kF32, kC64}) {
      if (!Info(op).Accepts(type)) continue;
      const Arrays operands = {random.Mixed({type, {501}}), random.Mixed({type, {501}})};
      Check(ElementwiseProblem({operands.begin(), operands.begin() + Info(op).operands},
                               [&](const Values& x) { return Values{Apply(op, x)}; }, {1}));
    }
  }
  for (const OpKind op : {OpKind::kZeta, OpKind::kPolygamma}) {
    Check(ElementwiseProblem(
        {random.Integers({kF32, {40}}, 0, 6), random.Uniform({kF32, {40}}, 0.1, 20)},
        [&](const Values& x) { return Values{Apply(op, x)}; }, {1}));
  }
}

TEST(CpuPlugin, SolvesFactorsAndNormalises) {
  Inputs random(3);
  Array<std::complex<double>> matrix(random.Uniform({kC128, {2, 4, 4}}, -1, 1));
  for (const int64_t diagonal : {0, 5, 10, 15, 16, 21, 26, 31}) matrix[diagonal] = 6;
  for (int flags = 0; flags < 24; ++flags) {
    CheckNear(
        {matrix, random.Uniform({kC128, flags % 2 == 1 ? Dims{2, 4, 3} : Dims{2, 3, 4}}, -1, 1)},
        [&](const Values& x) {
          return x[0].builder->Emit(
              OpKind::kTriangularSolve, x,
              {{"left_side", Attribute::Bool(flags % 2 == 1)},
               {"lower", Attribute::Bool((flags & 2) != 0)},
               {"unit_diagonal", Attribute::Bool((flags & 4) != 0)},
               {"transpose_a", Attribute::Enum("transpose", std::array{"NO_TRANSPOSE", "TRANSPOSE",
                                                                       "ADJOINT"}[flags / 8])}});
        });
  }
  for (const bool lower : {false, true}) {
    CheckNear({matrix}, [&](const Values& x) {
      return x[0].builder->Emit(OpKind::kCholesky, x, {{"lower", Attribute::Bool(lower)}});
    });
  }
  const auto positive = [&](Dims dims) { return random.Uniform({kF64, std::move(dims)}, 1, 2); };
  const Arrays inputs = {positive({2, 3, 4}), positive({3}), positive({3}), positive({3}),
                         positive({2, 3, 4})};
  const ir::Attributes attributes = {{"epsilon", Attribute::Float(0.125)},
                                     {"feature_index", Attribute::Integer(1)}};
  CheckNear(inputs, [&](const Values& x) {
    return x[0].builder->Emit(OpKind::kBatchNormGrad, x, attributes);
  });
  CheckNear(inputs, [&](const Values& x) {
    return x[0].builder->Emit(OpKind::kBatchNormTraining, {x[0], x[1], x[2]}, attributes);
  });
  CheckNear(inputs, [&](const Values& x) {
    return x[0].builder->Emit(OpKind::kBatchNormInference, {x[0], x[1], x[2], x[3], x[1]},
                              attributes);
  });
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
