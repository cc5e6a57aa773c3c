#include "assay/conformance/programs/judge/misses.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::programs {
namespace {

using reference::Scalar;
using reference::Wide;

// A value that has lost more of its bits than this is wrong, and not merely inexact.
constexpr double kMostLostByRounding = 0.5;

void SortWorstFirst(std::vector<Miss::Kind>& kinds) {
  std::ranges::sort(kinds, &Gravity::IsWorseThan, &Miss::Kind::gravity);
}

}  // namespace

double UlpError(ElementType type, Scalar actual, Scalar exact) {
  const auto distance = [&](Wide a, Wide e) -> Wide {
    if (IsNan(a) && !IsNan(e) && !Info(type).has.infinity) a = CopySign(HUGE_VAL, e);
    if (IsNan(a) || IsNan(e) || IsInf(e)) return reference::IsSame(a, e) ? 0 : HUGE_VAL;
    if (!IsInf(a)) return Abs(a - e);
    // An overflow counts as the first value past the range, so one near the edge is a small error.
    const Wide edge = reference::LargestFinite(type) + reference::Ulp(type, HUGE_VAL);
    return Abs(CopySign(edge, a) - std::clamp(e, -edge, edge));
  };
  const Wide real = distance(actual.real(), exact.real());
  if (IsFloat(type)) return static_cast<double>(real / reference::Ulp(type, exact.real()));
  return static_cast<double>(Abs(Scalar(real, distance(actual.imag(), exact.imag()))) /
                             reference::Ulp(type, Abs(exact)));
}

Gravity Gravity::Of(ElementType type, Scalar actual, Scalar exact, Wide floor) {
  if (!IsInexact(type)) return {MissKind::kWrongValue, HUGE_VAL};
  if (actual == exact) return {};
  const double ulp = UlpError(type, actual, exact);
  if (std::isnan(ulp)) return {MissKind::kNotFinite, HUGE_VAL, HUGE_VAL};
  // A flushed intermediate is then an error of one unit.
  floor = std::max(floor, Ldexp(reference::SmallestNormal(type), Info(type).fraction_bits));
  const bool is_small = IsFinite(actual) && Abs(exact) < floor;
  const double units =
      is_small ? static_cast<double>(Abs(actual - exact) / reference::Ulp(type, floor)) : ulp;
  const double lost = std::log2(std::max(units, 1.0)) / (Info(type).fraction_bits + 1);
  if (lost <= kMostLostByRounding) return {MissKind::kUlp, lost, ulp};
  if (IsFinite(actual) && IsFinite(reference::Round(type, exact)))
    return {MissKind::kWrongValue, lost, ulp};
  return {MissKind::kNotFinite, HUGE_VAL, ulp};
}

bool Gravity::IsWorseThan(const Gravity& other) const {
  const auto order = [](const Gravity& each) {
    return std::tuple(each.lost > kMostLostByRounding, each.kind, each.lost, each.ulp);
  };
  return order(*this) > order(other);
}

bool Gravity::CanStandFor(const Gravity& original) const {
  return kind >= std::min(original.kind, MissKind::kNotFinite);
}

std::string Miss::Text() const {
  constexpr std::array<const char*, kMissKinds> kNames = {"a zero's sign", "too many ULP",
                                                          "NaN or infinity", "a wrong value"};
  std::string text = headline;
  if (kinds.size() == 1) return text;
  for (const Kind& each : kinds) {
    text += fmt::format("\n{}, {}: {}", kNames.at(static_cast<size_t>(each.gravity.kind)),
                        each.count == 1 ? "once" : Count(each.count, "time"),
                        &each == kinds.data() ? "as above" : each.example);
  }
  return text;
}

bool Miss::Merge(const Miss& other) {
  const bool is_worse = other.gravity().IsWorseThan(gravity());
  if (is_worse) {
    place = other.place;
    headline = other.headline;
    requirement = other.requirement;
  }
  for (const Kind& more : other.kinds) {
    const auto same = std::ranges::find(kinds, more.gravity.kind,
                                        [](const Kind& each) { return each.gravity.kind; });
    if (same == kinds.end()) {
      kinds.push_back(more);
      continue;
    }
    const int64_t count = same->count + more.count;
    if (more.gravity.IsWorseThan(same->gravity)) *same = more;
    same->count = count;
  }
  SortWorstFirst(kinds);
  lost = std::max(lost, other.lost);
  return is_worse;
}

Miss MissOfError(const std::string& message) {
  return {.headline = message, .kinds = {{{MissKind::kWrongValue, HUGE_VAL}, 1}}, .lost = HUGE_VAL};
}

bool AddMiss(std::optional<Miss>& all, const Miss& more) {
  if (all) return all->Merge(more);
  all = more;
  return true;
}

void MissSorter::Add(const Gravity& gravity, int64_t element) {
  lost_ = std::max(lost_, gravity.lost);
  Group& group = groups_.at(static_cast<size_t>(gravity.kind));
  // Even the first gives way if it is one that a "should" excuses.
  const bool replaces = example_ == kWorst ? gravity.IsWorseThan(group.gravity)
                                           : group.gravity.lost == 0 && gravity.lost > 0;
  if (group.count++ > 0 && !replaces) return;
  group.gravity = gravity;
  group.element = element;
}

std::optional<Miss> MissSorter::Finish(size_t result,
                                       const std::function<std::string(int64_t)>& describe,
                                       const std::function<std::string(int64_t)>& count) const {
  Miss miss{.lost = lost_};
  int64_t wrong = 0;
  for (const Group& group : groups_) {
    if (group.count > 0)
      miss.kinds.push_back({group.gravity, group.count, describe(group.element)});
    wrong += group.count;
  }
  if (wrong == 0) return std::nullopt;
  SortWorstFirst(miss.kinds);
  miss.place = {result, groups_.at(static_cast<size_t>(miss.gravity().kind)).element};
  miss.headline = miss.kinds[0].example + count(wrong);
  return miss;
}

std::optional<Miss> CompareResults(std::span<const HostArray> actual,
                                   const std::function<const HostArray&(size_t)>& expected,
                                   const ElementJudge& judge, const std::string& tolerance) {
  std::optional<Miss> all;
  for (size_t k = 0; k < actual.size(); ++k) {
    const HostArray& given = actual[k];
    if (given == expected(k)) continue;
    MissSorter sorter(MissSorter::kFirst);
    for (int64_t i = 0, size = given.size(); i < size; ++i) {
      if (const std::optional<Gravity> gravity = judge({k, i})) sorter.Add(*gravity, i);
    }
    const auto describe = [&](int64_t i) {
      return fmt::format("{}element {} is {}, expected {}{}",
                         actual.size() == 1 ? "" : fmt::format("in result {}, ", k),
                         ToString(Unravel(i, given.dims())), FormatElement(given, i),
                         FormatElement(expected(k), i), tolerance);
    };
    const auto count = [&](int64_t wrong) {
      return fmt::format("; {} of {} {}", wrong, Count(given.size(), "element"),
                         wrong == 1 ? "differs" : "differ");
    };
    if (const std::optional<Miss> miss = sorter.Finish(k, describe, count)) AddMiss(all, *miss);
  }
  return all;
}

}  // namespace assay::programs
