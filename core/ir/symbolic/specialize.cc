// One walk from the entry, in the order that the program would run. Each op's operands are static
// by the time that it is reached, so the verifier's rules give its results. Small integers whose
// values are known are carried along, and become constants only where an op that stays needs them.
#include "assay/core/ir/symbolic/specialize.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "assay/core/base/text.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/core/ir/rules/type_rules.h"
#include "assay/core/ir/symbolic/assertion.h"
#include "assay/core/ir/symbolic/jax_export.h"
#include "assay/core/ir/symbolic/pattern.h"
#include "assay/core/ir/symbolic/static_forms.h"

namespace assay::ir {
namespace {

using enum OpKind;
using Ids = std::vector<ValueId>;

constexpr int kMaxDepth = 300;  // Of calls and regions together.

bool IsAssertion(const Op& op) {
  return op.kind == kCustomCall && op.attributes.Text("call_target_name", "") == kShapeAssertion;
}

bool AnySymbolic(const Types& types) {
  return std::ranges::any_of(types, [](const Type& type) { return IsSymbolic(type); });
}

struct Argument {
  Type type;
  Integers elements;
};

// A function at one list of arguments. It does not take those that are known.
struct Copy {
  Function function;
  std::vector<Integers> results;
  bool is_used = false;
};

// What the functions of one module share.
class Copies {
 public:
  explicit Copies(const Module& module) : module_(module) {
    for (const Function& function : module.functions)
      originals_[function.name].function = &function;
  }

  const Module& module() const { return module_; }

  const Function& Original(std::string_view name) const {
    const auto found = originals_.find(name);
    Require(found != originals_.end(), "there is no function @{}", name);
    return *found->second.function;
  }

  Copy& Get(const Function& original, const std::vector<Argument>& arguments, int depth);

  void CountWork(const Op& op) {
    work_ += std::max<size_t>(op.results.size(), 1);
    if (work_ > kMaxInlinedValues) {
      Fail(ErrorCode::kResourceExhausted, "{}the program has over {} values once it is static",
           module_.Prefix({}), kMaxInlinedValues);
    }
  }

  std::vector<Function> TakeUsed() {
    std::vector<Function> used;
    for (Copy& copy : copies_) {
      if (copy.is_used) used.push_back(std::move(copy.function));
    }
    return used;
  }

 private:
  struct Source {
    const Function* function = nullptr;
    int names = 0;  // How many have been tried for its copies.
    std::unordered_map<std::string, Copy*> copies;
  };

  std::string NewName(Source& source) {
    const std::string& own = source.function->name;
    if (source.names++ == 0) return own;
    // What follows the last dot tells copies apart, so only an original can have the name.
    std::string name = fmt::format("{}.{}", own, source.names);
    while (originals_.contains(name)) name = fmt::format("{}.{}", own, ++source.names);
    return name;
  }

  const Module& module_;
  std::unordered_map<std::string_view, Source> originals_;
  std::deque<Copy> copies_;
  size_t work_ = 0;
};

// Writes one static function.
class Specializer {
 public:
  Specializer(Copies& copies, Copy& copy, int depth)
      : copies_(copies), copy_(copy), function_(copy.function), depth_(depth) {}

  void Run(const Function& original, const std::vector<Argument>& arguments) {
    Frame frame(original);
    Scope scope;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const ValueId value = NewValue(arguments[i].type, {arguments[i].elements});
      frame.values[original.body.parameters[i]] = value;
      if (arguments[i].elements) continue;
      scope.region.parameters.push_back(value);
      function_.parameter_attributes.push_back(i < original.parameter_attributes.size()
                                                   ? original.parameter_attributes[i]
                                                   : Attributes());
      if (i < original.parameter_names.size())
        function_.parameter_names.push_back(original.parameter_names[i]);
    }
    scope.region.results = Visit(frame, original.body, scope);
    for (const ValueId result : scope.region.results)
      copy_.results.push_back(facts_[result].elements);
    Materialize(scope.region.results, scope);
    function_.body = std::move(scope.region);
    RemoveDeadOps(function_);
  }

