#include "assay/conformance/models/compare.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "assay/conformance/models/parts.h"
#include "assay/conformance/models/survey.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::models {
namespace {

using Kind = Failure::Kind;

// How many ops run together in one window. Fusions are far shorter.
constexpr size_t kWindow = 64;
constexpr int kMostNarrowings = 8;

// The length of the next window. What lies beyond a horizon is run twice, so after one, a short
// window looks for the next before a whole one is tried.
class Stride {
 public:
  size_t most() const { return most_; }

  void CutTo(size_t length) {
    most_ = length;
    is_cut_ = true;
  }

  // For a window with no horizon. False if a longer one should be tried in its place.
  bool Takes(size_t length) {
    const bool was_short = !is_cut_ && length == most_ && most_ < kWindow;
    most_ = std::exchange(is_cut_, false) ? std::min(2 * length + 4, kWindow) : kWindow;
    return !was_short;
  }

 private:
  size_t most_ = kWindow;
  bool is_cut_ = false;
};

// Ops that are like the last of some that have failed. No later window has one, so that a cause
// which is in every layer is narrowed once, and does not hide others.
struct Likeness {
  ir::OpKind kind;
  ElementType type;
  std::optional<ir::OpKind> fed_by;
};

Likeness LikenessOf(const Model& part) {
  const ir::Op& last = part.ops().back();
  Likeness likeness{last.kind, TypeOf(part.main(), last)};
  const Cutter cutter(part);
  const std::vector<const ir::Op*> blamed = BlamedOps(part);
  for (const ir::ValueId operand : last.operands) {
    const ir::Op* const maker = cutter.MakerOf(operand);
    if (std::ranges::count(blamed, maker) > 0) likeness.fed_by = maker->kind;
  }
  return likeness;
}

// The largest difference in any result, over that result's largest magnitude.
double LargestChange(const SharedArrays& from, const SharedArrays& to) {
  double worst = 0;
  for (size_t k = 0; k < std::min(from.size(), to.size()); ++k) {
    if (*from[k] == *to[k]) continue;
    const Numbers before(*from[k]);
    const Numbers after(*to[k]);
    double size = 0;
    double change = 0;
    for (int64_t i = 0; i < before.size(); ++i) {
      const double distance = std::abs(after.At(i) - before.At(i));
      if (!std::isfinite(distance)) continue;
      size = std::max(size, std::abs(before.At(i)));
      change = std::max(change, distance);
    }
    if (change > 0) worst = std::max(worst, size > 0 ? change / size : HUGE_VAL);
  }
  return worst;
}

class Comparison {
 public:
  Comparison(Machine& machine, Inspector& inspector, const Profile& profile, std::string_view code,
             const Model& model, const Effort& effort)
      : machine_(machine),
        inspector_(inspector),
        walker_(inspector.walker()),
        profile_(profile),
        code_(code),
        model_(model),
        flat_(Inlined(model)),
        effort_(effort) {}

  Judgement Run() && {
    effort_.progress("running the whole model");
    whole_ = walker_.Execute(code_, model_, {.is_patient = true});
    if (!whole_.has_run && !whole_.failure) return {.notes = {"it was compiled, and not run"}};
    const Standings standings = JudgeEachOp();
    const bool is_suspect = whole_.failure || ExcessOf(standings) > 1;
    const bool is_explained =
        whole_.failure && std::ranges::any_of(judgement_.causes, [&](const Cause& cause) {
          return cause.part.failure.IsLike(*whole_.failure);
        });
    const bool is_loose = IsLoose(standings, whole_.results);
    const bool has_parts = flat_.ops().size() > kWindow || horizon_.ops() ||
                           std::ranges::any_of(flat_.ops(), RunsOtherOps, &ir::Op::kind);
    if ((is_suspect && !is_explained) || (is_loose && has_parts)) Sweep(flat_);
    if (is_suspect && !HasGraveCause()) ExplainWhole();
    if (!whole_.failure) NoteWhole(standings, is_suspect);
    return std::move(judgement_);
  }

 private:
  bool HasGraveCause() const {
    return std::ranges::any_of(judgement_.causes,
                               [&](const Cause& cause) { return cause.IsGrave(profile_); });
  }

  // If the model runs, it is no fault of the backend's that some part of it does not.
  bool Counts(const Failure& failure) const {
    return failure.kind == Kind::kWrong || whole_.failure.has_value();
  }

