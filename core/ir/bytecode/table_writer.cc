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

uint64_t TableWriter::AddTensorType(const Dims& dims, std::string_view element) {
  const uint64_t type = AddScalarType(Dialect::kVhlo, element);
  return types_.Add(Start(Dialect::kVhlo, VhloType::kTensor).SignedList(dims).Number(type).Take());
}

uint64_t TableWriter::AddOpaqueType(std::string_view text) {
  std::optional<std::string_view> rest = Inside(text, "tensor<");
  if (!rest) return AddScalarType(Dialect::kVhlo, text);
  if (rest->starts_with("*x")) {
    const uint64_t element = AddScalarType(Dialect::kVhlo, rest->substr(2));
    return types_.Add(Start(Dialect::kVhlo, VhloType::kUnrankedTensor).Number(element).Take());
  }
  Dims dims;
  for (size_t end = rest->find('x'); end != std::string_view::npos; end = rest->find('x')) {
    const std::string_view size = Trim(rest->substr(0, end));
    const std::optional<int64_t> number = size == "?" ? kDynamicSize : ParseInteger(size);
    if (!number) break;  // The x of "complex" or "index".
    dims.push_back(*number);
    rest->remove_prefix(end + 1);
  }
  return AddTensorType(dims, Trim(*rest));
}

Encoder& TableWriter::AddTypes(Encoder& out, const Types& types) {
  out.Number(types.size());
  for (const Type& type : types) out.Number(AddType(type));
  return out;
}

uint64_t TableWriter::AddType(const Type& type) {
  if (type.is_array()) return AddTensorType(type.array.dims, Info(type.array.element).mlir_name);
  if (type.kind == Type::Kind::kOpaque) return AddOpaqueType(type.text);
  const bool is_tuple = type.kind == Type::Kind::kTuple;
  Encoder entry = Start(Dialect::kVhlo, is_tuple ? VhloType::kTuple : VhloType::kToken);
  if (is_tuple) AddTypes(entry, type.elements);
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
      if (is_vhlo) return EncodeTensor(*attribute.dense);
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

Encoder TableWriter::EncodeTensor(const Dense& dense, std::optional<uint64_t> type) {
  Encoder entry = Start(Dialect::kVhlo, VhloAttribute::kTensor);
  entry.Number(type ? *type : AddType(dense.type));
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

// The mode of an accuracy, a number by its bits, a constant in hexadecimal, a layout, or a type.
Encoder TableWriter::EncodeRaw(std::string_view text) {
  if (const auto mode = Inside(text, fmt::format("#stablehlo.{}<", kAccuracyModeTag)))
    return EncodeEnum(kAccuracyModeTag, *mode);
  const size_t colon = std::min(text.find(':'), text.size() - 1);
  const std::string_view value = Trim(text.substr(0, colon));
  const std::string_view type = Trim(text.substr(colon + 1));
  const auto hexadecimal = [&](std::string_view digits) {
    uint64_t bits = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), bits, 16);
    if (error != std::errc() || end != digits.end()) Unwritable("attribute", text);
    return bits;
  };
  if (value.starts_with("0x"))
    return EncodeNumber(Dialect::kVhlo, !IsIntegerName(type), type, hexadecimal(value.substr(2)));
  if (const auto digits = Inside(value, "dense<\"0x"); digits && type.starts_with("tensor<")) {
    Encoder bytes;
    for (size_t at = 0; at + 2 < digits->size(); at += 2)
      bytes.Byte(static_cast<uint8_t>(hexadecimal(digits->substr(at, 2))));
    return Start(Dialect::kVhlo, VhloAttribute::kTensor)
        .Number(AddOpaqueType(type))
        .Blob(bytes.bytes());
  }
  if (constexpr std::string_view kIndex = "index>";
      value.starts_with("dense") && type.ends_with(kIndex)) {
    const std::string as_i64 = std::string(text.substr(0, text.size() - kIndex.size())) + "i64>";
    Scanner scanner(as_i64, "", 1);
    const Attribute layout = AttributeReader(scanner).ReadAttribute();
    if (layout.dense) return EncodeTensor(*layout.dense, AddOpaqueType(type));
  }
  if (text.starts_with("dense") || text.starts_with('#')) Unwritable("attribute", text);
  return Start(Dialect::kVhlo, VhloAttribute::kType).Number(AddOpaqueType(text));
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
