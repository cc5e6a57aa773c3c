// Judges that compare whole results with the reference's, exactly or within a derived bound.
#include <algorithm>
#include <cmath>
#include <set>

#include "assay/conformance/programs/judge/judges.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/conformance/reference/scalar.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/precision_attributes.h"

namespace assay::programs {
namespace {

using reference::Read;
using reference::Scalar;
using reference::Wide;

// For each result, the bound's formula at each element, without the profile's factor.
using Scales = std::vector<std::vector<double>>;

double UnitRoundoff(ElementType type) { return static_cast<double>(reference::Ulp(type, 1)) / 2; }

class Comparison final : public Assessment {
 public:
  // Compares exactly.
  Comparison(const Arrays& actual, Arrays expected, bool signed_zeros, Excuse excuse)
      : actual_(actual),
        expected_(std::move(expected)),
        signed_zeros_(signed_zeros),
        excuse_(std::move(excuse)) {}
  Comparison(const Arrays& actual, Arrays expected, Bound bound, Scales scales)
      : actual_(actual),
        expected_(std::move(expected)),
        bound_(bound),
        scales_(std::move(scales)) {}

  std::optional<Miss> MissUnder(const Profile& profile) const override {
    const auto judge = [&](Place place) -> std::optional<Gravity> {
      if (Agrees(place, profile)) return std::nullopt;
      const HostArray& expected = expected_[place.result];
      const Scalar actual = Read(actual_[place.result], place.element);
      Gravity gravity = Gravity::Of(expected.element(), actual, Read(expected, place.element));
      if (excuse_ && excuse_(place, actual)) gravity.lost = 0;
      return gravity;
    };
    return CompareResults(
        actual_, [&](size_t k) -> const HostArray& { return expected_[k]; }, judge,
        scales_.empty() ? "" : " within its error bound");
  }

  Expectation Expected(size_t result, const Profile& profile) const override {
    Expectation expectation{.value = expected_[result], .signed_zeros = signed_zeros_};
    if (scales_.empty()) return expectation;
    expectation.kind = check::Check::Kind::kAlmostEqual;
    for (int64_t i = 0; i < expected_[result].size(); ++i)
      expectation.limits.push_back(Allowance({result, i}, profile));
    return expectation;
  }

 private:
  // The bound, and the rounding of the reference's own result.
  double Allowance(Place place, const Profile& profile) const {
    const HostArray& expected = expected_[place.result];
    const Wide ulp = reference::Ulp(expected.element(), Abs(Read(expected, place.element)));
    return profile.Factor(bound_) * scales_[place.result][place.element] + static_cast<double>(ulp);
  }

  bool Agrees(Place place, const Profile& profile) const {
    const Scalar a = Read(actual_[place.result], place.element);
    const Scalar e = Read(expected_[place.result], place.element);
    if (!scales_.empty()) return Abs(a - e) <= Allowance(place, profile);
    return signed_zeros_ ? reference::IsSame(a, e) : a == e || reference::IsSame(a, e);
  }