  Standings JudgeEachOp() {
    Survey survey(flat_, profile_);
    const size_t total =
        flat_.ops().size() - std::ranges::count(flat_.ops(), ir::OpKind::kConstant, &ir::Op::kind);
    const auto stepped = [&](const Step& step) {
      survey.Add(step);
      const size_t done = survey.records().size();
      effort_.progress(fmt::format("judging op {} of {}", done, std::max(done, total)));
    };
    const Values values =
        walker_.Walk(flat_, Walker::kJudgedWithShadows, inspector_.NextLeeway(false),
                     {.stepped = stepped, .passed = std::bind_front(&Horizon::Pass, &horizon_)});
    inspector_.Expect(survey.factors());
    judgement_ = {{}, survey.records(), survey.Notes(), survey.Gaps()};
    for (const Cause& cause : survey.causes()) {
      if (cause.IsGrave(profile_)) avoided_.push_back(LikenessOf(cause.part.ops));
      if (Counts(cause.part.failure)) {
        judgement_.causes.push_back(cause);
      } else {
        const std::string& why = cause.part.failure.message;
        judgement_.gaps.push_back(fmt::format("{} runs in the model, but not by itself: {}",
                                              cause.Name(), why.substr(0, why.find('\n'))));
      }
    }
    if (survey.factors() != Factors::kWhole && !whole_.failure) NoteCostOfPrecision();
    change_ = LargestChange(PlainArrays(values), whole_.results);
    return StandingsOf(whole_.results, values);
  }

  void NoteCostOfPrecision() {
    const Inspection precise = inspector_.Run(AtHighestPrecision(flat_), /*is_patient=*/true);
    if (precise.failure) return;
    judgement_.notes.push_back(fmt::format(
        "that precision changes the model's results by up to {:.2g}, from those at HIGHEST",
        LargestChange(precise.actual, whole_.results)));
  }

  void NoteWhole(const Standings& standings, bool is_suspect) {
    std::string note =
        change_ == 0 && !is_suspect
            ? "the whole run gives the same results"
            : fmt::format("the whole run's results differ from those by up to {:.2g}", change_);
    const bool is_whole = std::ranges::all_of(standings, &Standing::is_whole);
    if (is_suspect) {
      note += judgement_.causes.empty() ? ", which a closer look explains" : "";
    } else if (change_ > 0 && is_whole) {
      note +=
          fmt::format(", which is {:.0f}% of what rounding explains", 100 * ExcessOf(standings));
    }
    judgement_.notes.insert(judgement_.notes.begin() + 1, note);
    if (!is_whole)
      judgement_.notes.emplace_back(
          "some results of the whole run may be anything, and were not compared");
    if (windows_ > 0)
      judgement_.notes.push_back(
          fmt::format("{} of it also ran, each on its real operands", Count(windows_, "part")));
  }

  bool IsAvoided(const Model& model, const Cutter& cutter, const ir::Op& op) const {
    return std::ranges::any_of(avoided_, [&](const Likeness& likeness) {
      const auto is_like = [&](const ir::Op& each) {
        return each.kind == likeness.kind && TypeOf(model.main(), each) == likeness.type;
      };
      const auto feeds = [&](ir::ValueId value) {
        return cutter.MakerOf(value) != nullptr && cutter.MakerOf(value)->kind == likeness.fed_by;
      };
      bool found = is_like(op) && (!likeness.fed_by || std::ranges::any_of(op.operands, feeds));
      for (size_t i = 0; RunsOtherOps(op.kind) && i < op.regions.size(); ++i)
        ir::Walk(op.regions[i], [&](const ir::Op& inner) { found |= is_like(inner); });
      return found;
    });
  }

  // Compares one window of ops after another. Errors have less room to grow in a window than in the
  // model, so its bound is tighter; and a failure that one shows is nearly narrowed. A window with
  // a horizon is tried again up to it, and the next starts there, from the real values.
  void Sweep(const Model& model) {
    const Cutter cutter(model);
    const std::vector<ir::Op>& ops = model.ops();
    const auto is_avoided = [&](size_t place) { return IsAvoided(model, cutter, ops[place]); };
    const std::vector<std::vector<ir::ValueId>> last_uses = LastUses(model.main().body);
    std::unordered_map<ir::ValueId, SharedArray> values;
    for (size_t i = 0; i < model.inputs.size(); ++i)
      values[model.main().body.parameters[i]] = model.inputs[i];
    Stride stride;
    for (size_t next = 0; next < ops.size() && narrowings_ < kMostNarrowings;) {
      effort_.progress(fmt::format("comparing the ops from {} of {} on", next + 1, ops.size()));
      std::vector<size_t> window = {next};
      const bool is_tried = !is_avoided(next);
      while (is_tried && window.size() < stride.most() && window.back() + 1 < ops.size() &&
             !is_avoided(window.back() + 1))
        window.push_back(window.back() + 1);
      const Part part = cutter.Cut(window);
      Model piece{part.module};
      for (const ir::ValueId input : part.inputs) piece.inputs.push_back(values.at(input));

      const Inspection inspection =
          is_tried && !part.outputs.empty() ? Examine(piece) : Inspection();
      if (is_tried && std::ranges::any_of(window, is_avoided)) continue;
      if (const std::optional<size_t> clear = inspection.horizon.ops();
          clear && inspection.is_loose) {
        std::erase_if(window,
                      [&](size_t place) { return ops[place].kind == ir::OpKind::kConstant; });
        stride.CutTo(window[*clear - 1] + 1 - next);
        continue;
      }
      if (!stride.Takes(window.size())) continue;
      SharedArrays outputs = inspection.op_by_op;
      if (outputs.empty()) outputs = PlainArrays(walker_.Walk(piece, Walker::kUnjudged));
      for (size_t i = 0; i < outputs.size(); ++i) values[part.outputs[i]] = outputs[i];
      for (; next <= window.back(); ++next) {
        for (const ir::ValueId value : last_uses[next]) values.erase(value);
      }
    }
  }

