#include "assay/core/ir/text/function_reader.h"

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::ir {
namespace {

std::vector<Attributes> TakeDictionaries(Attributes& attributes, std::string_view name) {
  std::vector<Attributes> dictionaries;
  if (const auto list = attributes.Take(name)) {
    for (const Attribute& item : list->items) dictionaries.push_back(item.fields);
  }
  return dictionaries;
}

void DeclareValues(const Signature& signature, Function& function) {
  for (const Type& type : signature.operands)
    function.body.parameters.push_back(function.NewValue(type));
  for (const Type& type : signature.results)
    function.body.results.push_back(function.NewValue(type));
}

}  // namespace

void DeclareStatedValues(Function& function) {
  const Attribute* const stated = function.attributes.Find("function_type");
  if (stated == nullptr) Invalid("this function has no function_type");
  Scanner scanner(stated->text, "", 1);
  DeclareValues(AttributeReader(scanner).ReadSignature(), function);
}

bool IsReturn(std::string_view op_name) {
  return op_name == "return" || op_name == "func.return" || op_name == "stablehlo.return" ||
         op_name == "sdy.return";
}

void ApplyFunctionAttributes(Function& function) {
  Attributes& attributes = function.attributes;
  const auto text = [&](std::string_view name) {
    return attributes.Take(name).value_or(Attribute()).text;
  };
  function.name = text("sym_name");
  if (function.name.empty()) Invalid("this function has no sym_name");
  const std::string visibility = text("sym_visibility");
  function.is_public = visibility.empty() || visibility == "public";
  function.parameter_attributes = TakeDictionaries(attributes, "arg_attrs");
  function.result_attributes = TakeDictionaries(attributes, "res_attrs");
  const Signature actual{function.TypesOf(function.body.parameters),
                         function.TypesOf(function.body.results)};
  if (text("function_type") != actual.ToString())
    Invalid("the function_type of @{} must be {}, as its body is", function.name,
            actual.ToString());
  if (function.parameter_attributes.size() > actual.operands.size() ||
      function.result_attributes.size() > actual.results.size())
    Invalid("@{} has attributes for more parameters or results than it has", function.name);
}

Function FunctionReader::ReadPretty(Location where) {
  function_.location = where;
  function_.is_public = !in_.AcceptWord("private") && !in_.AcceptWord("nested");
  in_.AcceptWord("public");
  function_.name = in_.Symbol();
  std::vector<Parameter> parameters;
  in_.List("(", ")", [&] {
    parameters.push_back(ReadParameter(&function_.parameter_attributes.emplace_back()));
  });
  Types results;
  if (in_.Accept("->")) {
    if (in_.Peek() != '(') {
      results.push_back(attributes_.ReadType());
    } else {
      in_.List("(", ")", [&] {
        results.push_back(attributes_.ReadType());
        attributes_.ReadOptionalDictionary(function_.result_attributes.emplace_back());
      });
    }
  }
  if (in_.AcceptWord("attributes")) attributes_.ReadOptionalDictionary(function_.attributes);
  if (bodies_ == Bodies::kSkip) {
    if (in_.Peek() == '{') in_.Bracketed();  // A declaration has none.
    Signature signature{.results = std::move(results)};
    for (const Parameter& parameter : parameters) signature.operands.push_back(parameter.type);
    DeclareValues(signature, function_);
    return std::move(function_);
  }
  function_.body = ReadRegion(std::move(parameters), /*is_body=*/true);
  CheckResults(results);
  return std::move(function_);
}

Function FunctionReader::ReadGeneric(Location where) {
  function_.location = where;
  Attributes& attributes = function_.attributes;
  in_.Expect("(");
  in_.Expect(")");
  ReadProperties(attributes);
  in_.Expect("(");
  if (bodies_ == Bodies::kSkip) {
    in_.Bracketed();
  } else {
    function_.body = ReadRegion({}, /*is_body=*/true);
  }
  in_.Expect(")");
  attributes_.ReadOptionalDictionary(attributes);
  in_.Expect(":");
  attributes_.ReadSignature();

  try {
    if (bodies_ == Bodies::kSkip) DeclareStatedValues(function_);
    ApplyFunctionAttributes(function_);
  } catch (const Error& error) {
    in_.Reject(where, error.what());
  }
  return std::move(function_);
}

void FunctionReader::CheckResults(const Types& stated) {
  if (const Types actual = function_.TypesOf(function_.body.results); actual != stated) {
    in_.Reject(function_.location, fmt::format("@{} is declared to return {}, but returns {}",
                                               function_.name, ToString(stated), ToString(actual)));
  }
}

FunctionReader::Parameter FunctionReader::ReadParameter(Attributes* attributes) {
  Parameter parameter{.where = in_.Here()};
  parameter.name = in_.Identifier('%', "a parameter");
  in_.Expect(":");
  parameter.type = attributes_.ReadType();
  if (attributes != nullptr) attributes_.ReadOptionalDictionary(*attributes);
  parameter.debug_location = attributes_.ReadLocation();
  return parameter;
}

void FunctionReader::Define(std::string_view name, Group group, Location where) {
  if (!names_.emplace(name, group).second)
    in_.Reject(where, fmt::format("%{} is defined twice", name));
  defined_.push_back(name);
}

Region FunctionReader::ReadRegion(std::vector<Parameter> parameters, bool is_body) {
  const Scanner::Nested nested(in_, Scanner::kRegions);
  in_.Expect("{");
  if (in_.Peek() == '^' && parameters.empty()) {
    in_.Identifier('^', "a block's label");
    if (in_.Peek() == '(') in_.List("(", ")", [&] { parameters.push_back(ReadParameter()); });
    in_.Expect(":");
  }
  if (is_body) {
    std::vector<std::string_view> locations;
    locations.reserve(parameters.size());
    for (const Parameter& parameter : parameters) locations.push_back(parameter.debug_location);
    attributes_.locations().AddParameters(std::move(locations));
  }
  const size_t outer_names = defined_.size();
  Region region;
  for (Parameter& parameter : parameters) {
    region.parameters.push_back(function_.NewValue(std::move(parameter.type)));
    Define(parameter.name, {region.parameters.back(), 1}, parameter.where);
  }
  while (true) {
    if (in_.Peek() == '}') in_.Expected("a return before the region ends");
    Op op = ReadOp();
    if (IsReturn(op.name())) {
      region.results = std::move(op.operands);
      break;
    }
    region.ops.push_back(std::move(op));
  }
  in_.Expect("}");
  for (; defined_.size() > outer_names; defined_.pop_back()) names_.erase(defined_.back());
  return region;
}

Op FunctionReader::ReadOp() {
  const Location start = in_.Here();
  std::vector<std::pair<std::string_view, int64_t>> groups;
  int64_t named = 0;
  if (in_.Peek() == '%') {
    in_.List("", "=", [&] {
      const std::string_view name = in_.Identifier('%', "a result's name");
      groups.emplace_back(name, in_.Accept(":") ? std::min<int64_t>(in_.Digits(), INT32_MAX) : 1);
      named += groups.back().second;
    });
  }

  Op op{.location = in_.Here()};
  const bool generic = in_.Peek() == '"';
  const std::string name = generic ? in_.String() : std::string(in_.Word("an op"));
  op.kind = FindOp(name == "call" ? "func.call" : name);
  if (op.kind == OpKind::kUnknown) {
    if (name.find('.') == std::string::npos && !IsReturn(name)) {
      in_.Reject(op.location, fmt::format("expected an op, found '{}'", name.substr(0, 40)));
    }
    op.unknown_name = name;
  }
  Types results = generic ? ReadGenericOp(op) : ReadPrettyOp(op, !groups.empty());
  op.origin = attributes_.locations().StandIn(attributes_.ReadLocation());

  if (!groups.empty() && named != std::ssize(results)) {
    in_.Reject(start,
               fmt::format("{} has {}, but {} named", name, Count(std::ssize(results), "result"),
                           named == 1 ? "1 is" : fmt::format("{} are", named)));
  }
  auto next = static_cast<ValueId>(function_.types.size());
  for (Type& type : results) op.results.push_back(function_.NewValue(std::move(type)));
  for (const auto& [group, count] : groups) {
    Define(group, {next, count}, start);
    next += static_cast<ValueId>(count);
  }
  return op;
}

void FunctionReader::ReadProperties(Attributes& attributes) {
  if (!in_.Accept("<")) return;
  attributes_.ReadOptionalDictionary(attributes);
  in_.Expect(">");
}

Types FunctionReader::ReadGenericOp(Op& op) {
  ReadOperandList(op);
  ReadProperties(op.attributes);
  if (in_.Peek() == '(') in_.List("(", ")", [&] { op.regions.push_back(ReadRegion({})); });
  attributes_.ReadOptionalDictionary(op.attributes);
  return ReadSignatureOf(op);
}

ValueId FunctionReader::ReadValue() {
  const Location where = in_.Here();
  const std::string_view name = in_.Identifier('%', "a value");
  const auto found = names_.find(name);
  if (found == names_.end()) in_.Reject(where, fmt::format("%{} is not defined", name));
  const int64_t index = in_.Accept("#") ? in_.Digits() : 0;
  if (index >= found->second.count) {
    in_.Reject(where, fmt::format("%{} has only {}", name, Count(found->second.count, "result")));
  }
  return found->second.first + static_cast<ValueId>(index);
}

void FunctionReader::ReadOperandList(Op& op) {
  in_.List("(", ")", [&] { op.operands.push_back(ReadValue()); });
}

Types FunctionReader::ReadSignatureOf(const Op& op) {
  in_.Expect(":");
  Signature signature = attributes_.ReadSignature();
  CheckOperands(op, signature.operands);
  return std::move(signature.results);
}

void FunctionReader::CheckOperands(const Op& op, const Types& stated) {
  if (const Types actual = function_.TypesOf(op.operands); actual != stated) {
    in_.Reject(op.location, fmt::format("{} states the operand types {}, but its operands are {}",
                                        op.name(), ToString(stated), ToString(actual)));
  }
}

}  // namespace assay::ir
