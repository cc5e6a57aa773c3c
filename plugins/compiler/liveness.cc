#include "assay/plugins/compiler/liveness.h"

#include <algorithm>
#include <set>

namespace assay::compiler {
namespace {

using LiveSet = std::set<Slot>;

Slots Difference(const LiveSet& a, const LiveSet& b) {
  Slots slots;
  std::ranges::set_difference(a, b, std::back_inserter(slots));
  return slots;
}

void ReleaseFirst(Steps& steps, Slots slots) {
  if (!slots.empty()) steps.insert(steps.begin(), Step{Release{std::move(slots)}});
}

// What a step reads, and what it gives a new value to.
struct Effect {
  Slots uses;
  Slots definitions;
};

Effect EffectOf(const Step& step);

// What the steps read before they define it.
LiveSet UpwardUses(const Steps& steps, LiveSet live = {}) {
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    const Effect effect = EffectOf(*step);
    for (const Slot slot : effect.definitions) live.erase(slot);
    live.insert(effect.uses.begin(), effect.uses.end());
  }
  return live;
}

struct EffectFinder {
  Effect operator()(const Allocate& step) const { return {{}, {step.slot}}; }
  Effect operator()(const LoadConstant& step) const { return {{}, {step.slot}}; }
  Effect operator()(const Launch& step) const { return {step.buffers, {}}; }
  Effect operator()(const Call& step) const { return {step.buffers, {}}; }
  Effect operator()(const Serve& step) const { return {step.operands, step.results}; }
  Effect operator()(const Share& step) const { return {step.from, step.to}; }
  Effect operator()(const MakeWritable& step) const { return {{step.slot}, {}}; }
  Effect operator()(const Release& /*step*/) const { return {}; }
  Effect operator()(const Loop& step) const {
    LiveSet after_condition = UpwardUses(step.body);
    after_condition.insert(step.predicate);
    const LiveSet uses = UpwardUses(step.condition, std::move(after_condition));
    return {{uses.begin(), uses.end()}, {}};
  }
  Effect operator()(const Repeat& step) const {
    const LiveSet uses = UpwardUses(step.body);
    return {{uses.begin(), uses.end()}, {}};
  }
  Effect operator()(const Branch& step) const {
    Effect effect{{step.selector}, step.results};
    for (const Steps& branch : step.branches)
      std::ranges::copy(UpwardUses(branch), std::back_inserter(effect.uses));
    return effect;
  }
};

Effect EffectOf(const Step& step) { return std::visit(EffectFinder(), step.action); }

LiveSet InsertReleases(Steps& steps, LiveSet live);

// Returns what may still be held when the loop ends.
LiveSet InsertInLoop(Loop& loop, const LiveSet& after, const Effect& effect) {
  LiveSet at_head = after;
  at_head.insert(effect.uses.begin(), effect.uses.end());
  const LiveSet at_body = InsertReleases(loop.body, at_head);
  LiveSet at_test = at_body;
  at_test.insert(after.begin(), after.end());
  at_test.insert(loop.predicate);
  InsertReleases(loop.condition, at_test);
  ReleaseFirst(loop.body, Difference(at_test, at_body));
  return at_test;
}

LiveSet InsertInRepeat(Repeat& repeat, const LiveSet& after, const Effect& effect) {
  LiveSet at_head = after;
  at_head.insert(effect.uses.begin(), effect.uses.end());
  const LiveSet at_body = InsertReleases(repeat.body, at_head);
  ReleaseFirst(repeat.body, Difference(at_head, at_body));
  return at_head;
}

void InsertInBranch(Branch& branch, const LiveSet& after, const Effect& effect) {
  // To copy all that is live would make a long chain of branches quadratic.
  LiveSet kept;
  for (const Slots& slots : {effect.uses, effect.definitions})
    std::ranges::copy_if(slots, std::inserter(kept, kept.end()),
                         [&](Slot slot) { return after.contains(slot); });
  for (Steps& steps : branch.branches) {
    const LiveSet needed = InsertReleases(steps, kept);
    ReleaseFirst(steps, Difference({effect.uses.begin(), effect.uses.end()}, needed));
  }
}

// `live` is what is needed after the steps. Returns what is needed before them.
LiveSet InsertReleases(Steps& steps, LiveSet live) {
  Steps reversed;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    const Effect effect = EffectOf(*step);
    LiveSet held(effect.uses.begin(), effect.uses.end());
    held.insert(effect.definitions.begin(), effect.definitions.end());
    if (auto* const loop = std::get_if<Loop>(&step->action))
      held = InsertInLoop(*loop, live, effect);
    if (auto* const repeat = std::get_if<Repeat>(&step->action))
      held = InsertInRepeat(*repeat, live, effect);
    if (auto* const branch = std::get_if<Branch>(&step->action))
      InsertInBranch(*branch, live, effect);

    std::erase_if(held, [&](Slot slot) { return live.contains(slot); });
    if (!held.empty()) reversed.push_back({Release{{held.begin(), held.end()}}});
    for (const Slot slot : effect.definitions) live.erase(slot);
    live.insert(effect.uses.begin(), effect.uses.end());
    reversed.push_back(std::move(*step));
  }
  std::ranges::reverse(reversed);
  steps = std::move(reversed);
  return live;
}

}  // namespace

void ReleaseDeadSlots(Plan& plan) {
  InsertReleases(plan.steps, {plan.results.begin(), plan.results.end()});
}

}  // namespace assay::compiler
