#include "assay/core/ir/text/attribute_reader.h"

#include <algorithm>
#include <charconv>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/op_attributes.h"

namespace assay::ir {
namespace {

constexpr auto kStructs = std::to_array<std::string_view>(
    {"stablehlo.block_scaling_config", "stablehlo.channel_handle", "stablehlo.dot",
     "stablehlo.dot_algorithm", "stablehlo.gather", "stablehlo.output_operand_alias",
     "stablehlo.result_accuracy", "stablehlo.scatter", "stablehlo.sparsity_config",
     "stablehlo.tensor_block_scaling_config", "stablehlo.tensor_sparsity_config"});

}  // namespace

const AttributeReader::Alias* AttributeReader::UseAlias(std::string_view name) {
  const auto found = aliases_.find(name);
  if (found == aliases_.end()) return nullptr;
  // Aliases that use aliases can double in size with every line.
  alias_cost_ += found->second.cost;
  alias_depth_ = std::max(alias_depth_, found->second.depth);
  if (alias_cost_ > 16 * in_.size() + (1 << 16))
    in_.Reject(in_.Here(), "aliases make the text over 16 times as long");
  if (alias_depth_ > 8) in_.Reject(in_.Here(), "aliases are over the limit of 8 levels");
  return &found->second;
}

bool AttributeReader::ReadAliasDefinition() {
  const char sigil = in_.Peek();
  if (sigil != '#' && sigil != '!') return false;
  const size_t start = in_.Offset();
  in_.Identifier(sigil, "an alias");
  const std::string_view name = in_.TextSince(start);
  in_.Expect("=");
  if (in_.PeekWord() == "loc") {
    locations_.Define(name, ReadLocation());
    return true;
  }
  const size_t cost_before = alias_cost_;
  alias_depth_ = 0;
  Alias alias{};
  if (sigil == '!') {
    alias.value = ReadType();
  } else {
    alias.value = ReadAttribute();
  }
  alias.cost = in_.TextSince(start).size() + alias_cost_ - cost_before;
  alias.depth = alias_depth_ + 1;
  aliases_.insert_or_assign(name, std::move(alias));
  return true;
}

bool AttributeReader::ReadTypeAliasDefinition() {
  if (in_.Peek() != '!') return false;
  Scanner ahead = in_;
  ahead.Token();
  return ahead.Peek() == '=' && ReadAliasDefinition();
}

std::string_view AttributeReader::ReadLocation() {
  return in_.AcceptWord("loc") ? in_.Bracketed() : std::string_view();
}

Dims AttributeReader::ReadIntegers() {
  Dims values;
  in_.List("[", "]", [&] { values.push_back(in_.Integer()); });
  return values;
}

Attributes AttributeReader::ReadFields(std::string_view open, std::string_view close) {
  Attributes fields;
  in_.List(open, close, [&] {
    const Location where = in_.Here();
    const std::string name =
        in_.Peek() == '"' ? in_.String() : std::string(in_.Word("an attribute's name"));
    if (fields.Find(name) != nullptr)
      in_.Reject(where, fmt::format("the attribute {} is given twice", name));
    if (fields.entries().size() == kMaxDictionary) {
      in_.Reject(where,
                 fmt::format("this dictionary is over the limit of {} entries", kMaxDictionary));
    }
    fields.Set(name, in_.Accept("=") ? ReadAttribute() : Attribute());
  });
  return fields;
}

Attribute AttributeReader::ReadStruct(std::string tag) {
  return Attribute::Struct(std::move(tag), ReadFields("<", ">"));
}

void AttributeReader::ReadOptionalDictionary(Attributes& attributes) {
  if (in_.Peek() != '{') return;
  const Attributes fields = ReadFields("{", "}");
  for (const NamedAttribute& field : fields.entries()) attributes.Set(field.name, field.value);
}

Attribute AttributeReader::ReadAttribute() {
  const Scanner::Nested nested(in_, Scanner::kAttributes);
  const size_t start = in_.Offset();
  const char next = in_.Peek();
  if (next == '"') return Attribute::String(in_.String());
  if (next == '@') return Attribute::Symbol(in_.Symbol());
  if (next == '#') return ReadDialectAttribute(start);
  if (next == '<') return ReadStruct("");  // A struct inside another need not be named.
  if (next == '-' || IsDigit(next)) return ReadNumber();
  if (next == '(') return Attribute::Raw(ReadSignature().ToString());
  if (next == '{') return {.kind = Attribute::Kind::kDictionary, .fields = ReadFields("{", "}")};
  if (next == '[') {
    std::vector<Attribute> items;
    in_.List("[", "]", [&] { items.push_back(ReadAttribute()); });
    return Attribute::List(std::move(items));
  }
  if (in_.AcceptWord("true")) return Attribute::Bool(true);
  if (in_.AcceptWord("false")) return Attribute::Bool(false);
  if (in_.AcceptWord("unit")) return {};
  if (in_.AcceptWord("array")) return ReadArray(start);
  if (in_.AcceptWord("dense")) return ReadDense(start);
  if (in_.PeekWord() == "dense_resource") return ReadResource();
  if (in_.PeekWord() == "sparse")
    in_.Reject(in_.Here(), "sparse constants are not supported", ErrorCode::kUnimplemented);
  if (in_.AcceptWord("affine_map") || in_.AcceptWord("loc")) {
    in_.Bracketed();
    return Attribute::Raw(std::string(in_.TextSince(start)));
  }
  return Attribute::Raw(ReadType().ToString());
}

Attribute AttributeReader::ReadNumber() {
  const size_t start = in_.Offset();
  const std::string_view number = in_.Number();
  const std::string type = in_.Accept(":") ? ReadType().ToString() : "";
  const ElementInfo* const info = FindElement(type);
  const bool is_float = info != nullptr && IsFloat(info->type);
  if (const auto integer = ParseInteger(number); integer && !is_float) {
    return type == "i1" ? Attribute::Bool(*integer != 0)
                        : Attribute::Integer(*integer, type.empty() ? "i64" : type);
  }
  if (const auto real = ParseDouble(number); real && (is_float || type.empty())) {
    return Attribute::Float(*real, type.empty() ? "f64" : type);
  }
  return Attribute::Raw(std::string(in_.TextSince(start)));
}

Attribute AttributeReader::ReadArray(size_t start) {
  Scanner ahead = in_;
  ahead.Expect("<");
  const std::string type(ahead.Word("a type"));
  if (!type.starts_with('i')) {
    in_.Bracketed();
    return Attribute::Raw(std::string(in_.TextSince(start)));
  }
  in_ = ahead;
  Dims values;
  if (!in_.Accept(">")) {
    in_.List(":", ">", [&] {
      const bool is_true = in_.AcceptWord("true");
      values.push_back(is_true || in_.AcceptWord("false") ? static_cast<int64_t>(is_true)
                                                          : in_.Integer());
    });
  }
  return Attribute::Integers(std::move(values), type);
}

Attribute AttributeReader::ReadDense(size_t start) {
  Scanner elements = in_;  // They come before the type that gives them their meaning.
  in_.Bracketed();
  in_.Expect(":");
  Scanner at_type = in_;
  const Type type = ReadType();
  if (type.is_array()) return ReadDenseElements(elements, type.array);
  const std::optional<ArrayType> indices = ReadIndexTensorType(at_type);
  if (!indices) return Attribute::Raw(std::string(in_.TextSince(start)));
  Attribute layout = ReadDenseElements(elements, *indices);
  layout.tag = kIndexTag;
  return layout;
}

Attribute AttributeReader::ReadResource() {
  const Location where = in_.Here();
  in_.ExpectWord("dense_resource");
  const std::string name = ResourceReader::ReadName(in_);
  in_.Expect(":");
  return resources_.ConstantOf(name, ReadType(), where);
}

Attribute AttributeReader::ReadDialectAttribute(size_t start) {
  const Location where = in_.Here();
  const std::string name(in_.Identifier('#', "an attribute"));
  if (in_.Peek() != '<') {
    if (const Alias* const alias = UseAlias(in_.TextSince(start)))
      return std::get<Attribute>(alias->value);
    if (name.find('.') == std::string::npos)
      in_.Reject(where, fmt::format("the alias #{} is not defined", name));
    return Attribute::Raw("#" + name);
  }
  if (std::ranges::count(kStructs, name) > 0) return ReadStruct(name);
  if (name == "stablehlo.result_accuracy_mode") {
    in_.Expect("<");
    Attribute mode =
        Attribute::Enum(std::string(kAccuracyModeTag), std::string(in_.Word("a mode")));
    in_.Expect(">");
    return mode;
  }
  if (name != "stablehlo" && name != "stablehlo.conv") {
    in_.Bracketed();
    return Attribute::Raw(std::string(in_.TextSince(start)));
  }
  in_.Expect("<");
  Attribute attribute;
  if (name == "stablehlo") {
    std::string tag(in_.Word("the name of an enum"));
    attribute = Attribute::Enum(std::move(tag), std::string(in_.Word("one of the enum's cases")));
  } else if (in_.PeekWord() == "raw") {
    return Attribute::Struct(name, ReadFields("raw", ">"));
  } else {
    attribute = ReadConvolutionLayout();
  }
  in_.Expect(">");
  return attribute;
}

Attribute AttributeReader::ReadConvolutionLayout() {
  const auto read = [&](std::string_view batch, std::string_view feature) {
    const Location where = in_.Here();
    std::vector<std::string_view> labels;
    in_.List("[", "]", [&] { labels.push_back(in_.Word("a dimension's label")); });
    const auto position = [&](std::string_view label) {
      const auto found = std::ranges::find(labels, label);
      if (found == labels.end() || std::ssize(labels) > ArrayType::kMaxRank) {
        in_.Reject(where, fmt::format("this layout needs the label '{}', once", label));
      }
      return found - labels.begin();
    };
    ConvolutionAxes axes{position(batch), position(feature)};
    for (size_t i = 0; i + 2 < labels.size(); ++i)
      axes.spatial.push_back(position(std::to_string(i)));
    return axes;
  };
  ConvolutionLayout layout{.input = read("b", "f")};
  in_.Expect("x");
  layout.kernel = read("o", "i");
  in_.Expect("->");
  layout.output = read("b", "f");
  return layout.ToAttribute();
}

}  // namespace assay::ir
