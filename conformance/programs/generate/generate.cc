#include "assay/conformance/programs/generate/generate.h"

#include <algorithm>
#include <array>

#include "assay/conformance/programs/forms.h"
#include "assay/conformance/programs/generate/chain.h"
#include "assay/conformance/programs/shrink/edits.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::programs {
namespace {

using ir::OpKind;

// Ops that a compiler fuses cost little more than one, so their chains are longer. A long program
// uses only a few rules, so that each meets itself and the others often.
std::vector<const Rule*> DrawPlan(Inputs& random) {
  constexpr std::array kCosts = {2, 3, 5, 6};  // By Family.
  const auto cost_of = [&](const Rule* rule) { return kCosts[static_cast<size_t>(rule->family)]; };
  std::vector<const Rule*> plan = {&AnyRule(random)};
  for (int left = random.Pick({0, 4, 6, 6, 6, 8, 8, 8, 10, 12, 16, 30});
       (left -= cost_of(plan.back())) > 0;)
    plan.push_back(plan.size() >= 5 ? random.Pick(plan) : &RuleAfter(random, *plan.back()));
  return plan;
}

// A type that suits the whole plan, if one is soon found.
ArrayType FirstType(Draft& draft, const std::vector<const Rule*>& plan, const Wish& wish) {
  Inputs& random = draft.random();
  ArrayType type;
  for (int tries = 0; tries < 6; ++tries) {
    type.element = wish.type.value_or(DrawType(random, plan[0]->kinds()));
    if (const std::optional<ElementType> narrow = draft.style().narrow;
        narrow && ir::OpInfo{.types = plan[0]->kinds()}.Accepts(*narrow) && random.Chance(0.8))
      type.element = *narrow;
    type.dims.resize(random.Pick({0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6}));
    const auto suits = [&](const Rule* rule) {
      const bool has_window =
          rule->op != OpKind::kConvolution || type.rank() > 2 || random.Chance(0.1);
      return rule->Takes(type) && has_window;
    };
    if (std::ranges::all_of(plan, suits)) break;
  }
  const bool is_long = wish.long_size > 0;
  type.dims = draft.Shape(std::max<int64_t>(type.rank(), is_long ? 1 : 0), is_long);
  return type;
}

// One op moves to a function of its own.
void MoveToFunction(Inputs& random, Problem& problem) {
  ir::Function& main = problem.module.functions[0];
  ir::Op& op = main.body.ops[random.Integer(0, std::ssize(main.body.ops) - 1)];
  ValueIds used = ir::UsedValues(op);
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  // Programs that share a module must not share a name.
  const std::string name = "f" + ShortDigest(std::to_string(random.Integer(0, INT64_MAX - 1)));
  ir::Function callee{name, /*is_public=*/false, {used, {op}, op.results}, main.types};
  op = {.kind = OpKind::kCall,
        .operands = used,
        .results = op.results,
        .attributes = {{"callee", ir::Attribute::Symbol(name)}}};
  if (random.Chance(0.4)) {
    op.kind = OpKind::kComposite;
    op.attributes = {{"name", ir::Attribute::String("assay." + name)},
                     {"decomposition", ir::Attribute::Symbol(name)}};
  }
  problem.module.functions.push_back(std::move(callee));
}

}  // namespace

std::optional<Candidate> TryToGenerate(Inputs& random, const Wish& wish) {
  Style style = Style::Draw(random);
  style.has_arguments = wish.has_arguments.value_or(style.has_arguments);
  if (wish.long_size) style.long_sizes.assign(wish.long_size > 0 ? 1 : 0, *wish.long_size);
  const auto is_huge = [](int64_t size) { return size > kLongestModerateAxis; };
  if (!wish.may_be_huge) std::erase_if(style.long_sizes, is_huge);
  style.narrow = wish.narrow;
  if (!style.narrow && wish.chain.empty() && !wish.type && random.Chance(0.08))
    style.narrow = random.Pick(NarrowTypesToGenerate());
  std::vector<const Rule*> plan;
  std::ranges::transform(wish.chain, std::back_inserter(plan), FindRule);
  if (plan.empty()) plan = DrawPlan(random);

  Draft draft(random, style);
  const ArrayType type = FirstType(draft, plan, wish);
  Values latest = draft.Try([&] { return Values{draft.Operand(type)}; });
  if (latest.empty()) return std::nullopt;
  Values results;
  bool has_op = false;
  for (const Rule* rule : plan) {
    const Values next = Extend(draft, *rule, latest[0]);
    if (next.empty() && (!wish.chain.empty() || !has_op)) return std::nullopt;
    if (next.empty()) continue;
    // A value with a second user is fused and rewritten differently.
    if (has_op && random.Chance(0.08)) results.push_back(latest[0]);
    has_op = true;
    const int64_t followed = random.Chance(0.8) ? 0 : random.Integer(0, std::ssize(next) - 1);
    for (int64_t i = 0; i < std::ssize(next); ++i) {
      if (i != followed && random.Chance(0.7)) results.push_back(next[i]);
    }
    latest = {next[followed]};
  }
  results.insert(results.begin(), latest[0]);
  Problem problem = std::move(draft).Finish(results);
  if (wish.chain.empty() && !problem.main().body.ops.empty() && random.Chance(0.03))
    MoveToFunction(random, problem);
  // The draft's oracle took each op in a region by itself, and had more work to spend.
  try {
    return Candidate(std::move(problem));
  } catch (const Error&) {
    return std::nullopt;
  }
}

Candidate Generate(Inputs& random, const Wish& wish) {
  while (true) {
    if (std::optional<Candidate> candidate = TryToGenerate(random, wish))
      return std::move(*candidate);
  }
}

}  // namespace assay::programs
