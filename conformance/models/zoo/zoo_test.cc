#include "assay/conformance/models/zoo/zoo.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "assay/conformance/models/zoo/specimens.h"
#include "assay/conformance/programs/generate/inputs.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/elements.h"
#include "assay/core/ir/bytecode/writer.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"

namespace assay::models {
namespace {

using programs::Arrays;
using programs::Problem;

void ForEachSpecimen(const std::function<void(const Specimen&, ElementType)>& test) {
  ASSERT_FALSE(Zoo().empty());
  for (const Specimen& specimen : Zoo()) {
    for (const ElementType type : {ElementType::kF32, ElementType::kBF16}) {
      SCOPED_TRACE(specimen.name + "/" + std::string(Name(type)));
      test(specimen, type);
    }
  }
}

double RootMeanSquare(const HostArray& array) {
  double sum = 0;
  for (int64_t i = 0; i < array.size(); ++i)
    sum += std::pow(DecodeFloat(array.element(), PartBits(array, i)), 2);
  return std::sqrt(sum / static_cast<double>(array.size()));
}

HostArray& InputNamed(Problem& problem, const std::string& name) {
  const std::vector<std::string>& names = problem.main().parameter_names;
  return problem.inputs.at(std::ranges::find(names, name) - names.begin());
}

TEST(Zoo, ModelsAreValidSmallAndNamed) {
  ForEachSpecimen([](const Specimen& specimen, ElementType type) {
    const Problem problem = specimen.make(type, 1);
    EXPECT_NO_THROW(ir::Read(ir::WriteBytecode(problem.module)));
    const ir::Function& main = problem.main();
    std::set<std::string> forms;
    for (const ir::Op& op : main.body.ops) {
      forms.insert(std::string(op.name()) + ToString(main.TypesOf(op.operands)) +
                   ToString(main.TypesOf(op.results)));
      EXPECT_TRUE(op.name().starts_with("stablehlo."));
      EXPECT_TRUE(op.origin && !op.origin->name.empty()) << op.name();
    }
    EXPECT_GE(main.body.ops.size(), 100);
    EXPECT_LE(main.body.ops.size(), 300);
    EXPECT_LE(forms.size(), 70);
    for (const ir::Type& each : main.types) EXPECT_LE(each.array.size(), 100'000);
    const std::set names(main.parameter_names.begin(), main.parameter_names.end());
    EXPECT_EQ(names.size(), problem.inputs.size());
  });
}

TEST(Zoo, TheSeedChangesOnlyTheInputs) {
  ForEachSpecimen([](const Specimen& specimen, ElementType type) {
    const Problem first = specimen.make(type, 1);
    const Problem second = specimen.make(type, 2);
    EXPECT_TRUE(first.inputs == specimen.make(type, 1).inputs);
    EXPECT_FALSE(first.inputs == second.inputs);
    EXPECT_EQ(Print(first.module), Print(second.module));
  });
}

TEST(Zoo, ResultsAreFiniteAndWellScaled) {
  ForEachSpecimen([](const Specimen& specimen, ElementType type) {
    const Problem problem = specimen.make(type, 3);
    for (const HostArray& result : reference::Evaluate(problem.module, problem.inputs)) {
      EXPECT_GT(RootMeanSquare(result), 1e-3);
      EXPECT_LT(RootMeanSquare(result), 10);
    }
  });
}

TEST(Zoo, ATokenAttendsOnlyToItselfAndThoseBefore) {
  Problem problem = zoo::TransformerBlock(ElementType::kF32, 4);
  const Array<float> before(reference::Evaluate(problem.module, problem.inputs)[0]);
  constexpr int64_t kChanged = 2;
  HostArray& tokens = InputNamed(problem, "tokens");
  SetPartBits(tokens, kChanged, PartBits(tokens, kChanged) == 0 ? 1 : 0);
  const Array<float> after(reference::Evaluate(problem.module, problem.inputs)[0]);
  const int64_t length = before.dims()[1];
  const int64_t width = before.dims()[2];
  for (int64_t token = 0; token < tokens.size(); ++token) {
    EXPECT_EQ(before[token * width] != after[token * width], token >= kChanged && token < length)
        << token;
  }
}

TEST(Zoo, GradientsAgreeWithFiniteDifferences) {
  const Problem problem = zoo::TrainingStep(ElementType::kF64, 5);
  const Arrays results = reference::Evaluate(problem.module, problem.inputs);
  programs::Inputs random(6);
  for (size_t weight = 0; weight < 3; ++weight) {
    const Array<double> direction(random.Uniform(problem.inputs[weight].type(), -1, 1));
    const auto loss_at = [&](double distance) {
      Arrays inputs = problem.inputs;
      Array<double> moved(inputs[weight]);
      for (int64_t i = 0; i < moved.size(); ++i) moved[i] += distance * direction[i];
      inputs[weight] = moved;
      return Array<double>(reference::Evaluate(problem.module, inputs)[0])[0];
    };
    const Array<double> gradient(results[1 + weight]);
    double slope = 0;
    for (int64_t i = 0; i < gradient.size(); ++i) slope += gradient[i] * direction[i];
    constexpr double kStep = 1e-6;
    EXPECT_GT(std::abs(slope), 1e-3);
    EXPECT_NEAR(slope, (loss_at(kStep) - loss_at(-kStep)) / (2 * kStep), 1e-7) << weight;
  }
}

TEST(Zoo, NewWeightsFollowAdam) {
  Problem problem = zoo::TrainingStep(ElementType::kF64, 7);
  const Arrays results = reference::Evaluate(problem.module, problem.inputs);
  const auto first_of = [&](const std::string& name) {
    return Array<double>(InputNamed(problem, name))[0];
  };
  const int step = Array<int32_t>(InputNamed(problem, "adam/correction/step"))[0];
  const double gradient = Array<double>(results[2])[0];
  const double mean = 0.9 * first_of("adam/filters/mean") + 0.1 * gradient;
  const double square = 0.999 * first_of("adam/filters/mean_square") + 0.001 * gradient * gradient;
  const double size = std::sqrt(square / (1 - std::pow(0.999, step))) + 1e-8;
  EXPECT_NEAR(Array<double>(results[5])[0],
              first_of("filters") - 0.01 * mean / (1 - std::pow(0.9, step)) / size, 1e-12);
}

}  // namespace
}  // namespace assay::models
