#include "assay/conformance/models/survey.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::models {
namespace {

constexpr double kGrossError = 0x1p-4;

}  // namespace

void Survey::Group::Add(const ir::Op& op, double its_error) {
  ops.insert(&op);
  if (first == nullptr) first = &op;
  error = std::max(error, its_error);
}

void Survey::Add(const Step& step) {
  ++runs_;
  const auto [place, is_new] = places_.try_emplace(&step.op, records_.size());
  if (is_new) {
    const Site site = Site::Of(model_.module, step.op);
    const ElementType type = TypeOf(step.alone.main(), step.alone.ops().back());
    records_.push_back({NameOf(step.op), std::string(Name(type)), site.name,
                        site.source.empty() ? site.program : site.source});
  }
  report::OpRecord& record = records_[place->second];
  const Verdict& verdict = step.verdict;
  record.error = std::max(record.error, verdict.error);
  for (const Value& result : step.results)
    record.spread = std::max(record.spread, SpreadOf(result));
  NoteFiniteness(step, record);

  using State = report::OpRecord::State;
  if (!verdict.why_unjudged.empty()) {
    record.state = std::max(record.state, State::kUnjudged);
    if (!step.failure) unjudged_[verdict.why_unjudged].Add(step.op, 0);
  }
  if (step.failure) AddFailure(step, *step.failure);
  for (const Miss& miss : verdict.misses) {
    const Cause cause{.part = {.failure = Failure::OfMiss(miss, {})}};
    record.state =
        std::max(record.state, cause.IsGrave(profile_) ? State::kWrong : State::kInexact);
    AddFailure(step, cause.part.failure);
  }
  if (verdict.is_sampled) sampled_.Add(step.op, 0);
  if (!verdict.misses.empty()) return;
  factors_ = std::max(factors_, verdict.factors);
  if (verdict.factors != Factors::kWhole) short_factors_.Add(step.op, verdict.error);
  if (verdict.has_narrow_sums) narrow_sums_.Add(step.op, verdict.error);
}

// The first op speaks for its cause, unless the profile forgives that one and not a later one.
void Survey::AddFailure(const Step& step, const Failure& failure) {
  Cause cause{.part = {step.alone, {}, failure}, .error = step.verdict.error};
  const auto [entry, is_new] = known_.try_emplace(cause.Key());
  auto& [place, ops] = entry->second;
  const bool is_another_op = ops.insert(&step.op).second;
  if (is_new) {
    place = causes_.size();
    causes_.push_back(std::move(cause));
    return;
  }
  Cause& known = causes_[place];
  if (cause.IsGrave(profile_) && !known.IsGrave(profile_)) {
    std::swap(known.part, cause.part);
    known.error = cause.error;
  }
  if (is_another_op) known.others.push_back(Site::Of(model_.module, cause.part.ops.ops().back()));
}

void Survey::NoteFiniteness(const Step& step, report::OpRecord& record) {
  Finiteness before = Finiteness::kFinite;
  for (const Value& value : step.used) before = std::max(before, value.finiteness);
  for (const Value& result : step.results) {
    if (result.finiteness <= before) continue;
    if (first_not_finite_.try_emplace(result.finiteness, &step.op).second)
      record.gives_first = result.finiteness == Finiteness::kHasNan ? "NaN" : "infinity";
  }
}

std::string Survey::Example(const Group& group) const {
  const std::string where = Site::Of(model_.module, *group.first).Brief();
  return fmt::format("{}{}{}{}", group.ops.size() > 1 ? "first " : "", NameOf(*group.first),
                     where.empty() ? "" : " at ", where);
}

std::string Survey::NarrowSumsText() const {
  return fmt::format(
      "sums seem to be kept in 16 bits, as the program allows, in {} ({}), with errors of up to "
      "{:.2g}",
      Count(std::ssize(narrow_sums_.ops), "op"), Example(narrow_sums_), narrow_sums_.error);
}

std::vector<std::string> Survey::Notes() const {
  using State = report::OpRecord::State;
  const auto count = [&](State state) {
    return std::ranges::count(records_, state, &report::OpRecord::state);
  };
  const int64_t judged = std::ssize(records_) - count(State::kUnjudged);
  std::vector<std::string> notes = {fmt::format(
      "{} judged one at a time{}{}, and {} wrong", Count(judged, "op"),
      runs_ > std::ssize(records_) ? ", in " + Count(runs_, "run") : "",
      sampled_.ops.empty() ? "" : fmt::format(", {} on a sample of elements", sampled_.ops.size()),
      count(State::kWrong) == 0 ? "none" : Grouped(count(State::kWrong)))};
  if (!short_factors_.ops.empty()) {
    notes.push_back(fmt::format(
        "{} precision is used, as the program allows, in {} ({}), with errors of up to {:.2g}",
        factors_ == Factors::kTf32 ? "TF32" : "bf16",
        Count(std::ssize(short_factors_.ops), "product"), Example(short_factors_),
        short_factors_.error));
  }
  if (!narrow_sums_.ops.empty() && narrow_sums_.error <= kGrossError)
    notes.push_back(NarrowSumsText());
  for (size_t i = 0; i < model_.inputs.size(); ++i) {
    if (FinitenessOf(*model_.inputs[i]) != Finiteness::kHasNan) continue;
    notes.push_back(fmt::format("argument {} already has a NaN", i));
    break;
  }
  for (const auto& [kind, op] : first_not_finite_) {
    notes.push_back(fmt::format("the first {} arises in {}",
                                kind == Finiteness::kHasNan ? "NaN" : "infinity",
                                Example({{op}, op})));
  }
  return notes;
}

std::vector<std::string> Survey::Gaps() const {
  std::vector<std::string> gaps;
  gaps.reserve(unjudged_.size() + 1);
  if (narrow_sums_.error > kGrossError)
    gaps.push_back(NarrowSumsText() + ", which could hide a fault");
  for (const auto& [why, group] : unjudged_) {
    gaps.push_back(fmt::format("{} not judged ({}): {}", Count(std::ssize(group.ops), "op"),
                               Example(group), Printable(why)));
  }
  return gaps;
}

}  // namespace assay::models
