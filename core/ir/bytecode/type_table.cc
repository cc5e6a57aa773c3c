// The part of TableReader that decodes types.
#include <algorithm>
#include <bit>

#include "assay/core/base/fail.h"
#include "assay/core/ir/bytecode/table_reader.h"
#include "assay/core/ir/text/attribute_reader.h"

namespace assay::ir::bytecode {

Type TableReader::DecodeBuiltinType(const Entry& entry, Cursor& in) {
  using enum BuiltinType;
  switch (const auto code = static_cast<BuiltinType>(in.Code())) {
    case kInteger: {
      const uint64_t shape = in.Number();
      const std::string name =
          fmt::format("{}i{}", (shape & 3) == kUnsignedMark ? "u" : "", shape >> 2);
      if (FindScalar(&ScalarCode::name, name) == nullptr)
        Unimplemented("the type {} is not supported", name);
      return Type::Opaque(name);
    }
    case kComplex:
      return Type::Opaque("complex<" + ReadType(in).ToString() + ">");
    case kTensor:
      return DecodeTensorType(in, {});
    case kTuple:
      return Type::Tuple(ReadTypes(in));
    default:
      if (const ScalarCode* const scalar = FindScalar(&ScalarCode::builtin, static_cast<int>(code)))
        return Type::Opaque(std::string(scalar->name));
      Unknown(entry, "type");
  }
}

Type TableReader::DecodeVhloType(const Entry& entry, Cursor& in) {
  using enum VhloType;
  switch (const auto code = static_cast<VhloType>(in.Code())) {
    case kComplex:
      return Type::Opaque("complex<" + ReadType(in).ToString() + ">");
    case kFunction:
      return Type::Opaque(Signature{ReadTypes(in), ReadTypes(in)}.ToString());
    case kTensor:
    case kUnrankedTensor:
      return DecodeTensorType(in, {.is_ranked = code == kTensor});
    case kBoundedTensor: {
      const Attribute encoding = ReadAttribute(in);
      if (encoding.kind != Attribute::Kind::kIntegers)
        Unimplemented("a tensor type with an encoding is not supported");
      return DecodeTensorType(in, {.bounds = encoding.integers});
    }
    case kToken:
      return Type::Token();
    case kTuple:
      return Type::Tuple(ReadTypes(in));
    case kFuture:
      return Type::Future(ReadTypes(in));
    case kQuantized:
    case kQuantizedByAxis:
      return DecodeQuantizedType(in, code == kQuantizedByAxis);
    default:
      if (const ScalarCode* const scalar = FindScalar(&ScalarCode::vhlo, static_cast<int>(code)))
        return Type::Opaque(std::string(scalar->name));
      Unknown(entry, "type");
  }
}

Type TableReader::DecodeTensorType(Cursor& in, TensorParts parts) {
  Dims& dims = parts.array.dims;
  if (parts.is_ranked) dims = in.SignedList();
  if (std::ranges::any_of(dims, [](int64_t size) { return size < 0 && size != kOpenDim; }))
    in.Damaged("a dimension is negative");
  const Type element = ReadType(in);
  const ElementInfo* const info = FindElement(element.text);
  if (element.kind == Type::Kind::kOpaque && (info != nullptr || element.quantization)) {
    if (info != nullptr) parts.array.element = info->type;
    parts.quantization = element.quantization;
    return Type::Tensor(std::move(parts));
  }
  std::string text = parts.is_ranked ? "tensor<" : "tensor<*x";
  for (const int64_t size : dims) text += size == kOpenDim ? "?x" : fmt::format("{}x", size);
  Type type = Type::Opaque(text + element.ToString() + ">");
  // ConstantOf reads a layout as this array.
  if (element.text == kIndexTag && dims.size() == 1 && dims[0] >= 0 &&
      dims[0] <= ArrayType::kMaxRank)
    type.array = {ElementType::kI64, dims};
  return type;
}

// The flags give the sign of the storage type, which is itself written with none.
Type TableReader::DecodeQuantizedType(Cursor& in, bool has_axis) {
  const bool is_signed = (in.Number() & kSignedStorage) != 0;
  const std::string integer = ReadType(in).text;
  const std::string width = integer.substr(std::min(integer.find('i'), integer.size()));
  const ElementInfo* const storage = FindElement(is_signed ? width : "u" + width);
  const ElementInfo* const expressed = FindElement(ReadType(in).text);
  if (storage == nullptr || expressed == nullptr)
    Unimplemented("a quantized type must store integers and express floats");
  Quantization quantization{storage->type, expressed->type};
  const auto read_range = [&] {
    quantization.least = in.Signed();
    quantization.most = in.Signed();
  };
  if (has_axis) {
    quantization.axis = static_cast<int64_t>(in.Number());
    read_range();
    for (const int64_t bits : in.SignedList())
      quantization.scales.push_back(std::bit_cast<double>(bits));
    quantization.zero_points = in.SignedList();
  } else {
    quantization.scales = {std::bit_cast<double>(in.Signed())};
    quantization.zero_points = {in.Signed()};
    read_range();
  }
  quantization.Validate();
  Type element = Type::Opaque(quantization.ToString());
  element.quantization = std::make_shared<const Quantization>(std::move(quantization));
  return element;
}

}  // namespace assay::ir::bytecode