 private:
  // A function that is being read, and what each of its values has become.
  struct Frame {
    explicit Frame(const Function& function) : function(function), values(function.types.size()) {}

    Ids Map(Ids ids) const {
      for (ValueId& id : ids) id = values[id];
      return ids;
    }

    const Function& function;
    Ids values;
  };

  // A region that is being written. It has its own constants, because not every plugin lets the
  // region of a reduction or a sort use values from outside.
  struct Scope {
    Region region;
    std::unordered_map<ValueId, ValueId> constants;
  };

  ValueId NewValue(Type type, Fact fact = {}) {
    facts_.push_back(std::move(fact));
    return function_.NewValue(std::move(type));
  }

  // Replaces each known value with a constant.
  void Materialize(Ids& values, Scope& scope) {
    for (ValueId& value : values) {
      const Integers& elements = facts_[value].elements;
      if (!elements) continue;
      const auto [entry, is_new] = scope.constants.try_emplace(value);
      if (is_new) {
        Op constant{.kind = kConstant};
        constant.attributes.Set("value", ToConstant(function_.ArrayOf(value), *elements));
        entry->second = constant.results.emplace_back(NewValue(function_.types[value]));
        scope.region.ops.push_back(std::move(constant));
      }
      value = entry->second;
    }
  }

  Ids Emit(Op op, Types results, Scope& scope) {
    Materialize(op.operands, scope);
    for (Type& type : results) op.results.push_back(NewValue(std::move(type)));
    return scope.region.ops.emplace_back(std::move(op)).results;
  }

  // Gives the place to an error of the op's own. Those from its regions and callees have theirs.
  template <typename Step>
  decltype(auto) At(const Op& op, const Step& step) const {
    try {
      return step();
    } catch (const Error& error) {
      const std::string_view name =
          op.kind == kCustomCall ? op.attributes.Text("call_target_name", op.name()) : op.name();
      Fail(error.code(), "{}{}, at these shapes: {}", copies_.module().Prefix(op.location), name,
           error.what());
    }
  }

  // Writes the ops of `source` into `scope`, and gives what its results have become.
  Ids Visit(Frame& frame, const Region& source, Scope& scope) {
    if (++depth_ > kMaxDepth) {
      Fail(ErrorCode::kResourceExhausted, "{}calls and regions nest over {} deep",
           copies_.module().Prefix({}), kMaxDepth);
    }
    for (const Op& op : source.ops) {
      copies_.CountWork(op);
      const Ids results = VisitOp(frame, op, scope);
      At(op, [&] {
        const auto admits = [&](ValueId declared, ValueId made) {
          return Admits(frame.function.types[declared], function_.types[made]);
        };
        if (std::ranges::equal(op.results, results, admits)) return;
        Invalid("it would give {}, and is declared to give {}",
                ToString(function_.TypesOf(results)), ToString(frame.function.TypesOf(op.results)));
      });
      for (size_t i = 0; i < results.size(); ++i) frame.values[op.results[i]] = results[i];
    }
    --depth_;
    return frame.Map(source.results);
  }

  Ids VisitOp(Frame& frame, const Op& op, Scope& scope) {
    Ids operands = frame.Map(op.operands);
    if (op.kind == kCall || op.kind == kComposite) return VisitCall(op, operands, scope);
    if (IsAssertion(op)) {
      Check(op, operands);
      return {};
    }
    if (const Region* const taken = TakenBranch(op, operands)) return Visit(frame, *taken, scope);
    if (op.kind == kWhile && NeverRuns(frame, op, operands)) return operands;

    Draft draft{{op.kind,
                 op.unknown_name,
                 std::move(operands),
                 {},
                 op.attributes,
                 {},
                 op.location,
                 op.origin},
                frame.function.TypesOf(op.results),
                function_,
                facts_};
    At(op, [&] { MakeStatic(draft); });
    VisitRegions(frame, op, draft.op);
    VisitCalledComputations(op, draft.op);
    Types types = At(op, [&] { return ResultTypes(draft); });
    Fact fact = At(op, [&] { return Deduce(draft.op, types); });
    if (fact.elements) return {NewValue(std::move(types[0]), std::move(fact))};
    Ids results = Emit(std::move(draft.op), std::move(types), scope);
    if (fact.base >= 0) facts_[results[0]] = std::move(fact);
    for (size_t i = 0; op.kind == kWhile && i < results.size(); ++i) {
      if (IsInvariant(op, i)) results[i] = frame.values[op.operands[i]];
    }
    return results;
  }

