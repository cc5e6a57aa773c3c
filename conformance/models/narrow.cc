#include "assay/conformance/models/narrow.h"

#include <algorithm>

#include "assay/conformance/models/parts.h"

namespace assay::models {
namespace {

using Clock = std::chrono::steady_clock;

class Narrower {
 public:
  Narrower(Walker& walker, Narrowed start, const Attempt& attempt, Clock::time_point deadline)
      : walker_(walker), best_(std::move(start)), attempt_(attempt), deadline_(deadline) {}

  Narrowed Run() && {
    do {
      KeepWrongResult();
      DropOps();
    } while (EnterRegion());
    return std::move(best_);
  }

 private:
  bool IsOver() const { return Clock::now() > deadline_; }

  // Keeps the model if it fails alike.
  bool Try(Model ops, std::optional<ir::OpKind> enclosure = {}) {
    if (IsOver() || ops.main().body.results.empty()) return false;
    Narrowed candidate{std::move(ops), best_.enclosures};
    if (enclosure) candidate.enclosures.push_back(*enclosure);
    const std::optional<Failure> failure = attempt_(candidate.Program());
    if (!failure || !failure->IsLike(best_.failure)) return false;
    candidate.failure = *failure;
    best_ = std::move(candidate);
    return true;
  }

  void KeepWrongResult() {
    const std::vector<ir::ValueId>& results = best_.ops.main().body.results;
    if (best_.failure.kind == Failure::Kind::kWrong && results.size() > 1)
      Try(Returning(best_.ops, {results[best_.failure.miss.place.result]}));
  }

  // Constants go with their users.
  std::vector<size_t> Places() const {
    std::vector<size_t> places;
    for (size_t place = 0; place < best_.ops.ops().size(); ++place) {
      if (best_.ops.ops()[place].kind != ir::OpKind::kConstant) places.push_back(place);
    }
    return places;
  }

  // The results of the ops that go become inputs. The last ops go first, since they need none.
  bool DropStretch(size_t length) {
    const Model model = best_.ops;
    const Cutter cutter(model);
    const std::vector<size_t> all = Places();
    for (size_t end = all.size(); end > 0 && !IsOver(); end -= std::min(length, end)) {
      std::vector<size_t> kept = all;
      const auto stop = kept.begin() + static_cast<ptrdiff_t>(end);
      kept.erase(stop - static_cast<ptrdiff_t>(std::min(length, end)), stop);
      const Part part = cutter.Cut(kept);
      if (Try({part.module, walker_.ValuesOf(model, part.inputs)})) return true;
    }
    return false;
  }

  void DropOps() {
    for (size_t length = Places().size() / 2; length > 0;) {
      if (!DropStretch(length)) {
        length /= 2;
        continue;
      }
      KeepWrongResult();
      length = std::min(length, Places().size() / 2);
    }
  }

  // Tries runs of the regions by themselves, and then inside the plainest loop or branch.
  bool EnterRegion() {
    const Model model = best_.ops;
    if (IsOver() || std::ranges::none_of(model.ops(), RunsOtherOps, &ir::Op::kind)) return false;
    bool has_entered = false;
    const auto entered = [&](const ir::Op& op, int64_t run, const Model& region) {
      if (has_entered || region.ops().empty()) return;
      const bool can_enclose = run == 0 && !op.regions.empty();
      has_entered = Try(region) || (can_enclose && Try(region, op.kind));
    };
    walker_.Walk(model, Walker::kUnjudged, {}, {.entered = entered});
    return has_entered;
  }

  Walker& walker_;
  Narrowed best_;
  const Attempt& attempt_;
  Clock::time_point deadline_;
};

}  // namespace

Model Narrowed::Program() const {
  Model program = ops;
  for (size_t i = enclosures.size(); i-- > 0;) program = Enclosed(program, enclosures[i]);
  return program;
}

Narrowed Narrow(Walker& walker, const Model& model, const Failure& failure, const Attempt& attempt,
                std::chrono::duration<double> time) {
  const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(time);
  return Narrower(walker, {model, {}, failure}, attempt, deadline).Run();
}

}  // namespace assay::models
