#include "assay/plugins/compiler/elements/element.h"

#include <cmath>

#include "assay/core/base/elements.h"

namespace assay::compiler {
namespace {

using enum ElementType;

bool IsHalf(ElementType type) { return type == kF16 || type == kBF16; }

ElementType MemoryType(ElementType type) { return type == kBool ? kU8 : RegisterType(type); }

// These use only integer operations and normal floats, so they hold on devices that flush
// subnormals.
Reg F16ToF32(Reg half) {
  const Reg bits = Cast(half, kU32);
  const Reg magnitude = bits & 0x7fff;
  const Reg normal = (magnitude << 13) + (112 << 23);
  const Reg subnormal = Bitcast(Cast(Bitcast(magnitude, kI32), kF32) * 0x1p-24, kU32);
  const Reg finite = Select(magnitude < 0x400, subnormal, normal);
  return Bitcast(Select(magnitude >= 0x7c00, normal | 0x7f800000, finite) | (bits & 0x8000) << 16,
                 kF32);
}

Reg F32ToF16(Reg value) {
  const Reg bits = Bitcast(value, kU32);
  const Reg magnitude = bits & 0x7fffffff;
  const Reg normal = (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  // In 0.5 + x the last place is 2^-24, so the addition does the rounding.
  const Reg subnormal = Bitcast(Bitcast(magnitude, kF32) + 0.5, kU32) - 0x3f000000;
  const Reg number = Select(magnitude < (113 << 23), subnormal, Min(normal, Like(normal, 0x7c00)));
  return Cast(Select(magnitude > 0x7f800000, 0x7e00, number) | (bits >> 16 & 0x8000), kU16);
}

Reg F32ToBF16(Reg value) {
  const Reg bits = Bitcast(value, kU32);
  return Cast(Select(IsNan(value), bits | 0x400000, bits + 0x7fff + (bits >> 16 & 1)) >> 16, kU16);
}

// To f32, truncating, with the last bit set if anything was lost. Rounding that to a narrower float
// gives what rounding the original would have.
Reg RoundToOdd(Reg value) {
  if (value.type == kF32 || ByteWidth(value.type) <= 2) return Cast(value, kF32);
  if (value.type == kF64) {
    const Reg nearest = Cast(value, kF32);
    const Reg back = Cast(nearest, kF64);
    const Reg truncated = Bitcast(nearest, kU32) - Cast(Abs(back) > Abs(value), kU32);
    return Select((back == value) | IsNan(value), nearest, Bitcast(truncated | 1, kF32));
  }
  const Reg negative = value < 0;
  const Reg magnitude = Cast(Bitcast(Select(negative, -value, value), BitsType(value.type)), kU64);
  const Reg zeros = value.builder->Emit(Opcode::kCountLeadingZeros, kU64, {magnitude | 0xffffff});
  const Reg unit = 1 << (40 - zeros);
  const Reg kept = magnitude & -unit;
  const Reg result = Cast(Select(kept == magnitude, kept, kept | unit), kF32);
  return Select(negative, -result, result);
}

Reg Saturate(Reg value, ElementType to) {
  const int bits = BitWidth(to) - (IsSigned(to) ? 1 : 0);
  const double limit = std::ldexp(1, bits);
  const Reg most = value.builder->Bits(to, ~uint64_t{0} >> (64 - bits));
  const Reg least = IsSigned(to) ? ~most : Like(most, 0);
  const Reg bounded = Select(value >= limit, most,
                             Select(value <= (IsSigned(to) ? -limit : 0), least, Cast(value, to)));
  return Select(IsNan(value), 0, bounded);
}

}  // namespace

ElementType RegisterType(ElementType type) { return IsHalf(type) ? kU16 : PartType(type); }

Reg Unpack(const Element& element) {
  if (element.type == kF16) return F16ToF32(element.real);
  return element.type == kBF16 ? Bitcast(Cast(element.real, kU32) << 16, kF32) : element.real;
}

Element Pack(ElementType type, Reg value) {
  if (!IsHalf(type)) return {type, Cast(value, type)};
  return {type, type == kF16 ? F32ToF16(RoundToOdd(value)) : F32ToBF16(RoundToOdd(value))};
}

Element ConstantElement(KernelBuilder& builder, const HostArray& scalar) {
  const ElementType type = scalar.element();
  const auto part = [&](int index) {
    return builder.Bits(RegisterType(type), PartBits(scalar, index));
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
  return {type, Cast(load(index), RegisterType(type))};
}

void Store(int buffer, Reg index, const Element& element) {
  const auto store = [&](Reg at, Reg value) {
    at.builder->Emit(Opcode::kStore, value.type, {at, value}, buffer);
  };
  if (IsComplex(element.type)) {
    store(index * 2, element.real);
    store(index * 2 + 1, element.imag);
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