  void Check(const Op& op, const Ids& operands) const {
    const Dims values = At(op, [&] {
      Require(!operands.empty(), "it needs a condition");
      Dims known;
      for (const ValueId operand : operands) {
        const Integers& elements = facts_[operand].elements;
        if (!elements || elements->size() != 1)
          Unimplemented(
              "its operands must be scalars that follow from the arguments' shapes alone");
        known.push_back(elements->front());
      }
      op.attributes.Text("error_message");
      return known;
    });
    if (values[0] != 0) return;
    Invalid("{}a shape constraint is broken: {}", copies_.module().Prefix({}),
            FillMessage(op.attributes.Text("error_message"), {values.begin() + 1, values.end()}));
  }

  // The others are dropped unread: they may be for another platform, or for other sizes.
  const Region* TakenBranch(const Op& op, const Ids& operands) const {
    if ((op.kind != kCase && op.kind != kIf) || operands.size() != 1 || op.regions.empty())
      return nullptr;
    const Integers& known = facts_[operands[0]].elements;
    if (!known || known->size() != 1) return nullptr;
    const auto index = static_cast<size_t>(op.kind == kIf ? 1 - known->front() : known->front());
    const Region& taken = op.regions[std::min(index, op.regions.size() - 1)];
    return taken.parameters.empty() ? &taken : nullptr;
  }

  // The body of a loop over no rows may not fit them.
  bool NeverRuns(Frame& frame, const Op& loop, const Ids& operands) {
    if (loop.regions.size() != 2 || loop.regions[0].parameters.size() != operands.size())
      return false;
    const Region& condition = loop.regions[0];
    if (std::ranges::any_of(condition.ops, [](const Op& op) { return !op.regions.empty(); }))
      return false;
    for (size_t i = 0; i < operands.size(); ++i)
      frame.values[condition.parameters[i]] = operands[i];
    Scope trial;
    const Ids results = Visit(frame, condition, trial);
    return trial.region.ops.empty() && results.size() == 1 &&
           facts_[results[0]].elements == Dims{0};
  }

  static bool IsInvariant(const Op& loop, size_t place) {
    const Region& body = loop.regions.back();
    return place < body.parameters.size() && place < body.results.size() &&
           body.parameters[place] == body.results[place];
  }

  Region VisitRegion(Frame& frame, const Region& source, const std::vector<Argument>& arguments) {
    Scope scope;
    for (size_t i = 0; i < arguments.size(); ++i) {
      scope.region.parameters.push_back(NewValue(arguments[i].type, {arguments[i].elements}));
      frame.values[source.parameters[i]] = scope.region.parameters.back();
    }
    scope.region.results = Visit(frame, source, scope);
    Materialize(scope.region.results, scope);
    return std::move(scope.region);
  }

  // For a region or a function whose parameters nothing but their declarations give types to.
  std::vector<Argument> AsDeclared(const Op& op, const Function& function,
                                   const Region& region) const {
    std::vector<Argument> arguments;
    for (const Type& type : function.TypesOf(region.parameters)) {
      if (IsSymbolic(type))
        At(op, [&] {
          Unimplemented("the shape of its parameter {} cannot be worked out", type.ToString());
        });
      arguments.push_back({type});
    }
    return arguments;
  }

