#include "assay/conformance/suites/numerics/problem.h"

#include <algorithm>

#include "assay/conformance/reference/interpreter.h"
#include "assay/conformance/suites/case_fixture.h"
#include "assay/core/base/fail.h"

namespace assay::suite {
namespace {

class NumericsTest final : public CaseTest {
 public:
  explicit NumericsTest(ProblemMaker make) : make_(std::move(make)) {}

 private:
  void Body() override {
    Inputs inputs(context().seed);
    for (const Problem& problem : make_(inputs, *context().profile)) {
      const ir::Function& main = problem.module.Entry();
      const Executable executable = Compile(problem.module);
      Arrays first;
      for (const bool again : {false, true}) {
        Arrays results = Run(executable, problem.inputs);
        ASSERT_EQ(results.size(), main.body.results.size()) << "the number of results";
        if (again && results == first) break;
        if (const test::Mismatch mismatch = problem.judge(results, context().note)) {
          FAIL() << *mismatch << (again ? ", on the second run only" : "") << "\nwith arguments "
                 << ToString(main.TypesOf(main.body.parameters));
        }
        first = std::move(results);
      }
    }
  }

  ProblemMaker make_;
};

bool IsCommon(ElementType type) {
  using enum ElementType;
  return type == kBool || type == kI32 || type == kU8 || type == kBF16 || type == kF32 ||
         type == kC64;
}

}  // namespace

Case NumericsCase(const std::string& name, const std::string& requirement,
                  const std::vector<ElementType>& types, ProblemMaker make) {
  Case result{.id = "numerics/" + name,
              .requirement = requirement,
              .make = [make = std::move(make)] { return new NumericsTest(make); },
              .level = std::ranges::all_of(types, IsCommon) ? Level::kQuick : Level::kStandard};
  for (const ElementType type : types) {
    result.id.append("/").append(Name(type));
    result.needs.merge(FeaturesOf(type));
  }
  return result;
}

ir::Module Trace(const Arrays& inputs, const ir::RegionBody& body) {
  ir::Builder builder;
  ir::Values parameters;
  for (const HostArray& input : inputs) parameters.push_back(builder.Parameter(input.type()));
  return builder.Finish(body(parameters));
}

Problem ExactProblem(Arrays inputs, const ir::RegionBody& body) {
  ir::Module module = Trace(inputs, body);
  Arrays expected = reference::Evaluate(module, inputs);
  return {std::move(module), std::move(inputs),
          [expected = std::move(expected)](const Arrays& results,
                                           std::string& /*note*/) -> test::Mismatch {
            for (size_t i = 0; i < expected.size(); ++i) {
              if (const test::Mismatch mismatch = test::CompareExactly(results[i], expected[i])) {
                return expected.size() == 1 ? *mismatch
                                            : fmt::format("in result {}, {}", i, *mismatch);
              }
            }
            return std::nullopt;
          }};
}

Problem BoundedProblem(Arrays inputs, const ir::RegionBody& body, HostArray allowance) {
  ir::Module module = Trace(inputs, body);
  HostArray expected = std::move(reference::Evaluate(module, inputs)[0]);
  return {std::move(module), std::move(inputs),
          [expected = std::move(expected), allowance = Array<double>(std::move(allowance))](
              const Arrays& results, std::string& /*note*/) {
            const auto agrees = [&](int64_t i) {
              const reference::Scalar right = reference::Read(expected, i);
              const reference::Wide rounding =
                  IsInexact(expected.element())
                      ? reference::Ulp(expected.element(), std::abs(right))
                      : 0;
              return std::abs(reference::Read(results[0], i) - right) <= allowance[i] + rounding;
            };
            return test::CompareElements(results[0], expected, agrees, " within its error bound");
          }};
}

std::vector<ElementType> TypesOf(ir::OpKind op) {
  std::vector<ElementType> types;
  for (const ElementInfo& info : kElementTypes) {
    if (Info(op).Accepts(info.type)) types.push_back(info.type);
  }
  return types;
}

}  // namespace assay::suite
