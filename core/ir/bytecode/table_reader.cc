#include "assay/core/ir/bytecode/table_reader.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/bytecode/version.h"
#include "assay/core/ir/text/attribute_reader.h"

namespace assay::ir::bytecode {
namespace {

using Kind = Attribute::Kind;

// Roughly what an attribute or a type takes in memory, and how much a file may make of each byte.
constexpr size_t kEntryBytes = 256;
constexpr size_t kMostGrowth = 32 * kEntryBytes;
constexpr size_t kFreeBytes = size_t{16} << 20;

constexpr std::array<std::string_view, kSectionCount> kSectionNames = {
    "strings",   "dialects",       "attributes",      "attribute sizes", "ops",
    "resources", "resource sizes", "dialect version", "properties"};

std::optional<Attribute> DecodeEnum(Cursor& in, int code) {
  const auto* const found = std::ranges::find(kEnumCodes, code, &EnumCode::code);
  if (found == kEnumCodes.end()) return std::nullopt;
  const std::string_view name = found->cases[in.Index(found->cases.size(), "case of an enum")];
  if (name.empty()) in.Damaged(fmt::format("{} has no such case", found->tag));
  return Attribute::Enum(std::string(found->tag), std::string(name));
}

// Eight are packed in a byte, and a byte of all ones or all zeros may stand for any number. Some
// releases of StableHLO wrote a byte for each.
Attribute DecodeBools(const Cursor& in, const ArrayType& type, std::string_view bytes) {
  const bool packed = std::ssize(bytes) == (type.size() + 7) / 8;
  if (bytes.size() == 1 && (bytes[0] == '\0' || bytes[0] == '\xff' || !packed)) {
    HostArray scalar({ElementType::kBool, {}});
    SetPartBits(scalar, 0, bytes[0] != '\0' ? 1 : 0);
    return Attribute::Splat(type, std::move(scalar));
  }
  if (!packed && std::ssize(bytes) != type.size())
    in.Damaged(fmt::format("{} bytes do not make a {}", bytes.size(), type.ToString()));
  HostArray array(type);
  for (int64_t i = 0; i < array.size(); ++i) {
    const int bit = packed ? static_cast<uint8_t>(bytes[i / 8]) >> (i % 8) & 1 : bytes[i];
    SetPartBits(array, i, bit != 0 ? 1 : 0);
  }
  return Attribute::Array(std::move(array));
}

Attribute OpaqueConstant(const Type& type, std::string_view bytes) {
  std::string text = "dense<\"0x";
  for (const unsigned char byte : bytes) text += fmt::format("{:02X}", byte);
  return Attribute::Raw(text + "\"> : " + type.ToString());
}

}  // namespace

// Counts one entry against the limits, for as long as it is being decoded.
class TableReader::Nested {
 public:
  Nested(TableReader& tables, const Cursor& in) : tables_(tables) {
    if (tables.depth_ == kMaxDepth) in.Damaged("an attribute or a type holds itself");
    tables.Spend(in, kEntryBytes);
    ++tables.depth_;
  }
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;
  ~Nested() { --tables_.depth_; }