  void VisitRegions(Frame& frame, const Op& op, Op& written) {
    for (const Region& region : op.regions) {
      std::vector<Argument> arguments;
      if (op.kind == kWhile && region.parameters.size() == written.operands.size()) {
        for (const ValueId operand : written.operands) {
          arguments.push_back({function_.types[operand], IsInvariant(op, arguments.size())
                                                             ? facts_[operand].elements
                                                             : std::nullopt});
        }
      } else {
        arguments = AsDeclared(op, frame.function, region);
      }
      written.regions.push_back(VisitRegion(frame, region, arguments));
    }
  }

  void VisitCalledComputations(const Op& op, Op& written) {
    if (op.kind != kCustomCall) return;
    std::optional<Attribute> list = written.attributes.Take("called_computations");
    if (!list) return;
    for (Attribute& symbol : list->items) {
      const Function& callee = *At(op, [&] { return &copies_.Original(symbol.text); });
      const std::vector<Argument> arguments = AsDeclared(op, callee, callee.body);
      if (written.kind == kCustomCall) {
        Copy& copy = copies_.Get(callee, arguments, depth_);
        copy.is_used = true;
        symbol.text = copy.function.name;
      } else {
        Frame inner(callee);
        written.regions.push_back(VisitRegion(inner, callee.body, arguments));
      }
    }
    if (written.kind == kCustomCall)
      written.attributes.Set("called_computations", std::move(*list));
  }

  Ids VisitCall(const Op& op, const Ids& operands, Scope& scope) {
    const Function& callee = copies_.Original(op.callee());
    std::vector<Argument> arguments;
    for (const ValueId operand : operands)
      arguments.push_back({function_.types[operand], facts_[operand].elements});
    Copy& copy = copies_.Get(callee, arguments, depth_);
    Op call{.kind = op.kind,
            .operands = operands,
            .attributes = op.attributes,
            .location = op.location,
            .origin = op.origin};
    std::erase_if(call.operands,
                  [&](ValueId operand) { return facts_[operand].elements.has_value(); });
    // Without all its operands, a composite is no longer the op that its name says.
    if (op.kind == kComposite && call.operands.size() == operands.size()) {
      call.attributes.Set("decomposition", Attribute::Symbol(copy.function.name));
    } else {
      call.kind = kCall;
      call.attributes = {{"callee", Attribute::Symbol(copy.function.name)}};
    }
    const Region& body = copy.function.body;
    const bool is_constant =
        std::ranges::all_of(copy.results, &Integers::has_value) &&
        std::ranges::all_of(body.ops, [](const Op& each) { return each.kind == kConstant; });
    copy.is_used |= !is_constant;
    const Types types = copy.function.TypesOf(body.results);
    Ids results = is_constant ? Ids(types.size()) : Emit(std::move(call), types, scope);
    for (size_t i = 0; i < results.size(); ++i) {
      if (copy.results[i]) results[i] = NewValue(types[i], {copy.results[i]});
    }
    return results;
  }

  Types ResultTypes(Draft& draft) const {
    const Op& op = draft.op;
    Types& declared = draft.declared;
    const auto is_unsized = [&](ValueId id) {
      return function_.types[id].FindUnsized() != nullptr;
    };
    if (!AnySymbolic(declared)) {
      // The verifier takes these on trust too.
      if (std::ranges::any_of(op.operands, is_unsized) ||
          std::ranges::any_of(declared, &Type::FindUnsized))
        return std::move(declared);
      return InferResultTypes(op, function_, declared);
    }
    constexpr std::array kNeedShapes = {kUnknown, kCustomCall, kBroadcastInDim, kConstant,
                                        kIota,    kReshape,    kRngBitGenerator};
    if (std::ranges::find(kNeedShapes, op.kind) != kNeedShapes.end())
      Unimplemented("nothing says what shape its {} has", ToString(declared));
    // The other rules read only an element type.
    for (Type& type : declared) {
      if (type.kind != Type::Kind::kSymbolic && type.kind != Type::Kind::kOpaque) continue;
      if (!Pattern::Of(type)) Unimplemented("the type {} is not supported", type.ToString());
      type.kind = type.is_quantized() ? Type::Kind::kQuantized : Type::Kind::kArray;
      type.array.dims.clear();
      type.is_ranked = true;
    }
    return InferResultTypes(op, function_, declared);
  }

