#include "assay/core/ir/text/printer.h"

#include <algorithm>
#include <cmath>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/op_attributes.h"

namespace assay::ir {
namespace {

using Kind = Attribute::Kind;

constexpr std::string_view kHexDigits = "0123456789ABCDEF";
constexpr int64_t kMostElementsInDecimal = 64;

template <typename Range, typename Format>
std::string Commas(const Range& items, Format format) {
  std::string text;
  std::string_view separator;
  for (const auto& item : items) text.append(std::exchange(separator, ", ")).append(format(item));
  return text;
}

std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char c : text) {
    if (c >= 0x20 && c < 0x7f && c != '"' && c != '\\') {
      quoted += static_cast<char>(c);
    } else {
      quoted += {'\\', kHexDigits[c >> 4], kHexDigits[c & 15]};
    }
  }
  return quoted + '"';
}

std::string BareOrQuoted(std::string_view name) {
  const bool bare =
      !name.empty() && (std::isalpha(static_cast<unsigned char>(name[0])) != 0 || name[0] == '_') &&
      std::ranges::all_of(
          name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; });
  return bare ? std::string(name) : Quoted(name);
}

// MLIR wants a point in every float.
std::string WithPoint(std::string number) {
  if (number.find('.') == std::string::npos)
    number.insert(std::min(number.find('e'), number.size()), ".0");
  return number;
}

std::string PartText(const HostArray& array, int64_t part) {
  const ElementType type = PartType(array.element());
  if (type == ElementType::kBool) return PartBits(array, part) != 0 ? "true" : "false";
  if (!IsFloat(type)) return FormatElement(array, part);
  const uint64_t bits = PartBits(array, part);
  if (const double value = DecodeFloat(type, bits); std::isfinite(value)) {
    const std::string brief = fmt::format("{}", static_cast<float>(value));
    const bool exact = EncodeFloat(type, ParseDouble(brief).value_or(HUGE_VAL)) == bits;
    return WithPoint(exact ? brief : fmt::format("{}", value));
  }
  return fmt::format("0x{:X}", bits);
}

std::string NestedText(const HostArray& array, size_t axis, int64_t& next) {
  if (axis < array.dims().size()) {
    return "[" +
           Commas(Range(array.dims()[axis]),
                  [&](int64_t) { return NestedText(array, axis + 1, next); }) +
           "]";
  }
  const int64_t index = next++;
  if (!IsComplex(array.element())) return PartText(array, index);
  return "(" + PartText(array, 2 * index) + "," + PartText(array, 2 * index + 1) + ")";
}

// Weights are large, so the text is made in place.
std::string HexText(const Dense& dense) {
  const std::span<const std::byte> bytes = dense.data.bytes();
  const std::string_view start = "dense<\"0x";
  const std::string end = "\"> : " + dense.type.ToString();
  std::string text(start.size() + 2 * bytes.size() + end.size(), ' ');
  auto next = std::ranges::copy(start, text.begin()).out;
  for (const std::byte byte : bytes) {
    *next++ = kHexDigits[static_cast<int>(byte) >> 4];
    *next++ = kHexDigits[static_cast<int>(byte) & 15];
  }
  std::ranges::copy(end, next);
  return text;
}

std::string DenseText(const Dense& dense) {
  const HostArray& data = dense.data;
  std::string elements;
  // Bools are never in hexadecimal, because MLIR's versions differ on how those are packed.
  if (data.size() > kMostElementsInDecimal && data.element() != ElementType::kBool) {
    return HexText(dense);
  }
  if (dense.type.size() > 0) {
    int64_t next = 0;
    elements = NestedText(data, 0, next);
  }
  return "dense<" + elements + "> : " + dense.type.ToString();
}

std::string IndicesText(const Dense& dense) {
  int64_t next = 0;
  return fmt::format("dense<{}> : tensor<{}xindex>",
                     dense.type.size() > 0 ? NestedText(dense.data, 0, next) : "",
                     dense.type.size());
}

std::string DictionaryText(const Attributes& attributes) {
  return "{" +
         Commas(attributes.entries(),
                [](const NamedAttribute& entry) {
                  return BareOrQuoted(entry.name) +
                         (entry.value.kind == Kind::kUnit ? "" : " = " + Print(entry.value));
                }) +
         "}";
}

std::string OptionalDictionary(const Attributes& attributes, std::string_view prefix = " ") {
  return attributes.entries().empty() ? "" : std::string(prefix) + DictionaryText(attributes);
}

std::string StructText(const Attribute& attribute) {
  const std::string fields = Commas(attribute.fields.entries(), [](const NamedAttribute& field) {
    const Attribute& value = field.value;
    if (value.kind == Kind::kInteger) return fmt::format("{} = {}", field.name, value.integer);
    if (value.kind == Kind::kFloat)
      return BareOrQuoted(field.name) + " = " + WithPoint(fmt::format("{}", value.real));
    const auto is_integer = [](const Attribute& item) { return item.kind == Kind::kInteger; };
    if (value.kind != Kind::kIntegers &&
        (value.kind != Kind::kList || !std::ranges::all_of(value.items, is_integer)))
      return BareOrQuoted(field.name) + " = " + Print(value);
    return field.name + " = " + assay::ToString(Attributes{field}.Integers(field.name));
  });
  if (attribute.tag.empty()) return "<" + fields + ">";
  return fmt::format("#{}<{}{}>", attribute.tag, attribute.tag == "stablehlo.conv" ? "raw " : "",
                     fields);
}

