// The part of AttributeReader that reads types.
#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/attribute_reader.h"

namespace assay::ir {
namespace {

// Whether MLIR has such a scalar type, though Assay may not: i3, si8, tf32, index.
bool IsScalarTypeName(std::string_view word) {
  for (const std::string_view prefix : {"i", "si", "ui"}) {
    if (word.starts_with(prefix) && ParseInteger(word.substr(prefix.size()))) return true;
  }
  const bool small_float = word.size() > 3 && word[0] == 'f' && IsDigit(word[1]) && word[2] == 'E';
  return small_float || FindElement(word) != nullptr || word == "tf32" || word == "f80" ||
         word == "f128" || word == "index";
}

// Up to the element type.
TensorParts ReadShape(Scanner& in) {
  TensorParts parts;
  if (in.Accept("*")) {
    in.Expect("x");
    parts.is_ranked = false;
    return parts;
  }
  while (IsDigit(in.Peek()) || in.Peek() == '?') {
    parts.array.dims.push_back(in.Accept("?") ? kOpenDim : in.Digits());
    in.Expect("x");
  }
  return parts;
}

// A quantized type writes "u8" for "ui8", and may write "si8" for "i8".
const ElementInfo* FindStorage(std::string_view word) {
  if (word.starts_with("si")) word.remove_prefix(1);
  const auto* const found = std::ranges::find(kAllElementTypes, word, &ElementInfo::name);
  const ElementInfo* const info = found != kAllElementTypes.end() ? found : FindElement(word);
  return info != nullptr && IsInteger(info->type) && info->bits <= 32 ? info : nullptr;
}

void ReadScaleAndZeroPoint(Scanner& in, Quantization& quantization) {
  const Location where = in.Here();
  const std::optional<double> scale = ParseDouble(in.Number());
  if (!scale) in.Reject(where, "a scale must be a decimal number");
  quantization.scales.push_back(*scale);
  quantization.zero_points.push_back(in.Accept(":") ? in.Integer() : 0);
}

}  // namespace

const ElementInfo* FindElement(std::string_view mlir_name) {
  const auto* const found = std::ranges::find(kAllElementTypes, mlir_name, &ElementInfo::mlir_name);
  return found == kAllElementTypes.end() ? nullptr : found;
}

Type AttributeReader::ReadType() {
  const Scanner::Nested nested(in_, Scanner::kTypes);
  const size_t start = in_.Offset();
  if (in_.AcceptWord("tensor")) return ReadTensorType(start);
  if (in_.AcceptWord("tuple")) {
    Types elements;
    in_.List("<", ">", [&] { elements.push_back(ReadType()); });
    return Type::Tuple(std::move(elements));
  }
  if (in_.Peek() == '!') {
    const std::string_view name = in_.Identifier('!', "a type");
    if (name == "stablehlo.token") return Type::Token();
    if (name == "stablehlo.future") {
      Types elements;
      in_.List("<", ">", [&] { elements.push_back(ReadType()); });
      return Type::Future(std::move(elements));
    }
    if (const Alias* const alias = UseAlias(in_.TextSince(start)))
      return std::get<Type>(alias->value);
    if (auto quantization = name == "quant.uniform" ? ReadQuantization() : std::nullopt) {
      Type element = Type::Opaque(std::string(in_.TextSince(start)));
      element.quantization = std::make_shared<const Quantization>(std::move(*quantization));
      return element;
    }
  } else {
    const std::string_view word = in_.PeekWord();
    if (!IsScalarTypeName(word) && word != "complex" && word != "memref" && word != "none")
      in_.Expected("a type");
    in_.Word("a type");
  }
  if (in_.Peek() == '<') in_.Bracketed();
  return Type::Opaque(std::string(in_.TextSince(start)));
}

std::optional<Quantization> AttributeReader::ReadQuantization() {
  Scanner in = in_;
  in.Expect("<");
  const ElementInfo* const storage = FindStorage(in.Word("a storage type"));
  if (storage == nullptr) return std::nullopt;
  Quantization quantization = Quantization::PerAxis(storage->type, {}, 0, {}, {});
  if (in.Accept("<")) {
    quantization.least = in.Integer();
    in.Expect(":");
    quantization.most = in.Integer();
    in.Expect(">");
  }
  in.Expect(":");
  const ElementInfo* const expressed = FindElement(in.Word("an expressed type"));
  const bool has_axis = in.Accept(":");
  // MLIR also has scales for blocks, which it lists in braces here.
  if (expressed == nullptr || in.Peek() == '{') return std::nullopt;
  quantization.expressed = expressed->type;
  quantization.axis = has_axis ? std::optional(in.Integer()) : std::nullopt;
  in.Expect(",");
  if (in.Peek() == '{') {
    in.List("{", "}", [&] { ReadScaleAndZeroPoint(in, quantization); });
  } else {
    ReadScaleAndZeroPoint(in, quantization);
  }
  in.Expect(">");
  in_ = in;
  return quantization;
}

bool AttributeReader::ReadBounds(Dims& bounds) {
  if (!in_.Accept("#stablehlo.bounds")) return false;
  in_.List("<", ">", [&] { bounds.push_back(in_.Accept("?") ? kOpenDim : in_.Digits()); });
  return true;
}

Type AttributeReader::ReadTensorType(size_t start) {
  const Location where = in_.Here();
  in_.Expect("<");
  TensorParts parts = ReadShape(in_);
  Type element = ReadType();
  std::erase_if(element.text, [](char c) { return c == ' ' || c == '\t'; });
  const ElementInfo* const info = FindElement(element.text);
  const bool has_other_encoding = in_.Accept(",") && !ReadBounds(parts.bounds);
  if (has_other_encoding) ReadAttribute();
  in_.Expect(">");
  const bool is_known =
      element.kind == Type::Kind::kOpaque && (info != nullptr || element.quantization);
  if (has_other_encoding || !is_known) return Type::Opaque(std::string(in_.TextSince(start)));
  if (info != nullptr) parts.array.element = info->type;
  parts.quantization = element.quantization;
  try {
    return Type::Tensor(std::move(parts));
  } catch (const Error& error) {
    in_.Reject(where, error.what(), error.code());
  }
}

std::optional<ArrayType> AttributeReader::ReadIndexTensorType(Scanner& in) {
  if (!in.AcceptWord("tensor") || !in.Accept("<")) return std::nullopt;
  const TensorParts parts = ReadShape(in);
  if (!in.AcceptWord("index") || parts.array.rank() != 1 || parts.array.dims[0] < 0 ||
      parts.array.dims[0] > ArrayType::kMaxRank)
    return std::nullopt;
  return ArrayType{ElementType::kI64, parts.array.dims};
}

Types AttributeReader::ReadBareTypes() {
  Types types;
  do {
    types.push_back(ReadType());
  } while (in_.Accept(","));
  return types;
}

Types AttributeReader::ReadResultTypes() {
  if (in_.Peek() != '(') return {ReadType()};
  Types types;
  in_.List("(", ")", [&] { types.push_back(ReadType()); });
  return types;
}

Signature AttributeReader::ReadSignature() {
  if (in_.Peek() != '(') in_.Expected("'(' and the operands' types");
  Signature signature{.operands = ReadResultTypes()};
  in_.Expect("->");
  signature.results = ReadResultTypes();
  return signature;
}

}  // namespace assay::ir