  // What is known of the op's one result.
  Fact Deduce(const Op& op, const Types& results) const {
    if (results.size() != 1 || !IsFoldable(results[0])) return {};
    if (op.kind == kGetDimensionSize && op.operands.size() == 1 &&
        function_.types[op.operands[0]].is_array()) {
      const int64_t size =
          function_.ArrayOf(op.operands[0]).dims[op.attributes.Integer("dimension")];
      Require(size <= INT32_MAX, "a size of {} does not fit in its i32", size);
      return {Dims{size}};
    }
    std::vector<const Dims*> known;
    for (const ValueId operand : op.operands) {
      if (const Integers& elements = facts_[operand].elements) known.push_back(&*elements);
    }
    if (known.size() == op.operands.size()) return {Fold(op, function_, known, results[0].array)};
    if (op.kind != kAdd || known.size() != 1) return {};
    return {.base = op.operands[facts_[op.operands[0]].elements ? 1 : 0], .offset = *known[0]};
  }

  Copies& copies_;
  Copy& copy_;
  Function& function_;
  std::vector<Fact> facts_;  // Of each of its values.
  int depth_;
};

Copy& Copies::Get(const Function& original, const std::vector<Argument>& arguments, int depth) {
  std::string key;
  for (const auto& [type, elements] : arguments)
    key += type.ToString() + (elements ? assay::ToString(*elements) : ",");
  Source& source = originals_.at(original.name);
  if (const auto found = source.copies.find(key); found != source.copies.end())
    return *found->second;
  Copy& copy = copies_.emplace_back(Function{.name = NewName(source),
                                             .is_public = false,
                                             .attributes = original.attributes,
                                             .result_attributes = original.result_attributes,
                                             .location = original.location});
  Specializer(*this, copy, depth).Run(original, arguments);
  source.copies[key] = &copy;
  return copy;
}

}  // namespace

bool IsSymbolic(const Module& module) {
  return std::ranges::any_of(module.functions, [](const Function& function) {
    bool found = AnySymbolic(function.types);
    Walk(function.body, [&](const Op& op) { found |= IsAssertion(op); });
    return found;
  });
}

void RequireArguments(const Module& module, std::span<const ArrayType> arguments) {
  const Function& entry = module.Entry();
  const Types wanted = entry.TypesOf(entry.body.parameters);
  if (arguments.size() != wanted.size()) {
    Invalid("it takes {}, and was given {}{}", Count(std::ssize(wanted), "argument"),
            arguments.size(), ExplainArgumentCount(module, arguments.size()));
  }
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (!Pattern::Of(wanted[i]))
      Unimplemented("argument {} is a {}, which is not an array that Assay knows", i,
                    wanted[i].ToString());
    if (!Admits(wanted[i], arguments[i]))
      Invalid("argument {} must be a {}, not a {}", i, wanted[i].ToString(),
              arguments[i].ToString());
    arguments[i].Validate();
  }
}

Module Specialize(const Module& module, std::span<const ArrayType> arguments) {
  RequireArguments(module, arguments);
  std::vector<Argument> given;
  const Function& original = module.Entry();
  for (const Type& declared : original.TypesOf(original.body.parameters))
    given.push_back({WithShape(declared, arguments[given.size()].dims)});
  Copies copies(module);
  Copy& entry = copies.Get(original, given, 0);
  entry.is_used = entry.function.is_public = true;
  entry.function.name = "main";
  Module result{module.name, module.source, module.attributes, copies.TakeUsed(), module.meshes};
  result.attributes.Take("jax.uses_shape_polymorphism");
  return result;
}

}  // namespace assay::ir
