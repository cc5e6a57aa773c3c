#include "assay/core/ir/attribute.h"

#include <algorithm>
#include <cstring>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"

namespace assay::ir {
namespace {

using Kind = Attribute::Kind;

// Null only if the entry is missing and `optional`.
const Attribute* Lookup(const Attributes& attributes, std::string_view name, bool optional,
                        std::initializer_list<Kind> kinds, std::string_view description) {
  const Attribute* const found = attributes.Find(name);
  if (found == nullptr && !optional) Invalid("the attribute {} is missing", name);
  if (found != nullptr && std::ranges::find(kinds, found->kind) == kinds.end()) {
    Invalid("the attribute {} must be {}", name, description);
  }
  return found;
}

}  // namespace

HostArray Dense::Expand() const {
  if (!is_splat()) return data;
  HostArray array(type);
  GatherStrided(data.bytes().data(), Dims(type.dims.size(), 0), type, array.bytes().data());
  return array;
}

Attributes::Attributes() = default;
Attributes::Attributes(std::initializer_list<NamedAttribute> entries) : entries_(entries) {}
Attributes::Attributes(const Attributes&) = default;
Attributes::Attributes(Attributes&&) noexcept = default;
Attributes& Attributes::operator=(const Attributes&) = default;
Attributes& Attributes::operator=(Attributes&&) noexcept = default;
Attributes::~Attributes() = default;

const Attribute* Attributes::Find(std::string_view name) const {
  const auto found = std::ranges::find(entries_, name, &NamedAttribute::name);
  return found == entries_.end() ? nullptr : &found->value;
}

void Attributes::Set(std::string_view name, Attribute value) {
  Take(name);
  entries_.push_back({std::string(name), std::move(value)});
}

std::optional<Attribute> Attributes::Take(std::string_view name) {
  const auto found = std::ranges::find(entries_, name, &NamedAttribute::name);
  if (found == entries_.end()) return std::nullopt;
  Attribute value = std::move(found->value);
  entries_.erase(found);
  return value;
}

bool Attributes::Bool(std::string_view name, std::optional<bool> fallback) const {
  const Attribute* const found =
      Lookup(*this, name, fallback.has_value(), {Kind::kBool}, "true or false");
  return found != nullptr ? found->integer != 0 : fallback.value_or(false);
}

int64_t Attributes::Integer(std::string_view name, std::optional<int64_t> fallback) const {
  const Attribute* const found =
      Lookup(*this, name, fallback.has_value(), {Kind::kInteger}, "an integer");
  return found != nullptr ? found->integer : fallback.value_or(0);
}

double Attributes::Float(std::string_view name, std::optional<double> fallback) const {
  const Attribute* const found =
      Lookup(*this, name, fallback.has_value(), {Kind::kFloat, Kind::kInteger}, "a number");
  if (found == nullptr) return fallback.value_or(0);
  if (found->kind == Kind::kInteger) return static_cast<double>(found->integer);
  // Text can give more digits than the type holds.
  return found->tag == "f32" ? double{static_cast<float>(found->real)} : found->real;
}

std::string_view Attributes::Text(std::string_view name,
                                  std::optional<std::string_view> fallback) const {
  const Attribute* const found = Lookup(*this, name, fallback.has_value(),
                                        {Kind::kString, Kind::kSymbol, Kind::kEnum}, "a name");
  return found != nullptr ? std::string_view(found->text) : fallback.value_or("");
}

Dims Attributes::Integers(std::string_view name, std::optional<Dims> fallback) const {
  const Attribute* const found =
      Lookup(*this, name, fallback.has_value(), {Kind::kIntegers, Kind::kList, Kind::kDense},
             "a list of integers");
  if (found == nullptr) return std::move(fallback).value_or(Dims());
  Dims values = found->integers;
  for (const Attribute& item : found->items) {
    if (item.kind != Kind::kInteger && item.kind != Kind::kBool)
      Invalid("the attribute {} must hold integers", name);
    values.push_back(item.integer);
  }
  if (found->dense) {
    const ArrayType& type = found->dense->type;
    if (IsInexact(type.element) || type.size() > 2 * ArrayType::kMaxRank) {
      Invalid("the attribute {} cannot be a {}", name, type.ToString());
    }
    const HostArray array = found->dense->Expand();
    for (int64_t i = 0; i < array.size(); ++i) {
      const uint64_t bits = PartBits(array, i);
      values.push_back(IsSigned(type.element) ? SignExtend(type.element, bits)
                                              : static_cast<int64_t>(bits));
    }
  }
  // These are all sizes, axes or offsets. Bounding them here keeps sums of them from overflowing.
  for (const int64_t value : values) {
    if (value > ArrayType::kMaxElements || value < -ArrayType::kMaxElements) {
      Invalid("{} in the attribute {} is over the limit of 2^48", value, name);
    }
  }
  return values;
}

const Attributes& Attributes::Fields(std::string_view name) const {
  return Lookup(*this, name, false, {Kind::kStruct, Kind::kDictionary}, "a set of named fields")
      ->fields;
}

const Dense& Attributes::DenseArray(std::string_view name) const {
  return *Lookup(*this, name, false, {Kind::kDense}, "a dense array")->dense;
}

Attribute Attribute::Bool(bool value) { return {.kind = Kind::kBool, .integer = value ? 1 : 0}; }

Attribute Attribute::Integer(int64_t value, std::string type) {
  return {.kind = Kind::kInteger, .integer = value, .tag = std::move(type)};
}

Attribute Attribute::Float(double value, std::string type) {
  return {.kind = Kind::kFloat, .real = value, .tag = std::move(type)};
}

Attribute Attribute::String(std::string text) {
  return {.kind = Kind::kString, .text = std::move(text)};
}
Attribute Attribute::Symbol(std::string name) {
  return {.kind = Kind::kSymbol, .text = std::move(name)};
}
Attribute Attribute::List(std::vector<Attribute> items) {
  return {.kind = Kind::kList, .items = std::move(items)};
}

Attribute Attribute::Integers(Dims values, std::string type) {
  return {.kind = Kind::kIntegers, .tag = std::move(type), .integers = std::move(values)};
}

Attribute Attribute::Array(HostArray array) {
  ArrayType type = array.type();
  return Splat(std::move(type), std::move(array));
}

Attribute Attribute::Stored(const Dense& integers) {
  const auto* const with_sign =
      std::ranges::find_if(kAllElementTypes, [&](const ElementInfo& info) {
        return IsSigned(info.type) && info.bits == BitWidth(integers.type.element);
      });
  HostArray data({with_sign->type, integers.data.dims()});
  std::ranges::copy(integers.data.bytes(), data.bytes().begin());
  return Splat({with_sign->type, integers.type.dims}, std::move(data));
}

Attribute Attribute::Splat(ArrayType type, HostArray scalar) {
  return {.kind = Kind::kDense,
          .dense = std::make_shared<Dense>(Dense{std::move(type), std::move(scalar)})};
}

Attribute Attribute::Enum(std::string name, std::string value) {
  return {.kind = Kind::kEnum, .text = std::move(value), .tag = std::move(name)};
}

Attribute Attribute::Struct(std::string name, Attributes fields) {
  return {.kind = Kind::kStruct, .tag = std::move(name), .fields = std::move(fields)};
}

Attribute Attribute::Raw(std::string text) { return {.kind = Kind::kRaw, .text = std::move(text)}; }

}  // namespace assay::ir
