#include "assay/conformance/models/inspector.h"

#include <cmath>

#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/printer.h"

namespace assay::models {
namespace {

// Three shadows may all stay near by chance, so a run that seems too far off is given more, unless
// it is further off than chance explains.
constexpr int kMostWalks = 5;
constexpr double kExcessBeyondChance = 30;

constexpr double kLooseBound = 0x1p-8;
constexpr double kLeap = 4;

// In the oracle's operations on elements.
constexpr int64_t kMostWideWork = 100'000'000;

bool MayBeChance(const Standing& standing) {
  return standing.Excess() < kExcessBeyondChance || standing.shadows.largest == 0;
}

const Standing& Worst(const Standings& standings) {
  return *std::ranges::max_element(standings, {}, &Standing::Excess);
}

// It also sets the error and the bounds.
Failure DifferenceIn(const Standings& standings, Inspection& inspection) {
  const Standing& worst = Worst(standings);
  const programs::Place place{static_cast<size_t>(&worst - standings.data()), worst.other.element};
  const HostArray& actual = *inspection.actual[place.result];
  const HostArray& plain = *inspection.op_by_op[place.result];
  const reference::Scalar right = reference::Read(plain, place.element);
  const reference::Scalar given = reference::Read(actual, place.element);
  std::string text =
      fmt::format("{}element {} is {}, but {} if the ops run one at a time",
                  standings.size() > 1 ? fmt::format("in result {}, ", place.result) : "",
                  ToString(Unravel(place.element, plain.dims())),
                  FormatElement(actual, place.element), FormatElement(plain, place.element));
  if (IsInexact(plain.element())) {
    inspection.error = worst.other.largest;
    // Only the root mean square may be too large.
    inspection.bound = std::min(worst.BoundAt(static_cast<double>(Abs(right))),
                                0.9 * static_cast<double>(Abs(given - right)));
    const Numbers numbers(plain);
    for (int64_t i = 0; i < numbers.size(); ++i) {
      if (const double bound = worst.BoundAt(numbers.At(i)); std::isfinite(bound))
        inspection.widest_bound = std::max(inspection.widest_bound, bound);
    }
    text += std::isfinite(worst.Excess())
                ? fmt::format("; the result is {:.3g} times as far off as rounding explains",
                              worst.Excess())
                : "; no rounding explains that";
  } else {
    text += fmt::format("; {} of {} differ", Grouped(std::llround(worst.other.largest)),
                        Count(plain.size(), "element"));
  }
  const auto gravity = programs::Gravity::Of(plain.element(), given, right, worst.typical);
  return Failure::OfMiss({.place = place,
                          .headline = text,
                          .kinds = {{gravity, 1, text}},
                          .lost = gravity.lost,
                          .requirement = "NUM-17"},
                         {});
}

bool IsQuickForTheOracle(const Model& model) {
  double work = 0;
  for (const ir::Function& function : model.module.functions) {
    const auto size_of = [&](ir::ValueId value) {
      return static_cast<double>(function.ArrayOf(value).size());
    };
    ir::Walk(function.body, [&](const ir::Op& op) {
      if (op.kind == ir::OpKind::kWhile) work = HUGE_VAL;  // In f64 it may never end.
      for (const ir::ValueId result : op.results) work += size_of(result);
      if (IsProduct(op.kind))
        work +=
            std::sqrt(size_of(op.operands[0]) * size_of(op.operands[1]) * size_of(op.results[0])) /
            16;
    });
  }
  return work <= kMostWideWork;
}

}  // namespace

void Horizon::Pass(const ir::Op& op, const Values& used, const Values& results) {
  if (op.kind == ir::OpKind::kConstant) return;
  ++passed_;
  if (ops_) return;
  // Comparisons are everywhere, and most of them decide between near values.
  const auto is_unsettled_index = [](const Value& value) {
    return IsInteger(value.plain->element()) && !value.shadows.empty();
  };
  const auto leaps = [&](const Value& value) {
    const double spread = SpreadOf(value);
    if (kMargin * spread <= kLooseBound) return false;
    return spread > 2 * Format(value.plain->element()).epsilon &&
           std::ranges::all_of(used,
                               [&](const Value& each) { return kLeap * SpreadOf(each) < spread; });
  };
  if (passed_ > 1 && std::ranges::any_of(results, is_unsettled_index)) {
    ops_ = passed_ - 1;
  } else if (std::ranges::any_of(results, &Value::is_open) || std::ranges::any_of(results, leaps)) {
    ops_ = passed_;
  }
}

Standings StandingsOf(const SharedArrays& actual, const Values& op_by_op) {
  Standings standings;
  for (size_t k = 0; k < actual.size(); ++k)
    standings.push_back(Standing::Of(*actual[k], op_by_op[k]));
  return standings;
}

double ExcessOf(const Standings& standings) {
  return standings.empty() ? 0 : Worst(standings).Excess();
}

bool IsLoose(const Standings& standings, const SharedArrays& results) {
  for (size_t k = 0; k < standings.size(); ++k) {
    if (!standings[k].is_whole || !IsInexact(results[k]->element()) ||
        kMargin * standings[k].shadows.root_mean_square > kLooseBound)
      return true;
  }
  return false;
}

Leeway Inspector::NextLeeway(bool is_generous) {
  ++leeway_.seed;
  leeway_.is_generous = is_generous;
  return leeway_;
}

Inspection Inspector::Run(const Model& model, bool is_patient) {
  Machine::Execution run =
      walker_.Execute(ir::Print(model.module), model, {.is_patient = is_patient});
  return {std::move(run.failure), std::move(run.results)};
}

Inspection Inspector::Compare(const Model& model, bool is_generous, bool is_patient) {
  Inspection whole = Run(model, is_patient);
  return whole.actual.empty() ? whole : Compare(std::move(whole.actual), model, is_generous);
}

Inspection Inspector::Compare(SharedArrays actual, const Model& model, bool is_generous) {
  Inspection inspection{.actual = std::move(actual)};
  Standings standings;
  std::string rests_on;
  const auto stepped = [&](const Step& step) {
    if (rests_on.empty()) rests_on = step.verdict.rests_on;
  };
  for (int walks = 0; walks < kMostWalks; ++walks) {
    inspection.horizon = {};
    const Values values = walker_.Walk(
        model, Walker::kWithShadows, NextLeeway(is_generous),
        {.stepped = stepped, .passed = std::bind_front(&Horizon::Pass, &inspection.horizon)});
    const Standings latest = StandingsOf(inspection.actual, values);
    if (walks == 0) standings = latest;
    for (size_t k = 0; k < latest.size(); ++k) standings[k].Add(latest[k]);
    inspection.op_by_op = PlainArrays(values);
    if (ExcessOf(standings) <= 1 || !std::ranges::all_of(standings, MayBeChance)) break;
  }
  inspection.is_loose = IsLoose(standings, inspection.actual);
  if (ExcessOf(standings) <= 1) return inspection;
  inspection.failure = DifferenceIn(standings, inspection);
  if (!rests_on.empty()) {
    inspection.failure->miss.requirement = rests_on;
    inspection.failure->miss.lost = 0;
  }
  return inspection;
}

Inspection Inspector::JudgeOps(const Model& model, std::string_view requirement) {
  Inspection inspection;
  const auto stepped = [&](const Step& step) {
    if (inspection.failure) return;
    inspection.failure = step.failure;
    const Verdict& verdict = step.verdict;
    const auto miss = std::ranges::find(verdict.misses, requirement, &Miss::requirement);
    if (miss == verdict.misses.end()) return;
    inspection = {
        Failure::OfMiss(*miss, {}), PlainArrays(step.results), {}, verdict.error, verdict.bound,
        verdict.widest_bound};
  };
  walker_.Walk(model, Walker::kJudged, {}, {stepped});
  return inspection;
}

bool Inspector::IsNearerToExact(const Model& model, const SharedArrays& actual) {
  if (!IsQuickForTheOracle(model)) return false;
  SharedArrays exact;
  try {
    const Model wide = Widened(model);
    exact = reference::EvaluateShared(wide.module, wide.inputs);
  } catch (const Error&) {
    return false;
  }
  const Values values = walker_.Walk(model, Walker::kWithShadows, NextLeeway(true));
  for (size_t k = 0; k < actual.size(); ++k) {
    const Standing from_plain = Standing::Of(*actual[k], values[k]);
    Standing from_exact =
        Standing::Of(*actual[k], {Share(Converted(*exact[k], actual[k]->element()))});
    from_exact.shadows = from_plain.shadows;
    if (from_plain.Excess() > 1 && from_exact.Excess() > 1) return false;
  }
  return true;
}

}  // namespace assay::models
