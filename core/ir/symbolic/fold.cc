#include "assay/core/ir/symbolic/fold.h"

#include <algorithm>
#include <array>

#include "assay/core/base/elements.h"

namespace assay::ir {
namespace {

using enum OpKind;

// Arithmetic is on bits, where overflow wraps.
struct Number {
  bool operator<(const Number& other) const {
    return is_signed ? value() < other.value() : bits < other.bits;
  }
  int64_t value() const { return static_cast<int64_t>(bits); }

  uint64_t bits = 0;
  bool is_signed = false;
};

int64_t Narrow(uint64_t bits, ElementType type) {
  if (type == ElementType::kBool) return bits != 0 ? 1 : 0;
  bits &= UINT64_MAX >> (64 - BitWidth(type));
  return IsSigned(type) ? SignExtend(type, bits) : static_cast<int64_t>(bits);
}

bool Holds(std::string_view direction, Number a, Number b) {
  if (a < b) return direction[0] == 'L' || direction == "NE";
  if (b < a) return direction[0] == 'G' || direction == "NE";
  return direction == "EQ" || direction == "LE" || direction == "GE";
}

std::optional<uint64_t> Divide(OpKind kind, Number a, Number b, ElementType type) {
  if (b.bits == 0) return std::nullopt;
  if (!a.is_signed) return kind == kDivide ? a.bits / b.bits : a.bits % b.bits;
  const bool is_least = a.bits != 0 && Narrow(0 - a.bits, type) == a.value();
  if (is_least && b.value() == -1) return std::nullopt;
  return kind == kDivide ? a.value() / b.value() : a.value() % b.value();
}

std::optional<uint64_t> Power(Number base, Number exponent) {
  if (exponent.value() < 0) return std::nullopt;
  uint64_t power = 1;
  for (; exponent.bits != 0; exponent.bits >>= 1, base.bits *= base.bits)
    power *= (exponent.bits & 1) != 0 ? base.bits : 1;
  return power;
}

std::optional<uint64_t> FoldElement(const Op& op, const std::array<Number, 3>& operands,
                                    ElementType result) {
  const auto [a, b, c] = operands;
  switch (op.kind) {
    case kAbs:
      return a.value() < 0 ? 0 - a.bits : a.bits;
    case kAdd:
      return a.bits + b.bits;
    case kAnd:
      return a.bits & b.bits;
    case kClamp:
      return std::min(std::max(a, b), c).bits;
    case kCompare:
      return Holds(op.attributes.Text("comparison_direction"), a, b) ? 1 : 0;
    case kConvert:
      return a.bits;
    case kDivide:
    case kRemainder:
      return Divide(op.kind, a, b, result);
    case kMaximum:
      return std::max(a, b).bits;
    case kMinimum:
      return std::min(a, b).bits;
    case kMultiply:
      return a.bits * b.bits;
    case kNegate:
      return 0 - a.bits;
    case kNot:
      return result == ElementType::kBool ? a.bits ^ 1 : ~a.bits;
    case kOr:
      return a.bits | b.bits;
    case kPower:
      return Power(a, b);
    case kSelect:
      return a.bits != 0 ? b.bits : c.bits;
    case kSign:
      return std::clamp<int64_t>(a.value(), -1, 1);
    case kSubtract:
      return a.bits - b.bits;
    case kXor:
      return a.bits ^ b.bits;
    default:
      return std::nullopt;
  }
}

Integers FoldElementwise(const Op& op, const Function& function,
                         std::span<const Dims* const> operands, const ArrayType& result) {
  Dims elements(result.size());
  for (size_t at = 0; at < elements.size(); ++at) {
    std::array<Number, 3> numbers;
    for (size_t i = 0; i < operands.size(); ++i) {
      const Dims& own = *operands[i];
      numbers.at(i) = {static_cast<uint64_t>(own[own.size() == 1 ? 0 : at]),
                       IsSigned(function.ArrayOf(op.operands[i]).element)};
    }
    const std::optional<uint64_t> bits = FoldElement(op, numbers, result.element);
    if (!bits) return std::nullopt;
    elements[at] = Narrow(*bits, result.element);
  }
  return elements;
}

Dims FoldConstant(const Dense& dense) {
  Dims elements(dense.type.size());
  for (int64_t i = 0; i < std::ssize(elements); ++i)
    elements[i] = Narrow(PartBits(dense.data, dense.is_splat() ? 0 : i), dense.type.element);
  return elements;
}

Dims FoldConcatenate(int64_t axis, std::span<const Dims* const> operands, const ArrayType& result) {
  const int64_t rows = Product(std::span(result.dims).first(axis));
  Dims elements;
  for (int64_t row = 0; row < rows; ++row) {
    for (const Dims* const piece : operands) {
      const int64_t width = std::ssize(*piece) / rows;
      elements.insert(elements.end(), piece->begin() + row * width,
                      piece->begin() + (row + 1) * width);
    }
  }
  return elements;
}

Dims FoldSlice(const Op& op, const ArrayType& type, const Dims& operand, const ArrayType& result) {
  const Dims starts = op.attributes.Integers("start_indices");
  const Dims steps = op.attributes.Integers("strides");
  const Dims strides = RowMajorStrides(type.dims);
  Dims elements(result.size());
  for (int64_t i = 0; i < std::ssize(elements); ++i) {
    const Dims place = Unravel(i, result.dims);
    int64_t from = 0;
    for (size_t axis = 0; axis < place.size(); ++axis)
      from += (starts[axis] + place[axis] * steps[axis]) * strides[axis];
    elements[i] = operand[from];
  }
  return elements;
}

}  // namespace

bool IsFoldable(const Type& type) {
  constexpr int64_t kMost = 2 * ArrayType::kMaxRank;
  return type.is_array() && !IsInexact(type.array.element) && type.array.size() <= kMost;
}

Integers Fold(const Op& op, const Function& function, std::span<const Dims* const> operands,
              const ArrayType& result) {
  if (result.size() == 0 && (IsElementwise(op.kind) || op.kind == kConcatenate)) return Dims();
  switch (op.kind) {
    case kConstant:
      return FoldConstant(op.attributes.DenseArray("value"));
    case kReshape:
      return *operands[0];
    case kBroadcastInDim:
      return operands[0]->size() == 1 ? Integers(Dims(result.size(), operands[0]->front()))
                                      : std::nullopt;
    case kConcatenate:
      return FoldConcatenate(op.attributes.Integer("dimension"), operands, result);
    case kSlice:
      return FoldSlice(op, function.ArrayOf(op.operands[0]), *operands[0], result);
    default:
      return IsElementwise(op.kind) ? FoldElementwise(op, function, operands, result)
                                    : std::nullopt;
  }
}

Attribute ToConstant(const ArrayType& type, const Dims& elements) {
  HostArray array(type);
  for (int64_t i = 0; i < std::ssize(elements); ++i)
    SetPartBits(array, i, static_cast<uint64_t>(elements[i]));
  return Attribute::Array(std::move(array));
}

}  // namespace assay::ir
