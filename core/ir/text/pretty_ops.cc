// The pretty syntax of ops. Most follow one form, with the keywords that ops.def gives:
//
//   name %a, %b, keyword = value {attributes} : types
#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/op_attributes.h"
#include "assay/core/ir/text/function_reader.h"

namespace assay::ir {
namespace {

// The dialects of StableHLO's test files, whose keywords are their attributes' names.
bool IsTestOp(const Op& op) {
  return op.name().starts_with("check.") || op.name().starts_with("interpreter.");
}

}  // namespace

Types FunctionReader::ReadPrettyOp(Op& op, bool has_results) {
  switch (op.kind) {
    case OpKind::kConstant:
      return ReadConstant(op);
    case OpKind::kReduce:
      return ReadReduce(op);
    case OpKind::kWhile:
      return ReadWhile(op);
    case OpKind::kManualComputation:
      return ReadManualComputation(op);
    case OpKind::kCall:
      op.attributes.Set("callee", Attribute::Symbol(in_.Symbol()));
      break;
    case OpKind::kCustomCall:
      op.attributes.Set("call_target_name", Attribute::String(in_.Symbol()));
      break;
    case OpKind::kComposite:
      op.attributes.Set("name", Attribute::String(in_.String()));
      break;
    case OpKind::kCompare:
      op.attributes.Set(
          "comparison_direction",
          Attribute::Enum("comparison_direction", std::string(in_.Word("a direction"))));
      in_.Expect(",");
      break;
    default:
      break;
  }
  if (IsReturn(op.name())) return ReadReturn(op);
  if (op.kind != OpKind::kUnknown || IsTestOp(op)) return ReadUsualForm(op, has_results);
  try {
    return ReadUsualForm(op, has_results);
  } catch (const Error&) {
    in_.Reject(
        op.location,
        fmt::format("the op {} is not supported; an unknown op can be read in the generic syntax",
                    op.name()),
        ErrorCode::kUnimplemented);
  }
}

Types FunctionReader::ReadUsualForm(Op& op, bool has_results) {
  if (in_.Peek() == '(') {
    in_.List("(", ")", [&] { ReadArgument(op); });
  } else if (in_.Peek() != ':' && in_.Peek() != '{') {
    do {
      ReadArgument(op);
    } while (in_.Accept(","));
  }

  if (op.kind == OpKind::kSlice) {
    ReadSliceRanges(op);
  } else if (op.kind == OpKind::kConvolution || op.kind == OpKind::kDynamicConv) {
    ReadConvolutionWindow(op);
  } else if (op.kind == OpKind::kShardingConstraint || op.kind == OpKind::kReshard) {
    op.attributes.Set("sharding", Attribute::Raw("#sdy.sharding" + std::string(in_.Bracketed())));
  } else if (op.kind == OpKind::kGetTupleElement) {
    in_.Expect("[");
    op.attributes.Set("index", Attribute::Integer(in_.Integer(), "i32"));
    in_.Expect("]");
  }
  attributes_.ReadOptionalDictionary(op.attributes);
  if (IsTestOp(op) && op.name().ends_with("_const")) return {};  // The constant carried the type.
  return ReadTrailingTypes(op, has_results);
}

void FunctionReader::ReadArgument(Op& op) {
  if (in_.Peek() == '%') {
    op.operands.push_back(ReadValue());
  } else if (in_.Peek() == '[' && op.kind == OpKind::kDotGeneral) {
    in_.List("[", "]", [&] { op.operands.push_back(ReadValue()); });
  } else if (in_.PeekWord() == "dense" && IsTestOp(op)) {
    op.attributes.Set("value", attributes_.ReadAttribute());
  } else {
    const Location where = in_.Here();
    ReadKeyword(op, in_.Word("an operand"), where);
  }
}

void FunctionReader::ReadKeyword(Op& op, std::string_view keyword, Location where) {
  if (op.kind == OpKind::kCompare) {
    op.attributes.Set("compare_type", Attribute::Enum("comparison_type", std::string(keyword)));
    return;
  }
  in_.Expect("=");
  if (op.kind == OpKind::kDotGeneral && ReadDotKeyword(op, keyword)) return;
  if (op.kind == OpKind::kReducePrecision && keyword == "format") {
    in_.Expect("e");
    op.attributes.Set("exponent_bits", Attribute::Integer(in_.Digits(), "i32"));
    in_.Expect("m");
    op.attributes.Set("mantissa_bits", Attribute::Integer(in_.Digits(), "i32"));
    return;
  }

  std::string name = IsTestOp(op) ? std::string(keyword) : "";
  for (const std::string& pair : SplitList(Info(op.kind).keywords)) {
    if (const std::vector<std::string> sides = Split(pair, '='); sides[0] == keyword)
      name = sides[1];
  }
  if (name.empty())
    in_.Reject(where, fmt::format("{} has no keyword '{}'", op.name(), keyword.substr(0, 40)));

  const char next = in_.Peek();
  if (next == '[') {
    op.attributes.Set(name, Attribute::Integers(attributes_.ReadIntegers()));
  } else if (next >= 'A' && next <= 'Z') {
    op.attributes.Set(name, Attribute::Enum(name, std::string(in_.Word("a name"))));
  } else if (next == '-' || (next >= '0' && next <= '9')) {
    // Not ReadAttribute, which would take the op's ": type" for the number's.
    const std::string_view number = in_.Number();
    const std::optional<int64_t> integer = ParseInteger(number);
    const std::optional<double> real = ParseDouble(number);
    if (!real) in_.Reject(where, fmt::format("{} needs a decimal number", keyword));
    op.attributes.Set(name,
                      integer ? Attribute::Integer(*integer) : Attribute::Float(*real, "f64"));
  } else {
    op.attributes.Set(name, attributes_.ReadAttribute());
  }
}

bool FunctionReader::ReadDotKeyword(Op& op, std::string_view keyword) {
  if (keyword == "precision") {
    std::vector<Attribute> items;
    in_.List("[", "]", [&] {
      items.push_back(Attribute::Enum("precision", std::string(in_.Word("a precision"))));
    });
    op.attributes.Set("precision_config", Attribute::List(std::move(items)));
  } else if (keyword == "algorithm") {
    op.attributes.Set("algorithm", attributes_.ReadStruct("stablehlo.dot_algorithm"));
  } else if (keyword == "batching_dims" || keyword == "contracting_dims") {
    DotAxes axes =
        op.attributes.Find("dot_dimension_numbers") != nullptr ? DotAxes::Of(op) : DotAxes();
    const bool batching = keyword == "batching_dims";
    (batching ? axes.lhs_batch : axes.lhs_contracting) = attributes_.ReadIntegers();
    in_.Expect("x");
    (batching ? axes.rhs_batch : axes.rhs_contracting) = attributes_.ReadIntegers();
    op.attributes.Set("dot_dimension_numbers", axes.ToAttribute());
  } else {
    return false;
  }
  return true;
}

void FunctionReader::ReadSliceRanges(Op& op) {
  Dims starts;
  Dims limits;
  Dims strides;
  in_.List("[", "]", [&] {
    starts.push_back(in_.Integer());
    in_.Expect(":");
    limits.push_back(in_.Integer());
    strides.push_back(in_.Accept(":") ? in_.Integer() : 1);
  });
  op.attributes.Set("start_indices", Attribute::Integers(std::move(starts)));
  op.attributes.Set("limit_indices", Attribute::Integers(std::move(limits)));
  op.attributes.Set("strides", Attribute::Integers(std::move(strides)));
}

void FunctionReader::ReadConvolutionWindow(Op& op) {
  in_.ExpectWord("dim_numbers");
  in_.Expect("=");
  op.attributes.Set("dimension_numbers", attributes_.ReadConvolutionLayout());
  in_.Expect(",");
  in_.ExpectWord("window");
  in_.Expect("=");
  in_.List("{", "}", [&] {
    const Location where = in_.Here();
    const std::string_view key = in_.Word("a property of the window");
    in_.Expect("=");
    Dims values;
    if (key == "pad") {
      in_.List("[", "]", [&] {
        const Dims pair = attributes_.ReadIntegers();
        if (pair.size() != 2) in_.Reject(where, "each padding must be [low, high]");
        values.insert(values.end(), pair.begin(), pair.end());
      });
      op.attributes.Set("padding", PaddingAttribute(values));
    } else if (key == "reverse") {
      in_.List("[", "]", [&] { values.push_back(attributes_.ReadAttribute().integer); });
      op.attributes.Set("window_reversal", Attribute::Integers(values, "i1"));
    } else if (key == "stride") {
      op.attributes.Set("window_strides", Attribute::Integers(attributes_.ReadIntegers()));
    } else if (key == "lhs_dilate" || key == "rhs_dilate") {
      op.attributes.Set(key == "lhs_dilate" ? "lhs_dilation" : "rhs_dilation",
                        Attribute::Integers(attributes_.ReadIntegers()));
    } else {
      in_.Reject(where, fmt::format("a window has no '{}'", key));
    }
  });
}

Types FunctionReader::ReadTrailingTypes(Op& op, bool has_results) {
  in_.Expect(":");
  Types types = in_.Peek() == '(' ? attributes_.ReadResultTypes() : attributes_.ReadBareTypes();
  if (in_.Accept("->")) {
    CheckOperands(op, types);
    return attributes_.ReadResultTypes();
  }
  if (types.empty()) in_.Expected("'->'");
  // These state only their result, and the verifier checks the operands against that.
  if (op.kind == OpKind::kComplex || op.kind == OpKind::kTuple || op.operands.empty()) return types;

  Types results = op.kind == OpKind::kOptimizationBarrier ? types : Types{types.back()};
  types.resize(std::max(types.size(), op.operands.size()), results.back());
  CheckOperands(op, types);
  return op.kind == OpKind::kUnknown && !has_results ? Types() : results;
}

// Its type is not its value's, so MLIR prints it as: () <{value = ...}> : () -> type.
Types FunctionReader::ReadQuantizedConstant(Op& op) {
  in_.Expect("(");
  in_.Expect(")");
  if (in_.Accept("<")) {
    attributes_.ReadOptionalDictionary(op.attributes);
    in_.Expect(">");
  }
  attributes_.ReadOptionalDictionary(op.attributes);
  return ReadSignatureOf(op);
}

Types FunctionReader::ReadConstant(Op& op) {
  if (in_.Peek() == '(') return ReadQuantizedConstant(op);
  attributes_.ReadOptionalDictionary(op.attributes);
  if (!in_.PeekWord().starts_with("dense") && in_.PeekWord() != "sparse")
    in_.Expected("dense<...>");
  const Scanner start = in_;
  Attribute value = attributes_.ReadAttribute();
  Type type = value.dense ? value.dense->type : Type();
  if (!value.dense) {  // Its type is opaque, and was kept only as part of the text.
    in_ = start;
    in_.Word("dense");
    in_.Bracketed();
    in_.Expect(":");
    type = attributes_.ReadType();
  }
  op.attributes.Set("value", std::move(value));
  return {type};
}

Types FunctionReader::ReadReturn(Op& op) {
  if (in_.Peek() != '%') return {};
  do {
    op.operands.push_back(ReadValue());
  } while (in_.Accept(","));
  in_.Expect(":");
  CheckOperands(op, attributes_.ReadBareTypes());
  return {};
}

Types FunctionReader::ReadReduce(Op& op) {
  std::vector<ValueId> initial;
  do {
    in_.Expect("(");
    op.operands.push_back(ReadValue());
    in_.ExpectWord("init");
    in_.Expect(":");
    initial.push_back(ReadValue());
    in_.Expect(")");
  } while (in_.Accept(","));
  op.operands.insert(op.operands.end(), initial.begin(), initial.end());

  Region& body = op.regions.emplace_back();
  if (in_.AcceptWord("applies")) {
    Op inner{.location = in_.Here()};
    inner.unknown_name = in_.Word("an op");
    inner.kind = FindOp(inner.unknown_name);
    const Type scalar = function_.types[initial[0]];
    body.parameters = {function_.NewValue(scalar), function_.NewValue(scalar)};
    body.results = {function_.NewValue(scalar)};
    inner.operands = body.parameters;
    inner.results = body.results;
    body.ops.push_back(std::move(inner));
  }
  in_.ExpectWord("across");
  in_.ExpectWord("dimensions");
  in_.Expect("=");
  op.attributes.Set("dimensions", Attribute::Integers(attributes_.ReadIntegers()));
  attributes_.ReadOptionalDictionary(op.attributes);
  Types results = ReadSignatureOf(op);
  if (!body.ops.empty()) return results;

  // The parameters are written in pairs, but the region takes all the left ones first.
  in_.ExpectWord("reducer");
  std::vector<Parameter> left;
  std::vector<Parameter> right;
  while (in_.Accept("(")) {
    left.push_back(ReadParameter());
    in_.Expect(",");
    right.push_back(ReadParameter());
    in_.Expect(")");
  }
  left.insert(left.end(), right.begin(), right.end());
  body = ReadRegion(std::move(left));
  return results;
}

Types FunctionReader::ReadManualComputation(Op& op) {
  ReadOperandList(op);
  const auto keep = [&](std::string_view name, std::string_view opening) {
    in_.ExpectWord(name);
    in_.Expect("=");
    op.attributes.Set(name, Attribute::Raw(fmt::format("{}{}>", opening, in_.Bracketed())));
  };
  keep("in_shardings", "#sdy.sharding_per_value<");
  keep("out_shardings", "#sdy.sharding_per_value<");
  keep("manual_axes", "#sdy<manual_axes");
  std::vector<Parameter> parameters;
  in_.List("(", ")", [&] { parameters.push_back(ReadParameter()); });
  op.regions.push_back(ReadRegion(std::move(parameters)));
  attributes_.ReadOptionalDictionary(op.attributes);
  return ReadTrailingTypes(op, /*has_results=*/true);
}

Types FunctionReader::ReadWhile(Op& op) {
  std::vector<Parameter> parameters;
  in_.List("(", ")", [&] {
    const Location where = in_.Here();
    const std::string_view name = in_.Identifier('%', "a loop variable");
    in_.Expect("=");
    op.operands.push_back(ReadValue());
    parameters.push_back({name, function_.types[op.operands.back()], where});
  });
  if (in_.Accept(":")) CheckOperands(op, attributes_.ReadBareTypes());
  if (in_.AcceptWord("attributes")) attributes_.ReadOptionalDictionary(op.attributes);
  in_.ExpectWord("cond");
  op.regions.push_back(ReadRegion(parameters));
  in_.ExpectWord("do");
  op.regions.push_back(ReadRegion(parameters));
  return function_.TypesOf(op.operands);
}

}  // namespace assay::ir