  const Arrays& actual_;
  Arrays expected_;
  bool signed_zeros_ = false;
  Excuse excuse_;
  Bound bound_{};
  Scales scales_;
};

Problem WithNoError(Arrays inputs, const ir::RegionBody& body, bool signed_zeros,
                    const Excuse& excuse) {
  ir::Module module = Trace(inputs, body);
  const Judge judge = [=](const Problem& problem, const Arrays& results) {
    return std::make_unique<Comparison>(
        results, reference::Evaluate(problem.module, problem.inputs), signed_zeros, excuse);
  };
  return {std::move(module), std::move(inputs), judge, /*exact=*/true};
}

Problem WithinBound(Arrays inputs, const ir::RegionBody& body, Bound bound,
                    const std::function<Scales(const Problem&, const Arrays& expected)>& formula) {
  ir::Module module = Trace(inputs, body);
  const Judge judge = [=](const Problem& problem, const Arrays& results) {
    Arrays expected = reference::Evaluate(problem.module, problem.inputs);
    for (const HostArray& array : expected) {
      for (int64_t i = 0; i < array.size(); ++i) {
        if (!IsFinite(Abs(Read(array, i))))
          Fail(ErrorCode::kOutOfRange, "no error bound holds for a result that is not finite");
      }
    }
    Scales scales = formula(problem, expected);
    return std::make_unique<Comparison>(results, std::move(expected), bound, std::move(scales));
  };
  return {std::move(module), std::move(inputs), judge};
}

// The program's results in f64, with `change` applied to each input element.
Arrays EvaluateInF64(const Problem& problem,
                     const std::function<Wide(ir::ValueId parameter, Scalar)>& change) {
  ir::Module module = problem.module;
  ir::Function& main = module.functions[0];
  for (ir::Type& type : main.types) {
    if (IsInexact(type.array.element) || IsNarrow(type.array.element))
      type.array.element = ElementType::kF64;
  }
  Arrays inputs;
  for (const HostArray& input : problem.inputs) {
    const ir::ValueId parameter = main.body.parameters[inputs.size()];
    HostArray& changed = inputs.emplace_back(ArrayType{ElementType::kF64, input.dims()});
    for (int64_t i = 0; i < input.size(); ++i)
      reference::Write(changed, i, change(parameter, Read(input, i)));
  }
  return reference::Evaluate(module, inputs);
}

// A sum of n terms, in any order, is within n roundings of the sum of their magnitudes. Running the
// program on magnitudes gives that sum, and running it on ones gives n.
Scales SummationScales(const Problem& problem, const Arrays& expected) {
  const Arrays sums = EvaluateInF64(problem, [](ir::ValueId, Scalar x) { return Abs(x); });
  const Arrays counts = EvaluateInF64(problem, [](ir::ValueId, Scalar) { return Wide{1}; });
  Scales scales(expected.size());
  for (size_t k = 0; k < expected.size(); ++k) {
    const ElementType type = expected[k].element();
    for (int64_t i = 0; i < expected[k].size(); ++i) {
      const Wide terms = Read(counts[k], i).real();
      const Wide roundings = IsComplex(type) ? 2 * (terms + 2) : terms;
      // Each term's operands and product may be flushed to zero. No input is larger than 1.
      const Wide underflow = 3 * roundings * reference::SmallestNormal(type);
      scales[k].push_back(static_cast<double>(
          underflow + std::expm1(static_cast<double>(roundings) * UnitRoundoff(type)) *
                          Read(sums[k], i).real()));
    }
  }
  return scales;
}

// A backend may take the zero points' share out of a product afterwards, so it counts as a term.
Arrays ProductMagnitudes(const Problem& problem) {
  std::set<ir::ValueId> zero_points;
  for (const ir::Op& op : problem.main().body.ops) {
    for (const size_t side : {0, 1}) {
      if (const auto scaling = ir::BlockScaling::Of(op, side); scaling && scaling->zero_points)
        zero_points.insert(op.operands[*scaling->zero_points]);
    }
  }
  return EvaluateInF64(problem, [&](ir::ValueId parameter, Scalar x) {
    return zero_points.contains(parameter) ? -Abs(x) : Abs(x);
  });
}

Scales ProductScales(const Problem& problem, const Arrays& expected, ProductError error) {
  const auto additions = static_cast<double>(error.additions);
  const double share = error.factors + (1 + error.factors) * std::expm1(additions * error.addition);
  const Arrays magnitudes = ProductMagnitudes(problem);
  Scales scales(expected.size());
  for (size_t k = 0; k < expected.size(); ++k) {
    const Wide underflow = 3 * additions * reference::SmallestNormal(expected[k].element());
    for (int64_t i = 0; i < expected[k].size(); ++i)
      scales[k].push_back(static_cast<double>(underflow + share * Read(magnitudes[k], i).real()));
  }
  return scales;
}

// Each output of a transform of n points is within a few roundings, for each of log2(n) passes, of
// the outputs' root mean square.
Scales FftScales(const Problem& problem, const Arrays& expected) {
  const HostArray& exact = expected[0];
  const ir::Attributes& attributes = problem.main().body.ops.at(0).attributes;
  Wide energy = 0;
  for (int64_t i = 0; i < exact.size(); ++i) energy += Norm(Read(exact, i));
  const double passes = std::log2(Product(attributes.Integers("fft_length"))) + 1;
  const double size = std::sqrt(static_cast<double>(energy / exact.size()));
  return {std::vector<double>(exact.size(), passes * UnitRoundoff(exact.element()) * size)};
}

Scales NormwiseScales(const Problem& problem, const Arrays& expected) {
  int64_t longest = 1;
  for (const HostArray& input : problem.inputs) {
    for (const int64_t size : input.dims()) longest = std::max(longest, size);
  }
  Scales scales;
  for (const HostArray& array : expected) {
    Wide largest = 1;
    for (int64_t i = 0; i < array.size(); ++i) largest = std::max(largest, Abs(Read(array, i)));
    scales.emplace_back(array.size(),
                        static_cast<double>(longest * largest * UnitRoundoff(array.element())));
  }
  return scales;
}

}  // namespace

Problem ExactProblem(Arrays inputs, const ir::RegionBody& body, const Excuse& excuse) {
  return WithNoError(std::move(inputs), body, /*signed_zeros=*/true, excuse);
}

Problem WholeNumberProblem(Arrays inputs, const ir::RegionBody& body) {
  return WithNoError(std::move(inputs), body, /*signed_zeros=*/false, {});
}

Problem SummationProblem(Arrays inputs, const ir::RegionBody& body) {
  return WithinBound(std::move(inputs), body, Bound::kSum, SummationScales);
}

Problem ProductProblem(Arrays inputs, const ir::RegionBody& body, ProductError error) {
  return WithinBound(std::move(inputs), body, Bound::kSum,
                     [error](const Problem& problem, const Arrays& expected) {
                       return ProductScales(problem, expected, error);
                     });
}

Problem FftProblem(Arrays inputs, const ir::RegionBody& body) {
  return WithinBound(std::move(inputs), body, Bound::kFft, FftScales);
}

Problem NormwiseProblem(Arrays inputs, const ir::RegionBody& body) {
  return WithinBound(std::move(inputs), body, Bound::kNormwise, NormwiseScales);
}

}  // namespace assay::programs
