// Rewrites that hold for real numbers, or for integers that never wrap, and that compilers
// therefore make. Each case has data on which its rewrite shows. Generated programs avoid such
// data.
#include <algorithm>
#include <array>
#include <cmath>

#include "assay/conformance/suites/numerics/problem_case.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {
namespace {

using ir::OpKind;
using ir::Value;
using ir::Values;

struct Rewrite {
  const char* name;
  std::vector<float> x;
  std::vector<float> y;
  Value (*apply)(Value x, Value y);
  std::vector<float> rewritten;  // What it then gives, where that is far from the right result.
};

constexpr float kHuge = 0x1p100F;

Value Wrapped(Value x) { return Convert(x, ElementType::kI8); }

// No result depends on how accurate a function is.
const std::vector<Rewrite>& Rewrites() {
  using enum OpKind;
  static const std::vector<Rewrite> kRewrites = {
      {"adding_zero_keeps_minus_zero",
       {-0.0F, 3},
       {},
       [](Value x, Value) { return x + Like(x, 0); }},
      {"zero_minus_as_negation", {0, 3}, {}, [](Value x, Value) { return Like(x, 0) - x; }},
      {"times_zero_is_zero",
       {NAN, INFINITY, -3},
       {},
       [](Value x, Value) { return x * Like(x, 0); },
       {0}},
      {"difference_with_itself_is_zero",
       {NAN, INFINITY},
       {},
       [](Value x, Value) { return Apply(kSubtract, {x, x}); },
       {0}},
      {"equal_to_itself", {NAN, 1}, {}, [](Value x, Value) { return Compare(x, "EQ", x); }, {1}},
      {"negated_comparison_flipped",
       {NAN, 1},
       {1, 1},
       [](Value x, Value y) { return Apply(kNot, Compare(x, "LT", y)); },
       {0}},
      {"absolute_value_never_below_zero",
       {NAN, -1},
       {},
       [](Value x, Value) { return Compare(Apply(kAbs, x), "GE", Like(x, 0)); },
       {1}},
      {"times_a_condition_as_select",
       {NAN, -INFINITY, 2},
       {0, 0, 1},
       [](Value x, Value y) { return x * Convert(Compare(y, "GT", Like(y, 0)), x.element()); },
       {0}},
      {"minus_zero_in_a_constant_lost",
       {0, 0, 0},
       {},
       [](Value x, Value) {
         const Value counts = ir::Constant(*x.builder, Array<float>({3}, {-0.0F, 1, 2}));
         return x.builder->Emit(kOptimizationBarrier, {counts})[0] - x;
       }},
      {"added_constants_regrouped",
       {0.25, 1},
       {},
       [](Value x, Value) { return x + Like(x, 0x1p25) + Like(x, -0x1p25); },
       {0.25, 1}},
      {"multiplied_constants_regrouped",
       {kHuge, 1},
       {},
       [](Value x, Value) { return x * Like(x, kHuge) * Like(x, 1 / kHuge); },
       {kHuge}},
      {"common_factor_taken_out",
       {0x1p127F},
       {-0x1p127F},
       [](Value x, Value y) { return x * Like(x, 4) + y * Like(x, 4); },
       {0, INFINITY, -INFINITY}},  // The infinities come of a fused multiply-add.
      {"multiply_and_add_fused", {1 + 0x1p-12F}, {-1}, [](Value x, Value y) { return x * x + y; }},
      {"division_by_reciprocal",
       {47, 55, 61},
       {},
       [](Value x, Value) {
         return x / ir::Constant(*x.builder, Array<float>({3}, {47, 55, 61}));
       }},
      {"divisions_joined", {kHuge}, {kHuge}, [](Value x, Value y) { return x / y / y; }},
      {"log_cancels_exponential",
       {200},
       {},
       [](Value x, Value) { return Apply(kLog, Apply(kExponential, x)); },
       {200}},
      {"exponentials_joined",
       {200},
       {-200},
       [](Value x, Value y) { return Apply(kExponential, x) * Apply(kExponential, y); },
       {1}},
      {"root_cancels_square",
       {kHuge},
       {},
       [](Value x, Value) { return Apply(kSqrt, x * x); },
       {kHuge}},
      {"narrowing_and_widening_dropped",
       {1 + 0x1p-12F},
       {},
       [](Value x, Value) { return Convert(Convert(x, ElementType::kBF16), x.element()); }},
      {"integer_square_never_wraps",
       {12, -15},
       {},
       [](Value x, Value) {
         const Value narrow = Wrapped(x);
         return Apply(kAbs, narrow * narrow);
       },
       {-112, -31}},
  };
  return kRewrites;
}

void AddRewriteCases(Cases& cases) {
  for (const Rewrite& rewrite : Rewrites()) {
    const ProblemMaker make = [&rewrite](Inputs& /*inputs*/) {
      Arrays inputs = {Array<float>({std::ssize(rewrite.x)}, rewrite.x)};
      if (!rewrite.y.empty()) inputs.push_back(Array<float>({std::ssize(rewrite.y)}, rewrite.y));
      const auto is_rewritten = [&rewrite](programs::Place /*place*/, reference::Scalar actual) {
        return std::ranges::count(rewrite.rewritten, actual.real()) > 0;
      };
      Problem problem = ExactProblem(
          inputs, [&](const Values& x) { return Values{rewrite.apply(x[0], x.back())}; },
          is_rewritten);
      problem.exact = false;  // No part of it shows the rewrite.
      return Problems{problem};
    };
    cases.push_back(ProblemCase({std::string("rewrites/") + rewrite.name, "NUM-31", {}, make}));
  }
}

const Registration kRewriteRegistration(AddRewriteCases);

}  // namespace
}  // namespace assay::suite
