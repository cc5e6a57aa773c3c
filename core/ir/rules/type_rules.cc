// What all rules share, and the rules of elementwise ops and of control flow.
#include "assay/core/ir/rules/type_rules.h"

#include <algorithm>
#include <array>

#include "assay/core/base/symbolic_dim.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/precision_attributes.h"
#include "assay/core/ir/sharding/reader.h"

namespace assay::ir {

const ArrayType& RuleInput::Operand(size_t index) const {
  Require(index < count(), "it needs at least {}",
          Count(static_cast<int64_t>(index) + 1, "operand"));
  const Type& type = function.types[op.operands[index]];
  if (!type.is_array()) Invalid("operand {} must be a tensor, not {}", index, type.ToString());
  return type.array;
}

const ArrayType& RuleInput::Declared(size_t index) const {
  Require(index < declared.size() && declared[index].is_array(), "result {} must be a tensor",
          index);
  return declared[index].array;
}

int64_t RuleInput::Axis(std::string_view name, int64_t rank) const {
  const int64_t axis = attributes().Integer(name);
  RequireAxes({axis}, rank, name);
  return axis;
}

Dims RuleInput::PerAxis(std::string_view name, int64_t rank) const {
  Dims values = attributes().Integers(name);
  Require(std::ssize(values) == rank, "{} must have one value for each of {} dimensions, not {}",
          name, rank, values.size());
  return values;
}

std::string_view RuleInput::Choice(std::string_view name, std::string_view choices) const {
  const std::string_view value = attributes().Text(name);
  const std::vector<std::string> known = SplitList(choices);
  if (std::ranges::find(known, value) == known.end())
    Invalid("{}", UnknownName(name, value, known));
  return value;
}

void RequireAxes(const Dims& axes, int64_t rank, std::string_view what) {
  std::vector<bool> seen(rank);
  for (const int64_t axis : axes) {
    Require(axis >= 0 && axis < rank, "{} in {} is not a dimension of an array of rank {}", axis,
            what, rank);
    Require(!seen[axis], "dimension {} is repeated in {}", axis, what);
    seen[axis] = true;
  }
}

void RequireSame(const ArrayType& a, const ArrayType& b) {
  if (a != b) Invalid("{} and {} must be the same type", a.ToString(), b.ToString());
}

Types InferResultTypes(const Op& op, const Function& function, const Types& declared) {
  static constexpr std::array kRules = {
#define ASSAY_OP(kind, name, operands, regions, types, rule, keywords) rules::rule,
#include "assay/core/ir/ops.def"
#undef ASSAY_OP
      rules::Declared};
  const OpInfo& info = Info(op.kind);
  const RuleInput in{op, function, declared};
  if (info.operands != OpInfo::kAny && info.operands != std::ssize(op.operands)) {
    Invalid("it needs {}, and has {}", Count(info.operands, "operand"), op.operands.size());
  }
  if (info.regions != OpInfo::kAny && info.regions != std::ssize(op.regions)) {
    Invalid("it needs {}, and has {}", Count(info.regions, "region"), op.regions.size());
  }
  const auto is_quantized = [&](ValueId id) { return function.types[id].is_quantized(); };
  if (!IsStructural(op.kind) && (std::ranges::any_of(op.operands, is_quantized) ||
                                 std::ranges::any_of(declared, &Type::is_quantized)))
    return InferQuantizedResultTypes(op, function, declared);
  if (!info.types.empty() && !info.Accepts(in.Operand(0).element)) {
    Invalid("it does not take {}", in.Operand(0).ToString());
  }
  Types results = kRules[static_cast<size_t>(op.kind)](in);
  for (const Type& type : results) {
    if (!IsSymbolic(type.array.dims)) type.array.Validate();
  }
  return results;
}

Types InferResultTypesAs(const Op& op, const Function& function, const Types& declared,
                         const std::function<Type(const Type&)>& view) {
  Function viewed;
  const auto copy = [&](std::vector<ValueId> values) {
    for (ValueId& value : values) value = viewed.NewValue(view(function.types[value]));
    return values;
  };
  Op outline{.kind = op.kind, .operands = copy(op.operands), .attributes = op.attributes};
  for (const Region& region : op.regions)
    outline.regions.push_back({copy(region.parameters), {}, copy(region.results)});
  Types results;
  std::ranges::transform(declared, std::back_inserter(results), view);
  return InferResultTypes(outline, viewed, results);
}

namespace rules {
namespace {

const ArrayType& CommonType(const RuleInput& in) {
  for (size_t i = 1; i < in.count(); ++i) RequireSame(in.Operand(0), in.Operand(i));
  return in.Operand(0);
}

void RequireScalarOrShape(const ArrayType& operand, const ArrayType& like) {
  if (!operand.dims.empty() && operand.dims != like.dims) {
    Invalid("{} must be a scalar or have the shape of {}", operand.ToString(), like.ToString());
  }
}

void RequireTypes(const Types& actual, const Types& expected, std::string_view what) {
  if (actual != expected)
    Invalid("{} must be {}, not {}", what, ToString(expected), ToString(actual));
}

}  // namespace

Types Same(const RuleInput& in) {
  ResultAccuracy::Of(in.op);
  return {CommonType(in)};
}

Types Part(const RuleInput& in) {
  return {ArrayType{PartType(in.Operand(0).element), in.Operand(0).dims}};
}

Types Predicate(const RuleInput& in) {
  return {ArrayType{ElementType::kBool, CommonType(in).dims}};
}

Types Convert(const RuleInput& in) {
  return {ArrayType{in.Declared().element, in.Operand(0).dims}};
}

Types Compare(const RuleInput& in) {
  in.Choice("comparison_direction", "EQ NE GE GT LE LT");
  if (in.attributes().Find("compare_type") != nullptr) {
    static constexpr std::array kByKind = {"NOTYPE UNSIGNED", "NOTYPE SIGNED", "NOTYPE UNSIGNED",
                                           "NOTYPE FLOAT TOTALORDER", "NOTYPE FLOAT"};
    in.Choice("compare_type", kByKind[static_cast<size_t>(Info(in.Operand(0).element).kind)]);
  }
  return Predicate(in);
}

Types Complex(const RuleInput& in) {
  const ArrayType& part = CommonType(in);
  Require(ByteWidth(part.element) >= 4, "the parts must be f32 or f64");
  return {ArrayType{ComplexType(part.element), part.dims}};
}

Types Clamp(const RuleInput& in) {
  for (const size_t bound : {0, 2}) {
    RequireScalarOrShape(in.Operand(bound), in.Operand(1));
    Require(in.Operand(bound).element == in.Operand(1).element,
            "the bounds must have the operand's element type");
  }
  return {in.Operand(1)};
}

Types Select(const RuleInput& in) {
  RequireScalarOrShape(in.Operand(0), in.Operand(1));
  RequireSame(in.Operand(1), in.Operand(2));
  return {in.Operand(1)};
}

Types ReducePrecision(const RuleInput& in) {
  Require(in.attributes().Integer("exponent_bits") >= 1 &&
              in.attributes().Integer("mantissa_bits") >= 0,
          "it needs at least 1 exponent bit and 0 mantissa bits");
  return Same(in);
}

Types Rng(const RuleInput& in) {
  const bool normal = in.Choice("rng_distribution", "UNIFORM NORMAL") == "NORMAL";
  RequireSame(in.Operand(0), in.Operand(1));
  Require(in.Operand(0).dims.empty(), "the distribution's parameters must be scalars");
  Require(!normal || IsFloat(in.Operand(0).element), "a normal distribution must be of floats");
  Require(in.Operand(2).dims == Dims{in.Declared().rank()},
          "the shape must have one value for each dimension");
  return {ArrayType{in.Operand(0).element, in.Declared().dims}};
}

Types RngBits(const RuleInput& in) {
  in.Choice("rng_algorithm", "DEFAULT THREE_FRY PHILOX");
  Require(in.Operand(0).rank() == 1, "the state must have rank 1");
  Require(IsInteger(in.Declared(1).element) || IsFloat(in.Declared(1).element),
          "the output must be of integers or floats");
  return {in.Operand(0), in.Declared(1)};
}

Types Declared(const RuleInput& in) {
  if (in.op.kind == OpKind::kCustomCall) in.attributes().Text("call_target_name");
  return IsPlacement(in.op) ? in.OperandTypes() : in.declared;
}

Types Forward(const RuleInput& in) { return in.OperandTypes(); }

Types ProcessId(const RuleInput& /*in*/) { return {ArrayType{ElementType::kU32, {}}}; }

Types AfterAll(const RuleInput& in) {
  RequireTypes(in.OperandTypes(), Types(in.count(), Type::Token()), "the operands");
  return {Type::Token()};
}

Types Tuple(const RuleInput& in) { return {Type::Tuple(in.OperandTypes())}; }

Types TupleElement(const RuleInput& in) {
  const Types& elements = in.function.types[in.op.operands[0]].elements;
  const int64_t index = in.attributes().Integer("index");
  Require(index >= 0 && index < std::ssize(elements), "the operand has no element {}", index);
  return {elements[index]};
}

Types Branch(const RuleInput& in) {
  RequireSame(in.Operand(0),
              {in.op.kind == OpKind::kIf ? ElementType::kBool : ElementType::kI32, {}});
  Require(!in.op.regions.empty(), "it needs a branch");
  Types results = in.function.TypesOf(in.op.regions[0].results);
  for (const Region& branch : in.op.regions) {
    Require(branch.parameters.empty(), "a branch takes no parameters");
    RequireTypes(in.function.TypesOf(branch.results), results, "each branch's results");
  }
  return results;
}

Types While(const RuleInput& in) {
  Types state = in.OperandTypes();
  const Region& condition = in.op.regions[0];
  const Region& body = in.op.regions[1];
  RequireTypes(in.function.TypesOf(condition.parameters), state, "the condition's parameters");
  RequireTypes(in.function.TypesOf(condition.results), {ArrayType{ElementType::kBool, {}}},
               "the condition's result");
  RequireTypes(in.function.TypesOf(body.parameters), state, "the body's parameters");
  RequireTypes(in.function.TypesOf(body.results), state, "the body's results");
  return state;
}

}  // namespace rules
}  // namespace assay::ir
