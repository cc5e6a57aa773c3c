#include "assay/conformance/programs/generate/coverage.h"

#include <fmt/format.h>

#include <algorithm>

#include "assay/conformance/programs/forms.h"
#include "assay/conformance/programs/generate/chain.h"
#include "assay/conformance/programs/generate/spread.h"

namespace assay::programs {
namespace {

using ir::OpKind;

std::string NameOf(OpKind op) {
  return (op == OpKind::kChloTan ? "chlo_" : "") + std::string(Info(op).short_name());
}

// The ops that compilers rewrite by their attributes.
bool IsStructured(const Rule& rule) {
  return rule.family != Family::kElementwise && rule.weight >= 1;
}

bool IsFormula(const Rule& rule) { return ir::IsElementwise(rule.op) && rule.op >= OpKind::kAcos; }

// How many programs to draw, and what makes one worth keeping.
struct Sieve {
  int draws = 0;
  int least = 0;  // This many are kept even if they add nothing.
  int most = 0;
  bool with_details = true;
  bool in_pairs = false;  // Two forms together count as something to cover, as each alone does.
};

// Its forms of the wished ops. Empty if it lacks one of the ops, or a link of the chain.
std::vector<std::string> GoalsOf(const Problem& problem, const Wish& wish, const Sieve& sieve) {
  const Traits traits = TraitsOf(problem, sieve.with_details);
  std::vector<std::string> goals;
  std::string previous;
  for (const OpKind op : wish.chain) {
    const std::string name(Info(op).short_name());
    if (!traits.contains(previous + name)) return {};
    previous = (op == OpKind::kTuple ? "get_tuple_element" : name) + ">";
    goals.push_back(name);
    for (auto form = traits.lower_bound(name + ".");
         form != traits.end() && form->starts_with(name + "."); ++form)
      goals.push_back(*form);
  }
  for (size_t i = 0, count = goals.size(); sieve.in_pairs && i < count; ++i) {
    for (size_t j = 0; j < i; ++j) goals.push_back(goals[j] + " " + goals[i]);
  }
  return goals;
}

// Of those drawn, the one that adds the most is kept, again and again.
void AddCovering(Inputs& random, const Wish& wish, const Sieve& sieve, Problems& kept) {
  std::vector<std::pair<Problem, std::vector<std::string>>> drawn;
  const int most_failures = 60 + 4 * sieve.draws;
  for (int failures = 0;
       std::ssize(drawn) < sieve.draws && failures < (drawn.empty() ? 60 : most_failures);) {
    std::optional<Candidate> problem = TryToGenerate(random, wish);
    std::vector<std::string> goals =
        problem ? GoalsOf(problem->problem, wish, sieve) : std::vector<std::string>();
    failures += goals.empty() ? 1 : 0;
    if (problem && !goals.empty())
      drawn.emplace_back(std::move(problem->problem), std::move(goals));
  }
  for (int count = 0; count < sieve.most && !drawn.empty(); ++count) {
    const auto best =
        std::ranges::max_element(drawn, {}, [](const auto& each) { return each.second.size(); });
    if (best->second.empty() && count >= sieve.least) return;
    kept.push_back(std::move(best->first));
    const Traits covered(best->second.begin(), best->second.end());
    drawn.erase(best);
    for (auto& [problem, goals] : drawn)
      std::erase_if(goals, [&](const std::string& goal) { return covered.contains(goal); });
  }
}

Problems Covering(Inputs& random, const Wish& wish, const Sieve& sieve) {
  Problems problems;
  AddCovering(random, wish, sieve, problems);
  return problems;
}

// The op after each other op. Rewrites of two structured ops depend on the attributes of both, so
// those get several programs.
Problems Pairs(Inputs& random, const Rule& consumer) {
  Problems problems;
  for (const Rule& producer : Rules()) {
    if (IsFormula(producer) || producer.weight < 0.1) continue;
    const bool are_structured = IsStructured(producer) && IsStructured(consumer);
    const Sieve sieve = are_structured ? Sieve{12, 3, 6, /*with_details=*/false, /*in_pairs=*/true}
                                       : Sieve{1, 1, 1};
    AddCovering(random, {.chain = {producer.op, consumer.op}, .long_size = 0}, sieve, problems);
  }
  return problems;
}

// The op after its own kind, and after those that it is known with.
Problems Kindred(Inputs& random, const Rule& consumer, int count) {
  std::vector<OpKind> producers = Counterparts(consumer.op);
  producers.push_back(consumer.op);
  Problems problems;
  for (const OpKind producer : producers) {
    const int share = IsStructured(consumer) && IsStructured(*FindRule(producer))
                          ? count
                          : std::max(count / 4, 1);
    AddCovering(random, {.chain = {producer, consumer.op}, .has_arguments = true, .long_size = 0},
                {share, share, share}, problems);
  }
  return problems;
}

Problems Sizes(Inputs& random, const Rule& rule) {
  Problems problems;
  for (const int64_t size : ThresholdSizes())
    AddCovering(random, {.chain = {rule.op}, .has_arguments = true, .long_size = size}, {1, 1, 1},
                problems);
  return problems;
}

// For `quick`: each form of the op once, on arguments and on constants, and its likeliest chains.
Problems Sample(Inputs& random, const Rule& rule) {
  Problems problems = Kindred(random, rule, IsStructured(rule) ? 12 : 8);
  const Sieve forms = IsStructured(rule) ? Sieve{150, 0, 30, true, true} : Sieve{6, 0, 2};
  AddCovering(random, {.chain = {rule.op}, .has_arguments = true, .may_be_huge = false}, forms,
              problems);
  AddCovering(random, {.chain = {rule.op}, .has_arguments = false, .long_size = 0}, {40, 0, 10},
              problems);
  return problems;
}

// Each op on the type, and then some longer programs.
Problems InNarrowType(Inputs& random, ElementType type) {
  Problems problems;
  for (const Rule& rule : Rules()) {
    if (IsFormula(rule) || rule.weight < 1 || !ir::OpInfo{.types = rule.kinds()}.Accepts(type))
      continue;
    const int count = IsStructured(rule) ? 4 : 1;
    AddCovering(random, {.chain = {rule.op}, .type = type, .may_be_huge = false, .narrow = type},
                {count, count, count}, problems);
  }
  for (int i = 0; i < 64; ++i)
    problems.push_back(Generate(random, {.may_be_huge = false, .narrow = type}).problem);
  return problems;
}

Topic SpreadTopic(const std::string& name, const Spread& spread, const Wish& wish, int count) {
  const auto make = [=](Inputs& random) {
    Problems problems;
    for (int i = 0; i < count; ++i)
      problems.push_back(GenerateSpread(random, spread, wish).problem);
    return problems;
  };
  return {name, false, make, spread.mesh ? spread.mesh->size() : spread.grid.size()};
}

void AddSpreadTopics(std::vector<Topic>& topics) {
  for (const Rule& rule : Rules()) {
    if (!IsStructured(rule) || rule.weight < 1) continue;
    for (const bool is_shardy : {true, false}) {
      const NamedMesh mesh{is_shardy ? Dims{2, 2} : Dims{2}, is_shardy};
      topics.push_back(
          SpreadTopic(fmt::format("{}/{}", is_shardy ? "shardy" : "gspmd", NameOf(rule.op)), {mesh},
                      {.chain = {rule.op}}, is_shardy ? 32 : 16));
    }
  }
  for (const Dims& axes : {Dims{2}, Dims{3}, Dims{2, 4}}) {
    const NamedMesh mesh{axes};
    topics.push_back(SpreadTopic(fmt::format("shardy/any_on_{}", mesh.size()), {mesh}, {}, 48));
  }
  for (const OpKind op : {OpKind::kAllGather, OpKind::kAllReduce, OpKind::kAllToAll,
                          OpKind::kCollectivePermute, OpKind::kReduceScatter}) {
    for (const ir::Grid grid : {ir::Grid{2, 1}, ir::Grid{1, 4}}) {
      topics.push_back(SpreadTopic(fmt::format("collectives/{}/{}", NameOf(op),
                                               grid.replicas > 1 ? "replicas" : "partitions"),
                                   {.grid = grid, .collective = op}, {}, 16));
    }
  }
}

}  // namespace

std::vector<Topic> Topics() {
  std::vector<Topic> topics;
  for (const ElementType type : NarrowTypesToGenerate()) {
    topics.push_back({"narrow/" + std::string(Name(type)), false,
                      [type](Inputs& random) { return InNarrowType(random, type); }});
  }
  for (const Rule& rule : Rules()) {
    const auto add = [&](const std::string& kind, const std::function<Problems(Inputs&)>& make) {
      topics.push_back({kind + "/" + NameOf(rule.op), kind == "sample", make});
    };
    const bool is_structured = IsStructured(rule);
    add("forms", [&rule, is_structured](Inputs& random) {
      return Covering(
          random, {.chain = {rule.op}, .has_arguments = true, .may_be_huge = false},
          is_structured ? Sieve{600, 100, 160, true, /*in_pairs=*/true} : Sieve{40, 0, 10});
    });
    add("constants", [&rule, is_structured](Inputs& random) {
      return Covering(random, {.chain = {rule.op}, .has_arguments = false, .long_size = 0},
                      is_structured ? Sieve{200, 30, 60, true, /*in_pairs=*/true}
                                    : Sieve{60, 0, 20, true, true});
    });
    if (IsFormula(rule) || rule.weight < 0.1 || Info(rule.op).operands == 0) continue;
    add("pairs", [&rule](Inputs& random) { return Pairs(random, rule); });
    if (is_structured || !Counterparts(rule.op).empty())
      add("chains", [&rule](Inputs& random) { return Kindred(random, rule, 40); });
    if ((is_structured && rule.family != Family::kControl) || rule.op == OpKind::kAdd)
      add("sizes", [&rule](Inputs& random) { return Sizes(random, rule); });
    if (rule.weight >= 3) add("sample", [&rule](Inputs& random) { return Sample(random, rule); });
  }
  AddSpreadTopics(topics);
  return topics;
}

}  // namespace assay::programs
