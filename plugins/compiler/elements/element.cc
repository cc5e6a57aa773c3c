#include "assay/plugins/compiler/elements/element.h"

#include <cmath>

#include "assay/core/base/elements.h"
#include "assay/plugins/compiler/elements/small_floats.h"

namespace assay::compiler {
namespace {

using enum ElementType;

ElementType MemoryType(ElementType type) {
  return type == kBool || IsNarrow(type) ? kU8 : RegisterType(type);
}

Reg Saturate(Reg value, ElementType to) {
  const int bits = BitWidth(to) - (IsSigned(to) ? 1 : 0);
  const double limit = std::ldexp(1, bits);
  const Reg most = value.builder->Bits(RegisterType(to), ~uint64_t{0} >> (64 - bits));
  const Reg least = IsSigned(to) ? ~most : Like(most, 0);
  const Reg bounded =
      Select(value >= limit, most,
             Select(value <= (IsSigned(to) ? -limit : 0), least, Cast(value, most.type)));
  return Select(IsNan(value), 0, bounded);
}

}  // namespace

ElementType RegisterType(ElementType type) {
  if (IsSmallFloat(type)) return ByteWidth(type) == 2 ? kU16 : kU8;
  if (IsNarrow(type)) return IsSigned(type) ? kI8 : kU8;
  return PartType(type);
}

Reg Unpack(const Element& element) {
  return IsSmallFloat(element.type) ? DecodeSmallFloat(element.type, element.real) : element.real;
}

Element Pack(ElementType type, Reg value) {
  if (IsSmallFloat(type)) return {type, Cast(EncodeSmallFloat(type, value), RegisterType(type))};
  return IsNarrow(type) ? FromBits(type, value) : Element{type, Cast(value, type)};
}

Reg BitsOf(const Element& element) {
  const Reg bits = Bitcast(element.real, BitsType(element.real.type));
  const bool is_extended = IsSubByte(element.type) && IsSigned(element.type);
  return is_extended ? bits & ((1 << BitWidth(element.type)) - 1) : bits;
}

Element FromBits(ElementType type, Reg bits) {
  const ElementType held = RegisterType(type);
  const Reg value = Bitcast(Cast(bits, BitsType(held)), held);
  if (!IsSubByte(type)) return {type, value};
  const int unused = 8 - BitWidth(type);
  return {type, value << unused >> unused};
}

Element ConstantElement(KernelBuilder& builder, const HostArray& scalar) {
  const ElementType type = scalar.element();
  const auto part = [&](int index) {
    const uint64_t bits = PartBits(scalar, index);
    return builder.Bits(RegisterType(type), IsSigned(type) ? SignExtend(type, bits) : bits);
  };
  return {type, part(0), IsComplex(type) ? part(1) : Reg()};
}

Element ZeroElement(KernelBuilder& builder, ElementType type) {
  return ConstantElement(builder, HostArray({type, {}}));
}

int SharedElements(KernelBuilder& builder, ElementType type, int64_t size) {
  return builder.SharedArray(MemoryType(type), size * PartCount(type));
}

Element Load(int buffer, ElementType type, Reg index) {
  const auto load = [&](Reg at) {
    return at.builder->Emit(Opcode::kLoad, MemoryType(type), {at}, buffer);
  };
  if (IsComplex(type)) return {type, load(index * 2), load(index * 2 + 1)};
  if (IsNarrow(type)) return FromBits(type, load(index));
  return {type, Cast(load(index), RegisterType(type))};
}

void Store(int buffer, Reg index, const Element& element) {
  const auto store = [&](Reg at, Reg value) {
    at.builder->Emit(Opcode::kStore, value.type, {at, value}, buffer);
  };
  if (IsComplex(element.type)) {
    store(index * 2, element.real);
    store(index * 2 + 1, element.imag);
  } else if (IsNarrow(element.type)) {
    store(index, BitsOf(element));
  } else {
    store(index, element.type == kBool ? Cast(element.real, kU8) : element.real);
  }
}

Element Select(Reg condition, const Element& on_true, const Element& on_false) {
  return {on_true.type, Select(condition, on_true.real, on_false.real),
          IsComplex(on_true.type) ? Select(condition, on_true.imag, on_false.imag) : Reg()};
}

Element Convert(const Element& element, ElementType to) {
  if (element.type == to) return element;
  const Reg value = Unpack(element);
  if (IsComplex(to)) {
    const Reg real = Cast(value, PartType(to));
    return {to, real, IsComplex(element.type) ? Cast(element.imag, real.type) : Like(real, 0)};
  }
  return IsInteger(to) && IsFloat(value.type) ? Element{to, Saturate(value, to)} : Pack(to, value);
}

ElementVariable::ElementVariable(const Element& initial)
    : parts_(initial.MapParts([](Reg part) { return part.builder->Variable(part); })) {}

Element ElementVariable::Read() const {
  return parts_.MapParts([](Reg part) { return part.builder->Read(part); });
}

void ElementVariable::Write(const Element& value) const {
  value.real.builder->Write(parts_.real, value.real);
  if (IsComplex(value.type)) value.real.builder->Write(parts_.imag, value.imag);
}

Elements ElementVariables::Read() const {
  Elements values;
  for (const ElementVariable& variable : variables_) values.push_back(variable.Read());
  return values;
}

void ElementVariables::Write(const Elements& values) const {
  for (size_t i = 0; i < variables_.size(); ++i) variables_[i].Write(values[i]);
}

}  // namespace assay::compiler