  Inspection Examine(const Model& window) {
    ++windows_;
    Inspection inspection = inspector_.Compare(window, /*is_generous=*/false);
    if (inspection.failure && Counts(*inspection.failure)) {
      Explain(window, *inspection.failure, /*is_generous=*/false);
    } else if (inspection.is_loose && !inspection.horizon.ops() && !is_in_region_ &&
               std::ranges::any_of(window.ops(), RunsOtherOps, &ir::Op::kind)) {
      is_in_region_ = true;
      const auto entered = [&](const ir::Op& op, int64_t run, const Model& region) {
        if (run > 0) return;
        Sweep(region);
        const bool is_loop_body =
            op.kind == ir::OpKind::kWhile && region.main().body.results.size() == op.results.size();
        if (is_loop_body) Sweep(Enclosed(region, op.kind));
      };
      walker_.Walk(window, Walker::kUnjudged, {}, {.entered = entered});
      is_in_region_ = false;
    }
    return inspection;
  }

  Inspection Inspect(const Model& model, Kind kind, bool is_generous, bool is_patient) {
    return kind == Kind::kWrong ? inspector_.Compare(model, is_generous, is_patient)
                                : inspector_.Run(model, is_patient);
  }

  // Says whether the failure has a cause. If not, it is of a kind that a backend is allowed.
  bool Explain(const Model& model, const Failure& failure, bool is_generous) {
    ++narrowings_;
    const Attempt attempt = [&](const Model& part) {
      effort_.progress("narrowing a failure to " + Count(std::ssize(BlamedOps(part)), "op"));
      return Inspect(part, failure.kind, is_generous, /*is_patient=*/false).failure;
    };
    Cause cause{Cause::Scope::kOps, Narrow(walker_, model, failure, attempt, effort_.time)};
    const Model program = cause.part.Program();
    if (!cause.part.ops.ops().empty()) avoided_.push_back(LikenessOf(cause.part.ops));

    // An earlier program may have damaged the process.
    machine_.Restart();
    const Inspection again =
        Inspect(program, failure.kind, /*is_generous=*/true, /*is_patient=*/true);
    const bool is_wrong = failure.kind == Kind::kWrong;
    if (!again.failure && failure.kind == Kind::kTimeout) return false;
    if (is_wrong && !again.actual.empty() &&
        (!again.failure || inspector_.IsNearerToExact(program, again.actual))) {
      has_excused_ = true;
      judgement_.notes.push_back(fmt::format(
          "{} differs in the model from op by op, in a way that a backend may", cause.Name()));
      return false;
    }
    cause.is_flaky = !again.failure;
    cause.part.failure = again.failure.value_or(cause.part.failure);
    cause.error = again.error;
    if (std::ranges::count(judgement_.causes, cause.Key(), &Cause::Key) == 0)
      judgement_.causes.push_back(std::move(cause));
    return true;
  }

  std::optional<Failure> FailureOf(const Machine::Execution& run, bool is_generous) {
    return run.failure ? run.failure : inspector_.Compare(run.results, flat_, is_generous).failure;
  }

  // For a failure that no window shows.
  void ExplainWhole() {
    std::optional<Failure> failure;
    bool has_recurred = false;
    for (const bool is_generous : {false, true}) {
      if (!is_generous && (has_excused_ || whole_.failure)) continue;
      failure = FailureOf(whole_, is_generous);
      if (!failure) return;
      for (const Model* model : {&flat_, &model_}) {
        const Inspection again = Inspect(*model, failure->kind, is_generous, /*is_patient=*/true);
        if (!again.failure || !Counts(*again.failure)) continue;
        if (Explain(*model, *again.failure, is_generous)) return;
        has_recurred = failure->kind == Kind::kWrong;
        break;
      }
    }
    if (has_recurred || !failure) return;
    machine_.Restart();
    const bool is_flaky = !FailureOf(walker_.Execute(code_, model_, {.is_patient = true}), true);
    judgement_.causes.push_back(
        {.scope = Cause::Scope::kModel, .part = {flat_, {}, *failure}, .is_flaky = is_flaky});
  }

  Machine& machine_;
  Inspector& inspector_;
  Walker& walker_;
  const Profile& profile_;
  std::string_view code_;
  const Model& model_;
  const Model flat_;
  const Effort& effort_;
  Machine::Execution whole_;
  double change_ = 0;  // From the op-by-op results to the whole run's.
  Horizon horizon_;
  Judgement judgement_;
  std::vector<Likeness> avoided_;
  int64_t windows_ = 0;
  int narrowings_ = 0;
  bool has_excused_ = false;
  bool is_in_region_ = false;  // Its walk reaches the regions within it too.
};

}  // namespace

Judgement Compare(Machine& machine, Inspector& inspector, const Profile& profile,
                  std::string_view code, const Model& model, const Effort& effort) {
  return Comparison(machine, inspector, profile, code, model, effort).Run();
}

}  // namespace assay::models
