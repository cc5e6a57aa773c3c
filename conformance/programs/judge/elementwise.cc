#include <algorithm>
#include <cmath>

#include "assay/conformance/programs/judge/judges.h"
#include "assay/conformance/programs/judge/ulp.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::programs {
namespace {

using reference::Read;
using reference::Scalar;
using reference::Wide;

// How many floats lie between zero and the value, with its sign.
Wide Ordinal(ElementType type, Wide value) {
  return CopySign(EncodeFloat(type, static_cast<double>(Abs(value))), value);
}

// How many floats past the correctly rounded one, in a direction, are still within `reach`.
double StepsWithin(ElementType type, Wide exact, Wide reach, int direction) {
  if (!IsFinite(exact)) return 0;
  const Wide edge = exact + direction * reach;
  const Wide nearest = reference::Round(type, edge).real();
  const bool outside = IsFinite(nearest) && (nearest - edge) * direction > 0;
  const Wide steps =
      direction * (Ordinal(type, nearest) - Ordinal(type, reference::Round(type, exact).real()));
  return std::max(static_cast<double>(steps) - (outside ? 1 : 0), 0.0);
}

// One result, and the op that made it.
struct Column {
  ElementFunction function;
  std::vector<const HostArray*> operands;
  const HostArray* actual;
  std::vector<ElementError> errors;

  std::vector<Scalar> OperandsAt(int64_t index) const {
    std::vector<Scalar> values;
    values.reserve(operands.size());
    for (const HostArray* operand : operands)
      values.push_back(Read(*operand, operand->dims().empty() ? 0 : index));
    return values;
  }
};

class ElementwiseAssessment final : public Assessment {
 public:
  ElementwiseAssessment(const Problem& problem, const Arrays& results) {
    const ir::Region& body = problem.main().body;
    for (size_t k = 0; k < results.size(); ++k) {
      const ir::Op& op = *std::ranges::find(body.ops, body.results[k],
                                            [](const ir::Op& each) { return each.results[0]; });
      std::vector<const HostArray*> operands;
      operands.reserve(op.operands.size());
      for (const ir::ValueId operand : op.operands) {
        operands.push_back(&problem.inputs.at(std::ranges::find(body.parameters, operand) -
                                              body.parameters.begin()));
      }
      Column column{{op, operands.back()->element(), results[k].element()}, operands, &results[k]};
      for (int64_t i = 0, size = results[k].size(); i < size; ++i)
        column.errors.push_back(column.function.Measure(column.OperandsAt(i), Read(results[k], i)));
      columns_.push_back(std::move(column));
    }
  }

  std::optional<Miss> MissUnder(const Profile& profile) const override {
    std::optional<Miss> all;
    for (size_t k = 0; k < columns_.size(); ++k) {
      const Column& column = columns_[k];
      const Tolerance tolerance = column.function.ToleranceIn(profile);
      MissSorter sorter(MissSorter::kWorst);
      for (int64_t i = 0; i < std::ssize(column.errors); ++i) {
        if (tolerance.Allows(column.errors[i])) continue;
        sorter.Add(column.function.GravityOf(column.OperandsAt(i), Read(*column.actual, i),
                                             column.errors[i], tolerance),
                   i);
      }
      const auto describe = [&](int64_t i) {
        return column.function.Describe(column.OperandsAt(i), Read(*column.actual, i), tolerance);
      };
      const auto count = [&](int64_t wrong) {
        return HowManyDiffer(wrong, column.actual->size()) +
               (columns_.size() > 1 ? " in a " + column.actual->type().ToString() : "");
      };
      if (const std::optional<Miss> miss = sorter.Finish(k, describe, count)) AddMiss(all, *miss);
    }
    return all;
  }

  Expectation Expected(size_t result, const Profile& profile) const override {
    const Column& column = columns_[result];
    const ElementType type = column.actual->element();
    const Tolerance tolerance = column.function.ToleranceIn(profile);
    Expectation expectation{.value = HostArray(column.actual->type())};
    if (tolerance.ulp > 0) {
      expectation.kind =
          IsFloat(type) ? check::Check::Kind::kClose : check::Check::Kind::kAlmostEqual;
      expectation.signed_zeros = false;
    }
    for (int64_t i = 0; i < column.actual->size(); ++i) {
      const Scalar exact = column.function.Apply(column.OperandsAt(i), /*precise=*/true).value;
      reference::Write(expectation.value, i, exact);
      expectation.may_flush |= tolerance.may_flush && column.errors[i].subnormal;
      if (tolerance.ulp == 0) continue;
      const Wide reach = tolerance.ulp * reference::Ulp(type, Abs(exact));
      if (!IsFloat(type)) {
        expectation.limits.push_back(static_cast<double>(reach));
        continue;
      }
      // A file's limit is the same both ways. For a wrong element, it is that of the wrong way.
      const double up = StepsWithin(type, exact.real(), reach, 1);
      const double down = StepsWithin(type, exact.real(), reach, -1);
      const Wide actual = Read(*column.actual, i).real();
      const bool right = tolerance.Allows(column.errors[i]);
      expectation.limits.push_back(right ? std::max(up, down) : actual > exact.real() ? up : down);
      expectation.signed_zeros |= !right && actual == exact;
    }
    return expectation;
  }

  void Record(const Profile& profile, std::optional<report::Accuracy>& into) const override {
    for (const Column& column : columns_) {
      const auto is_inexact = [](const HostArray* array) { return IsInexact(array->element()); };
      if (!is_inexact(column.actual) && !is_inexact(column.operands.back())) continue;
      report::Accuracy& accuracy = into ? *into : into.emplace();
      const Tolerance tolerance = column.function.ToleranceIn(profile);
      for (int64_t i = 0; i < std::ssize(column.errors); ++i) {
        const ElementError& error = column.errors[i];
        accuracy.subnormals = std::max(accuracy.subnormals, error.Shows());
        if (accuracy.worst.inputs++ > 0 && tolerance.Of(error).ulp <= accuracy.worst.ulp) continue;
        accuracy.worst.ulp = tolerance.Of(error).ulp;
        accuracy.worst.input = column.function.Format(column.OperandsAt(i));
      }
    }
  }

 private:
  std::vector<Column> columns_;
};

}  // namespace

Problem ElementwiseProblem(Arrays inputs, const ir::RegionBody& body) {
  ir::Module module = Trace(inputs, body);
  return {std::move(module), std::move(inputs), JudgeElementwise};
}

std::unique_ptr<Assessment> JudgeElementwise(const Problem& problem, const Arrays& results) {
  return std::make_unique<ElementwiseAssessment>(problem, results);
}

}  // namespace assay::programs