 private:
  TableReader& tables_;
};

TableReader::TableReader(std::string_view file)
    : file_size_(file.size()), budget_(kMostGrowth * file.size() + kFreeBytes) {
  Cursor in(file);
  in.Bytes(kBytecodeMagic.size());
  const uint64_t format = in.Number();
  const std::string_view producer = in.TerminatedText();
  if (!producer.starts_with(kProducerPrefix)) {
    Unimplemented(
        "this MLIR bytecode, from \"{}\", is not a StableHLO portable artifact; make one with "
        "serialize_portable_artifact, or give the program as text",
        Printable(producer.substr(0, 40)));
  }
  if (format != kFormatVersion) {
    Unimplemented("{} has version {} of MLIR's bytecode, and only {} is supported",
                  Printable(producer.substr(0, 40)), format, kFormatVersion);
  }
  while (!in.empty()) {
    Section id{};
    const Cursor contents = in.ReadSection(id);
    if (std::exchange(sections_[static_cast<size_t>(id)], contents))
      contents.Damaged("a section is there twice");
  }
  end_ = in;
  ReadStrings(SectionOf(Section::kStrings));
  ReadDialects(SectionOf(Section::kDialects));
  ReadEntries(SectionOf(Section::kEntrySizes), SectionOf(Section::kEntries));
  Cursor properties = SectionOf(Section::kProperties);
  properties_.resize(properties.empty() ? 0 : properties.Count());
  for (Cursor& each : properties_) each = properties.Blob();
  properties.ExpectEnd("the table of properties");
}

Cursor TableReader::SectionOf(Section id) const {
  const std::optional<Cursor>& section = sections_[static_cast<size_t>(id)];
  if (!section) {
    end_.Damaged(fmt::format("it is cut short, with no section of {}",
                             kSectionNames[static_cast<size_t>(id)]));
  }
  return *section;
}

// The sizes come first, from the last string's to the first's. Each counts a closing zero.
void TableReader::ReadStrings(Cursor in) {
  std::vector<uint64_t> sizes(in.Count());
  for (auto size = sizes.rbegin(); size != sizes.rend(); ++size) *size = in.Number();
  for (const uint64_t size : sizes) {
    const std::string_view text = in.Bytes(size);
    if (!text.ends_with('\0')) in.Damaged("a string has no end");
    strings_.push_back(text.substr(0, size - 1));
  }
  in.ExpectEnd("the table of strings");
}

void TableReader::ReadDialects(Cursor in) {
  dialects_.resize(in.Count());
  for (std::string_view& dialect : dialects_) {
    const auto [name, has_version] = in.FlaggedNumber();
    dialect = strings_[in.CheckedIndex(name, strings_.size(), "string")];
    if (has_version) in.ExpectSection(Section::kDialectVersion);
  }
  const size_t total = in.Count();
  while (!in.empty()) {
    const std::string_view dialect = dialects_[in.Index(dialects_.size(), "dialect")];
    for (size_t count = in.Count(); count > 0; --count) {
      const size_t name = in.CheckedIndex(in.FlaggedNumber().value, strings_.size(), "string");
      op_names_.push_back({dialect, strings_[name]});
    }
  }
  if (op_names_.size() != total) in.Damaged("the number of op names is wrong");
}

void TableReader::ReadEntries(Cursor sizes, Cursor contents) {
  const size_t attributes = sizes.Count();
  const size_t types = sizes.Count();
  while (!sizes.empty()) {
    const size_t dialect = sizes.Index(dialects_.size(), "dialect");
    for (size_t count = sizes.Count(); count > 0; --count) {
      const auto [size, is_encoded] = sizes.FlaggedNumber();
      (attributes_.size() < attributes ? attributes_ : types_)
          .push_back({dialect, contents.Part(size), !is_encoded});
    }
  }
  if (attributes_.size() != attributes || types_.size() != types)
    sizes.Damaged("the number of attributes or types is wrong");
  contents.ExpectEnd("the table of attributes");
}

Cursor TableReader::ReadProperties(Cursor& in) const {
  return properties_[in.Index(properties_.size(), "set of properties")];
}

std::string_view TableReader::ReadString(Cursor& in) {
  const std::string_view text = strings_[in.Index(strings_.size(), "string")];
  Spend(in, text.size());
  return text;
}

Dialect TableReader::DialectOf(const Entry& entry) const {
  if (entry.is_text) return Dialect::kOther;
  return static_cast<Dialect>(std::ranges::find(kDialectNames, dialects_[entry.dialect]) -
                              kDialectNames.begin());
}

void TableReader::Unknown(const Entry& entry, std::string_view what) const {
  Cursor in = entry.bytes;
  if (entry.is_text) {
    Unimplemented("the {} {} is not supported", what, Printable(in.TerminatedText().substr(0, 80)));
  }
  Unimplemented("the {} with code {} in the dialect {} is not supported", what, in.Number(),
                Printable(dialects_[entry.dialect].substr(0, 40)));
}

void TableReader::Spend(const Cursor& in, size_t bytes) {
  if (bytes > budget_) in.Damaged("its attributes and types unfold to too many");
  budget_ -= bytes;
}

Location TableReader::ReadLocation(Cursor& in) const {
  const Entry& entry = attributes_[in.Index(attributes_.size(), "location")];
  if (DialectOf(entry) != Dialect::kBuiltin) return {};
  Cursor place = entry.bytes;
  const auto code = static_cast<BuiltinAttribute>(place.Code());
  if (code != BuiltinAttribute::kFileLocation && code != BuiltinAttribute::kFileRange) return {};
  place.Number();  // The file.
  if (code == BuiltinAttribute::kFileRange && place.Number() < 2) return {};
  const auto number = [&] {
    return static_cast<int>(std::min<uint64_t>(place.Number(), INT32_MAX));
  };
  return {number(), number()};
}

std::optional<Attribute> TableReader::ReadOptionalAttribute(Cursor& in) {
  const auto [index, is_there] = in.FlaggedNumber();
  return is_there ? std::optional(AttributeAt(in, index)) : std::nullopt;
}

Attribute TableReader::AttributeAt(const Cursor& in, uint64_t index) {
  Entry& entry = attributes_[in.CheckedIndex(index, attributes_.size(), "attribute")];
  const Nested nested(*this, in);
  if (entry.dense) return {.kind = Kind::kDense, .dense = entry.dense};
  const Dialect dialect = DialectOf(entry);
  if (dialect == Dialect::kOther) Unknown(entry, "attribute");
  Cursor bytes = entry.bytes;
  Attribute value = dialect == Dialect::kVhlo     ? DecodeVhlo(entry, bytes)
                    : dialect == Dialect::kShardy ? DecodeShardy(entry, bytes)
                                                  : DecodeBuiltin(entry, bytes);
  bytes.ExpectEnd("an attribute");
  return value;
}

Attribute TableReader::DecodeBuiltin(Entry& entry, Cursor& in) {
  using enum BuiltinAttribute;
  switch (const auto code = static_cast<BuiltinAttribute>(in.Code())) {
    case kList:
      return DecodeList(in);
    case kDictionary:
      return DecodeDictionary(in);
    case kString:
      return Attribute::String(std::string(ReadString(in)));
    case kSymbol:
      return Attribute::Symbol(ReadAttribute(in).text);
    case kUnit:
      return {};
    case kTensor:
      return DecodeTensor(in);
    case kResource: {
      Attribute constant = DecodeResource(in);
      entry.dense = constant.dense;
      return constant;
    }
    case kInteger:
    case kFloat:
      return DecodeNumber(in, code == kFloat);
    default:
      Unknown(entry, "attribute");
  }
}

Attribute TableReader::DecodeVhlo(Entry& entry, Cursor& in) {
  using enum VhloAttribute;
  const auto real = [&] { return Attribute::Float(std::bit_cast<double>(in.Signed()), "f64"); };
  const auto integers = [&] {
    const Dims values = in.SignedList();
    Spend(in, sizeof(int64_t) * values.size());
    return Attribute::Integers(values);
  };
  switch (const auto code = static_cast<VhloAttribute>(in.Code())) {
    case kList:
      return DecodeList(in);
    case kBool:
      return Attribute::Bool(in.Index(2, "truth value") != 0);
    case kDictionary:
      return DecodeDictionary(in);
    case kFloat:
    case kInteger:
      return DecodeNumber(in, code == kFloat);
    case kString:
      return Attribute::String(std::string(ReadString(in)));
    case kType:
      return Attribute::Raw(ReadType(in).ToString());
    case kTensor: {
      Attribute tensor = DecodeTensor(in);
      if (tensor.tag.empty()) entry.dense = tensor.dense;
      return tensor;
    }
    case kBounds:
      return integers();
    case kAlias:
      return Attribute::Struct(std::string(kAliasTag),
                               {{"output_tuple_indices", integers()},
                                {"operand_index", Attribute::Integer(in.Signed())},
                                {"operand_tuple_indices", integers()}});
    case kAccuracy:
      return Attribute::Struct(std::string(kAccuracyTag),
                               {{"atol", real()},
                                {"rtol", real()},
                                {"ulps", Attribute::Integer(in.Signed())},
                                {"mode", ReadAttribute(in)}});
    case kPartOfAxis:
    case kAxis:
    case kGroupsAlongAxes:
    case kMeshAxis:
    case kMesh:
      return DecodeMeshPart(code, in);
    default:
      if (std::optional<Attribute> value = DecodeEnum(in, static_cast<int>(code)))
        return std::move(*value);
      Unknown(entry, "attribute");
  }
}

Attribute TableReader::DecodeList(Cursor& in) {
  std::vector<Attribute> items;
  for (size_t count = in.Count(); count > 0; --count) items.push_back(ReadAttribute(in));
  return Attribute::List(std::move(items));
}

Attribute TableReader::DecodeDictionary(Cursor& in) {
  const size_t count = in.Count();
  if (count > AttributeReader::kMaxDictionary)
    Invalid("a dictionary is over the limit of {} entries", AttributeReader::kMaxDictionary);
  Attribute dictionary{.kind = Kind::kDictionary};
  for (size_t i = 0; i < count; ++i) {
    const Attribute name = ReadAttribute(in);
    if (name.kind != Kind::kString) in.Damaged("a dictionary's key is not a string");
    const size_t index = in.Index(attributes_.size(), "attribute");
    // That one is advice to a partitioner that Assay does not have.
    if (name.text != "sdy.sharding_rule") dictionary.fields.Set(name.text, AttributeAt(in, index));
  }
  return dictionary;
}

// The bits of a number of up to 8 are a plain byte.
Attribute TableReader::DecodeNumber(Cursor& in, bool is_float) {
  const std::string type = ReadType(in).ToString();
  const ScalarCode* const scalar = FindScalar(&ScalarCode::name, type);
  const bool is_integer = IsIntegerName(type);
  if (scalar == nullptr || scalar->bits == 0 || is_integer == is_float)
    in.Damaged(fmt::format("this kind of number cannot be a {}", type.substr(0, 40)));
  const int unused = 64 - scalar->bits;
  const uint64_t high = (scalar->bits <= 8 ? in.Byte() : static_cast<uint64_t>(in.Signed()))
                        << unused;
  const uint64_t bits = high >> unused;
  if (type == "i1") return Attribute::Bool(bits != 0);
  if (type.starts_with('i')) return Attribute::Integer(static_cast<int64_t>(high) >> unused, type);
  if (is_integer && bits <= INT64_MAX) return Attribute::Integer(static_cast<int64_t>(bits), type);
  if (const ElementInfo* const info = FindElement(type); is_float && info != nullptr) {
    if (const double value = DecodeFloat(info->type, bits); std::isfinite(value))
      return Attribute::Float(value, type);
  }
  return Attribute::Raw(fmt::format("0x{:X} : {}", bits, type));
}

Attribute TableReader::DecodeTensor(Cursor& in) {
  const Type type = ReadType(in);
  const std::string_view bytes = in.Blob().rest();
  return ConstantOf(in, type, bytes);
}

// The elements are in row-major order. Where they are all alike, there may be just one.
Attribute TableReader::ConstantOf(const Cursor& in, const Type& type, std::string_view bytes) {
  if (type.kind == Type::Kind::kOpaque && type.text.starts_with("tensor<")) {
    Spend(in, 2 * bytes.size());
    if (type.array.element != ElementType::kI64) return OpaqueConstant(type, bytes);
    Attribute layout = ConstantOf(in, type.array, bytes);
    layout.tag = kIndexTag;
    return layout;
  }
  if (!type.is_array()) in.Damaged("a constant's type is not an array's");
  const ArrayType& array = type.array;
  if (array.element == ElementType::kBool) return DecodeBools(in, array, bytes);
  const bool is_splat = bytes.size() == ByteWidth(array.element);
  if (!is_splat && bytes.size() != array.bytes())
    in.Damaged(fmt::format("{} bytes do not make a {}", bytes.size(), array.ToString()));
  HostArray data(is_splat ? ArrayType{array.element, {}} : array);
  if (!bytes.empty()) std::memcpy(data.bytes().data(), bytes.data(), bytes.size());
  ClearUnusedBits(array.element, data.bytes());
  return Attribute::Splat(array, std::move(data));
}

Type TableReader::TypeAt(const Cursor& in, uint64_t index) {
  const Entry& entry = types_[in.CheckedIndex(index, types_.size(), "type")];
  const Nested nested(*this, in);
  const Dialect dialect = DialectOf(entry);
  Cursor bytes = entry.bytes;
  if (entry.is_text) {  // MLIR has no encoding for its small floats, nor StableHLO for its token.
    const std::string_view text = bytes.TerminatedText();
    if (text == Type::Token().text) return Type::Token();
    if (FindScalar(&ScalarCode::name, text) != nullptr) return Type::Opaque(std::string(text));
  }
  // Among Shardy's ops a token is StableHLO's own, which is that dialect's first type.
  if (!entry.is_text && dialects_[entry.dialect] == "stablehlo" && bytes.Code() == 0)
    return Type::Token();
  if (dialect >= Dialect::kShardy) Unknown(entry, "type");
  Type type =
      dialect == Dialect::kVhlo ? DecodeVhloType(entry, bytes) : DecodeBuiltinType(entry, bytes);
  bytes.ExpectEnd("a type");
  Spend(in, type.text.size() + sizeof(int64_t) * type.array.dims.size() +
                (type.quantization ? 2 * sizeof(double) * type.quantization->scales.size() : 0));
  return type;
}

Types TableReader::ReadTypes(Cursor& in) {
  Types types;
  for (size_t count = in.Count(); count > 0; --count) types.push_back(ReadType(in));
  return types;
}

}  // namespace assay::ir::bytecode