std::string IntegersText(const Attribute& attribute) {
  const std::string values = Commas(attribute.integers, [&](int64_t value) {
    return attribute.tag == "i1" ? fmt::format("{}", value != 0) : std::to_string(value);
  });
  return fmt::format("array<{}{}{}>", attribute.tag, values.empty() ? "" : ": ", values);
}

class FunctionPrinter {
 public:
  FunctionPrinter(const Function& function, std::string& out)
      : function_(function), out_(out), names_(function.types.size()) {}

  void Print() {
    const Region& body = function_.body;
    const auto extra = [](const std::vector<Attributes>& list, int64_t i) {
      return i < std::ssize(list) ? OptionalDictionary(list[i]) : "";
    };
    const std::string parameters = Commas(Range(std::ssize(body.parameters)), [&](int64_t i) {
      return Declare(body.parameters[i]) + extra(function_.parameter_attributes, i);
    });
    const std::string results = Commas(Range(std::ssize(body.results)), [&](int64_t i) {
      return function_.types[body.results[i]].ToString() + extra(function_.result_attributes, i);
    });
    out_ +=
        fmt::format("  func.func {} @{}({}) -> ({}){} {{\n",
                    function_.is_public ? "public" : "private", BareOrQuoted(function_.name),
                    parameters, results, OptionalDictionary(function_.attributes, " attributes "));
    PrintOps(body, "func.return", "    ");
    out_ += "  }\n";
  }

 private:
  // Values are numbered as they are printed, so that equal functions print alike.
  std::string Define(ValueId value) { return names_[value] = fmt::format("%{}", next_name_++); }
  std::string Declare(ValueId value) {
    return Define(value) + ": " + function_.types[value].ToString();
  }
  std::string Uses(const std::vector<ValueId>& values) const {
    return "(" + Commas(values, [&](ValueId value) { return names_[value]; }) + ")";
  }

  void PrintOps(const Region& region, std::string_view terminator, const std::string& indent) {
    for (const Op& op : region.ops) PrintOp(op, indent);
    out_ += fmt::format("{}\"{}\"{} : {} -> ()\n", indent, terminator, Uses(region.results),
                        ToString(function_.TypesOf(region.results)));
  }

  void PrintOp(const Op& op, const std::string& indent) {
    out_ += indent + Commas(op.results, [&](ValueId value) { return Define(value); });
    out_ += (op.results.empty() ? "" : " = ") + Quoted(op.name()) + Uses(op.operands);
    for (const Region& region : op.regions) {
      out_ += &region == op.regions.data() ? " ({\n" : ", {\n";
      if (!region.parameters.empty()) {
        out_ += indent + "^bb0(" +
                Commas(region.parameters, [&](ValueId value) { return Declare(value); }) + "):\n";
      }
      PrintOps(region, op.name().starts_with("sdy.") ? "sdy.return" : "stablehlo.return",
               indent + "  ");
      out_ += indent + (&region == &op.regions.back() ? "})" : "}");
    }
    const Types results = function_.TypesOf(op.results);
    out_ += OptionalDictionary(op.attributes);
    out_ += fmt::format(" : {} -> {}\n", ToString(function_.TypesOf(op.operands)),
                        results.size() == 1 ? results[0].ToString() : ToString(results));
  }

  const Function& function_;
  std::string& out_;
  std::vector<std::string> names_;
  int next_name_ = 0;
};

}  // namespace

std::string Print(const Attribute& attribute) {
  switch (attribute.kind) {
    case Kind::kUnit:
      return "unit";
    case Kind::kBool:
      return attribute.integer != 0 ? "true" : "false";
    case Kind::kInteger:
      return fmt::format("{} : {}", attribute.integer, attribute.tag);
    case Kind::kFloat:
      return fmt::format("{} : {}", WithPoint(fmt::format("{}", attribute.real)), attribute.tag);
    case Kind::kString:
      return Quoted(attribute.text);
    case Kind::kSymbol:
      return "@" + BareOrQuoted(attribute.text);
    case Kind::kList:
      return "[" + Commas(attribute.items, [](const Attribute& item) { return Print(item); }) + "]";
    case Kind::kIntegers:
      return IntegersText(attribute);
    case Kind::kDense:
      return attribute.tag == kIndexTag ? IndicesText(*attribute.dense)
                                        : DenseText(*attribute.dense);
    case Kind::kDictionary:
      return DictionaryText(attribute.fields);
    case Kind::kEnum:
      if (attribute.tag == kAccuracyModeTag)
        return fmt::format("#stablehlo.{}<{}>", attribute.tag, attribute.text);
      return fmt::format("#stablehlo<{} {}>", attribute.tag, attribute.text);
    case Kind::kStruct:
      return StructText(attribute);
    case Kind::kRaw:
      break;
  }
  return attribute.text;
}

std::string Print(const Module& module) {
  std::string out =
      fmt::format("module{}{} {{\n", module.name.empty() ? "" : " @" + BareOrQuoted(module.name),
                  OptionalDictionary(module.attributes, " attributes "));
  for (const std::string& mesh : module.meshes) out += "  " + mesh + "\n";
  for (const Function& function : module.functions) FunctionPrinter(function, out).Print();
  return out + "}\n";
}

}  // namespace assay::ir
