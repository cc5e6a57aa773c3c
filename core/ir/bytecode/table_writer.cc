#include "assay/core/ir/bytecode/table_writer.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/attribute_reader.h"
#include "assay/core/ir/text/printer.h"

namespace assay::ir::bytecode {
namespace {

using Kind = Attribute::Kind;

[[noreturn]] void Unwritable(std::string_view what, std::string_view text) {
  Unimplemented("the {} {} cannot be written as bytecode", what, Printable(text.substr(0, 80)));
}

const ScalarCode& ScalarNamed(std::string_view name) {
  const ScalarCode* const scalar = FindScalar(&ScalarCode::name, name);
  if (scalar == nullptr) Unwritable("type", name);
  return *scalar;
}

// What is between `start` and a closing '>'.
std::optional<std::string_view> Inside(std::string_view text, std::string_view start) {
  if (!text.starts_with(start) || !text.ends_with('>')) return std::nullopt;
  return Trim(text.substr(start.size(), text.size() - start.size() - 1));
}

Encoder EncodeEnum(std::string_view tag, std::string_view name) {
  const auto* const found = std::ranges::find(kEnumCodes, tag, &EnumCode::tag);
  if (found == kEnumCodes.end()) Unwritable("enum", tag);
  const auto* const value = std::ranges::find(found->cases, name);
  if (value == found->cases.end() || name.empty()) Unwritable(tag, name);
  Encoder entry;
  entry.Byte(static_cast<uint8_t>(Dialect::kVhlo))
      .Number(found->code)
      .Number(value - found->cases.begin());
  return entry;
}

// Eight to a byte. One that stands for all fills its byte.
std::string PackedBools(const HostArray& bools, bool is_splat) {
  if (is_splat) return {PartBits(bools, 0) != 0 ? '\xff' : '\0'};
  std::string bytes((bools.size() + 7) / 8, '\0');
  for (int64_t i = 0; i < bools.size(); ++i) {
    if (PartBits(bools, i) != 0) bytes[i / 8] = static_cast<char>(bytes[i / 8] | 1 << (i % 8));
  }
  return bytes;
}

Dense AsDense(const Attribute& integers) {
  const ElementInfo* const info = FindElement(integers.tag);
  if (info == nullptr || IsInexact(info->type)) Unwritable("list of", integers.tag);
  HostArray array({info->type, {std::ssize(integers.integers)}});
  for (int64_t i = 0; i < array.size(); ++i)
    SetPartBits(array, i, static_cast<uint64_t>(integers.integers[i]));
  return {array.type(), std::move(array)};
}

// Entries of one dialect that follow each other are a group, which states it once.
template <typename Each>
void AddGroups(const std::vector<std::string_view>& items, Encoder& out, Each each) {
  for (auto item = items.begin(); item != items.end();) {
    const char dialect = item->front();
    const auto end = std::find_if(item, items.end(),
                                  [&](std::string_view other) { return other.front() != dialect; });
    out.Number(static_cast<uint8_t>(dialect)).Number(end - item);
    for (; item != end; ++item) each(item->substr(1));
  }
}

}  // namespace

uint64_t TableWriter::Table::Add(std::string item) {
  const auto [found, is_new] = numbers_.try_emplace(std::move(item), items_.size());
  if (is_new) items_.emplace_back(found->first);
  return found->second;
}

uint64_t TableWriter::AddOpName(Dialect dialect, std::string_view name) {
  return op_names_.Add(static_cast<char>(dialect) + std::string(name));
}

uint64_t TableWriter::AddLocation(const std::string& file, Location location) {
  if (location.line == 0)
    return attributes_.Add(Start(Dialect::kBuiltin, BuiltinAttribute::kUnknownLocation).Take());
  return attributes_.Add(Start(Dialect::kBuiltin, BuiltinAttribute::kFileLocation)
                             .Number(AddAttribute(Dialect::kBuiltin, Attribute::String(file)))
                             .Number(location.line)
                             .Number(location.column)
                             .Take());
}

uint64_t TableWriter::AddScalarType(Dialect dialect, std::string_view name) {
  if (const auto part = Inside(name, "complex<"); part && dialect == Dialect::kVhlo) {
    const uint64_t type = AddScalarType(dialect, ScalarNamed(*part).name);
    return types_.Add(Start(dialect, VhloType::kComplex).Number(type).Take());
  }
  const ScalarCode& scalar = ScalarNamed(name);
  if (scalar.since > minor_) Unimplemented("StableHLO 1.{} has no type {}", minor_, name);
  if (dialect == Dialect::kVhlo) return types_.Add(Start(dialect, scalar.vhlo).Take());
  if (scalar.builtin >= 0) return types_.Add(Start(dialect, scalar.builtin).Take());
  if (!IsIntegerName(name)) Unwritable("type", name);
  const uint64_t shape =
      static_cast<uint64_t>(scalar.bits) << 2 | (name[0] == 'u' ? kUnsignedMark : 0);
  return types_.Add(Start(dialect, BuiltinType::kInteger).Number(shape).Take());
}

// The flags give the sign of the storage type, which is itself written with none.
uint64_t TableWriter::AddQuantizedType(const Quantization& quantization) {
  const uint64_t storage =
      AddScalarType(Dialect::kVhlo, fmt::format("i{}", BitWidth(quantization.storage)));
  const uint64_t expressed = AddScalarType(Dialect::kVhlo, Info(quantization.expressed).mlir_name);
  Dims scales;
  for (const double scale : quantization.scales) scales.push_back(std::bit_cast<int64_t>(scale));
  Encoder entry =
      Start(Dialect::kVhlo, quantization.axis ? VhloType::kQuantizedByAxis : VhloType::kQuantized);
  entry.Number(IsSigned(quantization.storage) ? kSignedStorage : 0)
      .Number(storage)
      .Number(expressed);
  if (quantization.axis) {
    entry.Number(*quantization.axis).Signed(quantization.least).Signed(quantization.most);
    entry.SignedList(scales).SignedList(quantization.zero_points);
  } else {
    entry.Signed(scales[0]).Signed(quantization.zero_points[0]);
    entry.Signed(quantization.least).Signed(quantization.most);
  }
  return types_.Add(entry.Take());
}

uint64_t TableWriter::AddTensorType(const TensorParts& parts, uint64_t element) {
  if (!parts.is_ranked)
    return types_.Add(Start(Dialect::kVhlo, VhloType::kUnrankedTensor).Number(element).Take());
  Encoder entry =
      Start(Dialect::kVhlo, parts.bounds.empty() ? VhloType::kTensor : VhloType::kBoundedTensor);
  if (!parts.bounds.empty()) {
    entry.Number(attributes_.Add(
        Start(Dialect::kVhlo, VhloAttribute::kBounds).SignedList(parts.bounds).Take()));
  }
  return types_.Add(entry.SignedList(parts.array.dims).Number(element).Take());
}

Encoder& TableWriter::AddTypes(Encoder& out, const Types& types) {
  out.Number(types.size());
  for (const Type& type : types) out.Number(AddType(type));
  return out;
}

uint64_t TableWriter::AddType(const Type& type) {
  if (type.is_quantized()) return AddTensorType(type, AddQuantizedType(*type.quantization));
  if (type.is_tensor())
    return AddTensorType(type, AddScalarType(Dialect::kVhlo, Info(type.array.element).mlir_name));
  if (type.kind == Type::Kind::kOpaque) return AddScalarType(Dialect::kVhlo, type.text);
  if (type.kind == Type::Kind::kToken)
    return types_.Add(Start(Dialect::kVhlo, VhloType::kToken).Take());
  Encoder entry =
      Start(Dialect::kVhlo, type.kind == Type::Kind::kTuple ? VhloType::kTuple : VhloType::kFuture);
  AddTypes(entry, type.elements);
  return types_.Add(entry.Take());
}

uint64_t TableWriter::AddFunctionType(const Types& parameters, const Types& results) {
  Encoder entry = Start(Dialect::kVhlo, VhloType::kFunction);
  return types_.Add(AddTypes(AddTypes(entry, parameters), results).Take());
}

uint64_t TableWriter::AddTypeAttribute(uint64_t type) {
  return attributes_.Add(Start(Dialect::kVhlo, VhloAttribute::kType).Number(type).Take());
}

uint64_t TableWriter::AddDictionary(Dialect dialect, const Attributes& entries, Dialect of_values) {
  std::vector<const NamedAttribute*> sorted;
  for (const NamedAttribute& entry : entries.entries()) sorted.push_back(&entry);
  std::ranges::sort(sorted, {}, &NamedAttribute::name);
  Encoder out = dialect == Dialect::kVhlo ? Start(dialect, VhloAttribute::kDictionary)
                                          : Start(dialect, BuiltinAttribute::kDictionary);
  out.Number(sorted.size());
  for (const NamedAttribute* const entry : sorted) {
    out.Number(AddAttribute(dialect, Attribute::String(entry->name)));
    out.Number(AddAttribute(of_values, entry->value));
  }
  return attributes_.Add(out.Take());
}

uint64_t TableWriter::AddAttribute(Dialect dialect, const Attribute& attribute) {
  if (attribute.kind == Kind::kDictionary) return AddDictionary(dialect, attribute.fields, dialect);
  return attributes_.Add(Encode(dialect, attribute).Take());
}

Encoder TableWriter::Encode(Dialect dialect, const Attribute& attribute) {
  const bool is_vhlo = dialect == Dialect::kVhlo;
  const auto start = [&](VhloAttribute vhlo, BuiltinAttribute builtin) {
    return is_vhlo ? Start(dialect, vhlo) : Start(dialect, builtin);
  };
  const auto bits = static_cast<uint64_t>(attribute.integer);
  switch (attribute.kind) {
    case Kind::kBool:
      if (!is_vhlo) return EncodeNumber(dialect, false, "i1", bits);
      return Start(dialect, VhloAttribute::kBool).Number(bits);
    case Kind::kInteger:
      return EncodeNumber(dialect, false, attribute.tag, bits);
    case Kind::kFloat: {
      const ElementInfo* const info = FindElement(attribute.tag);
      if (info == nullptr || !IsFloat(info->type)) break;
      return EncodeNumber(dialect, true, attribute.tag, EncodeFloat(info->type, attribute.real));
    }
    case Kind::kSymbol:
      if (is_vhlo) return Encode(dialect, Attribute::String(attribute.text));
      return Start(dialect, BuiltinAttribute::kSymbol)
          .Number(AddAttribute(dialect, Attribute::String(attribute.text)));
    case Kind::kString:
      return start(VhloAttribute::kString, BuiltinAttribute::kString)
          .Number(strings_.Add(attribute.text));
    case Kind::kList: {
      Encoder entry = start(VhloAttribute::kList, BuiltinAttribute::kList);
      entry.Number(attribute.items.size());
      for (const Attribute& item : attribute.items) entry.Number(AddAttribute(dialect, item));
      return entry;
    }
    case Kind::kUnit:
      if (!is_vhlo) return Start(dialect, BuiltinAttribute::kUnit);
      break;
    case Kind::kIntegers:
      if (is_vhlo) return EncodeTensor(AsDense(attribute));
      break;
    case Kind::kDense:
      if (is_vhlo) return EncodeTensor(*attribute.dense, attribute.tag == kIndexTag);
      break;
    case Kind::kEnum:
      if (is_vhlo) return EncodeEnum(attribute.tag, attribute.text);
      break;
    case Kind::kStruct:
      if (is_vhlo) return EncodeStruct(attribute);
      break;
    case Kind::kRaw:
      if (is_vhlo) return EncodeRaw(attribute.text);
      break;
    case Kind::kDictionary:
      break;
  }
  Unwritable("attribute", Print(attribute));
}

Encoder TableWriter::EncodeNumber(Dialect dialect, bool is_float, std::string_view type,
                                  uint64_t bits) {
  const int width = ScalarNamed(type).bits;
  if (width == 0 || IsIntegerName(type) == is_float) Unwritable("number of type", type);
  Encoder entry =
      dialect == Dialect::kVhlo
          ? Start(dialect, is_float ? VhloAttribute::kFloat : VhloAttribute::kInteger)
          : Start(dialect, is_float ? BuiltinAttribute::kFloat : BuiltinAttribute::kInteger);
  entry.Number(AddScalarType(dialect, type));
  bits &= ~uint64_t{0} >> (64 - width);
  return width <= 8 ? entry.Byte(static_cast<uint8_t>(bits))
                    : entry.Signed(static_cast<int64_t>(bits));
}

Encoder TableWriter::EncodeTensor(const Dense& dense, bool of_indices) {
  Encoder entry = Start(Dialect::kVhlo, VhloAttribute::kTensor);
  entry.Number(of_indices ? AddTensorType({dense.type}, AddScalarType(Dialect::kVhlo, kIndexTag))
                          : AddType(dense.type));
  const std::span<const std::byte> bytes = dense.data.bytes();
  if (dense.type.size() == 0) {
    entry.Blob("");
  } else if (dense.type.element == ElementType::kBool) {
    entry.Blob(PackedBools(dense.data, dense.data.size() == 1));
  } else {
    entry.Blob({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
  return entry;
}

Encoder TableWriter::EncodeStruct(const Attribute& attribute) {
  const Attributes& fields = attribute.fields;
  if (attribute.tag == kAliasTag) {
    return Start(Dialect::kVhlo, VhloAttribute::kAlias)
        .SignedList(fields.Integers("output_tuple_indices", Dims()))
        .Signed(fields.Integer("operand_index"))
        .SignedList(fields.Integers("operand_tuple_indices", Dims()));
  }
  const Attribute* const mode = fields.Find("mode");
  if (attribute.tag != kAccuracyTag || mode == nullptr) Unwritable("attribute", Print(attribute));
  return Start(Dialect::kVhlo, VhloAttribute::kAccuracy)
      .Signed(std::bit_cast<int64_t>(fields.Float("atol", 0)))
      .Signed(std::bit_cast<int64_t>(fields.Float("rtol", 0)))
      .Signed(fields.Integer("ulps", 0))
      .Number(AddAttribute(Dialect::kVhlo, *mode));
}

// A number by its bits, or a type.
Encoder TableWriter::EncodeRaw(std::string_view text) {
  const size_t colon = text.find(':');
  if (text.starts_with("0x") && colon != std::string_view::npos) {
    const std::string_view digits = Trim(text.substr(2, colon - 2));
    const std::string_view type = Trim(text.substr(colon + 1));
    uint64_t bits = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), bits, 16);
    if (error != std::errc() || end != digits.end()) Unwritable("attribute", text);
    return EncodeNumber(Dialect::kVhlo, !IsIntegerName(type), type, bits);
  }
  if (text.starts_with("dense") || text.find_first_of("#(") == 0) Unwritable("attribute", text);
  Scanner scanner(text, "", 1);
  const uint64_t type = AddType(AttributeReader(scanner).ReadType());
  return Start(Dialect::kVhlo, VhloAttribute::kType).Number(type);
}

void TableWriter::Finish(const Encoder& ops, Encoder& file) {
  Encoder dialects;
  const auto names = std::span(kDialectNames).first(static_cast<size_t>(Dialect::kShardy));
  dialects.Number(names.size());
  for (const std::string_view name : names)
    dialects.FlaggedNumber(strings_.Add(std::string(name)), /*has a version*/ false);
  dialects.Number(op_names_.items().size());
  AddGroups(op_names_.items(), dialects, [&](std::string_view name) {
    dialects.FlaggedNumber(strings_.Add(std::string(name)), /*is registered*/ true);
  });

  Encoder sizes;
  Encoder entries;
  sizes.Number(attributes_.items().size()).Number(types_.items().size());
  for (const Table* const table : {&attributes_, &types_}) {
    AddGroups(table->items(), sizes, [&](std::string_view entry) {
      sizes.FlaggedNumber(entry.size(), /*is encoded*/ true);
      entries.Bytes(entry);
    });
  }

  Encoder strings;
  strings.Number(strings_.items().size());
  for (auto text = strings_.items().rbegin(); text != strings_.items().rend(); ++text)
    strings.Number(text->size() + 1);
  for (const std::string_view text : strings_.items()) strings.Bytes(text).Byte(0);

  Encoder properties;
  properties.Number(properties_.items().size());
  for (const std::string_view each : properties_.items()) properties.Blob(each);

  file.AddSection(Section::kDialects, dialects)
      .AddSection(Section::kEntrySizes, sizes)
      .AddSection(Section::kEntries, entries)
      .AddSection(Section::kOps, ops)
      .AddSection(Section::kStrings, strings)
      .AddSection(Section::kProperties, properties);
}

}  // namespace assay::ir::bytecode
