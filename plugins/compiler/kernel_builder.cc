#include "assay/plugins/compiler/kernel_builder.h"

#include <algorithm>
#include <cmath>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/plugins/compiler/live_code.h"

namespace assay::compiler {
namespace {

constexpr double kMathCost = 20;

Reg Binary(Opcode opcode, Reg a, Reg b, bool gives_bool = false) {
  if (a.type != b.type)
    Fail(ErrorCode::kInternal, "a kernel mixes {} with {}", Name(a.type), Name(b.type));
  return a.builder->Emit(opcode, gives_bool ? ElementType::kBool : a.type, {a, b});
}

}  // namespace

int KernelBuilder::Fold(const Instruction& instruction) {
  const auto [a, b, c] = instruction.operands;
  const Opcode opcode = instruction.opcode;
  // Compilers warn of an integer that is compared with itself.
  if (opcode >= Opcode::kEqual && opcode <= Opcode::kLessEqual && a == b &&
      !IsFloat(kernel_.code[a].type))
    return Bits(ElementType::kBool, opcode == Opcode::kLess ? 0 : 1).id;
  if (!IsInteger(instruction.type) || (opcode != Opcode::kAdd && opcode != Opcode::kMultiply))
    return Instruction::kNone;
  const auto is_constant = [&](int id) { return kernel_.code[id].opcode == Opcode::kConstant; };
  const auto value = [&](int id) { return kernel_.code[id].immediate; };
  const bool add = opcode == Opcode::kAdd;
  if (is_constant(a) && is_constant(b))
    return Bits(instruction.type, add ? value(a) + value(b) : value(a) * value(b)).id;
  for (const auto& [known, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (is_constant(known) && value(known) == (add ? 0 : 1)) return other;
    if (is_constant(known) && value(known) == 0) return known;
  }
  return Instruction::kNone;
}

Reg KernelBuilder::Emit(Opcode opcode, ElementType type, std::initializer_list<Reg> operands,
                        uint64_t immediate) {
  Instruction instruction{.opcode = opcode, .type = type, .immediate = immediate};
  std::ranges::transform(operands, instruction.operands.begin(), &Reg::id);
  if (const int folded = Fold(instruction); folded != Instruction::kNone)
    return {this, folded, type};

  const Reg result{this, static_cast<int>(kernel_.code.size()), type};
  if (opcode < Opcode::kLoad) {
    const auto [entry, is_new] = pure_.try_emplace(instruction, result.id);
    if (const Reg earlier{this, entry->second, type}; !is_new && IsVisible(earlier)) return earlier;
    entry->second = result.id;
  }
  kernel_.code.push_back(instruction);
  blocks_of_code_.push_back(block_);
  const double cost = opcode == Opcode::kMath ? kMathCost : 1;
  costs_of_code_.push_back(opcode > Opcode::kParameter ? trips_ * cost : 0);
  return result;
}

Reg KernelBuilder::Bits(ElementType type, uint64_t bits) {
  return Emit(Opcode::kConstant, type, {}, bits & ~uint64_t{0} >> (64 - BitWidth(type)));
}

void KernelBuilder::Block(int64_t trips, const std::function<void()>& body) {
  const int outer = std::exchange(block_, static_cast<int>(open_.size()));
  const double outer_trips = std::exchange(trips_, trips_ * static_cast<double>(trips));
  open_.push_back(true);
  body();
  Emit(Opcode::kEnd, ElementType::kBool);
  open_[block_] = false;
  block_ = outer;
  trips_ = outer_trips;
}

void KernelBuilder::For(Reg count, int64_t trips, const std::function<void(Reg)>& body) {
  Block(trips, [&] { body(Emit(Opcode::kFor, ElementType::kI64, {count})); });
}

void KernelBuilder::Loop(int64_t trips, const std::function<void()>& body) {
  Emit(Opcode::kLoop, ElementType::kBool);
  Block(trips, body);
}

void KernelBuilder::If(Reg condition, const std::function<void()>& body) {
  Emit(Opcode::kIf, ElementType::kBool, {condition});
  Block(1, body);
}

int KernelBuilder::SharedArray(ElementType type, int64_t size) {
  kernel_.shared.push_back({type, size});
  return Kernel::kFirstShared + static_cast<int>(kernel_.shared.size()) - 1;
}

std::optional<uint64_t> KernelBuilder::ConstantOf(Reg value) const {
  const Instruction& instruction = kernel_.code[value.id];
  if (instruction.opcode != Opcode::kConstant) return std::nullopt;
  return instruction.immediate;
}

Kernel KernelBuilder::Finish(int buffer_count) && {
  const std::vector<bool> live = LiveCode(kernel_);
  std::vector<int> new_places(live.size());
  std::vector<Instruction> kept;
  for (size_t i = 0; i < live.size(); ++i) {
    if (!live[i]) continue;
    new_places[i] = static_cast<int>(kept.size());
    for (int& operand : kept.emplace_back(kernel_.code[i]).operands) {
      if (operand != Instruction::kNone) operand = new_places[operand];
    }
    kernel_.item_cost += costs_of_code_[i];
  }
  kernel_.code = std::move(kept);
  kernel_.buffer_count = buffer_count;
  return std::move(kernel_);
}

Reg Like(Reg like, double value) {
  return IsFloat(like.type) ? like.builder->Bits(like.type, EncodeFloat(like.type, value))
                            : Like(like, static_cast<int64_t>(value));
}

Reg Like(Reg like, int64_t value) {
  return like.builder->Bits(
      like.type, IsFloat(like.type) ? EncodeFloat(like.type, static_cast<double>(value)) : value);
}

Reg operator+(Reg a, Reg b) { return Binary(Opcode::kAdd, a, b); }
Reg operator-(Reg a, Reg b) { return Binary(Opcode::kSubtract, a, b); }
Reg operator*(Reg a, Reg b) { return Binary(Opcode::kMultiply, a, b); }
Reg operator/(Reg a, Reg b) { return Binary(Opcode::kDivide, a, b); }
Reg operator%(Reg a, Reg b) { return Binary(Opcode::kRemainder, a, b); }
Reg operator&(Reg a, Reg b) { return Binary(Opcode::kAnd, a, b); }
Reg operator|(Reg a, Reg b) { return Binary(Opcode::kOr, a, b); }
Reg operator^(Reg a, Reg b) { return Binary(Opcode::kXor, a, b); }
Reg operator<<(Reg a, Reg b) { return Binary(Opcode::kShiftLeft, a, b); }
Reg operator>>(Reg a, Reg b) { return Binary(Opcode::kShiftRight, a, b); }
Reg operator==(Reg a, Reg b) { return Binary(Opcode::kEqual, a, b, /*gives_bool=*/true); }
Reg operator!=(Reg a, Reg b) { return ~(a == b); }
Reg operator<(Reg a, Reg b) { return Binary(Opcode::kLess, a, b, /*gives_bool=*/true); }
Reg operator<=(Reg a, Reg b) { return Binary(Opcode::kLessEqual, a, b, /*gives_bool=*/true); }
Reg operator>(Reg a, Reg b) { return b < a; }
Reg operator>=(Reg a, Reg b) { return b <= a; }

Reg operator-(Reg a) {
  if (!IsFloat(a.type)) return 0 - a;
  const ElementType bits = BitsType(a.type);
  return Bitcast(Bitcast(a, bits) ^ a.builder->Bits(bits, uint64_t{1} << (BitWidth(bits) - 1)),
                 a.type);
}

Reg operator~(Reg a) { return a ^ -1; }

Reg Select(Reg condition, Reg on_true, Reg on_false) {
  return condition.builder->Emit(Opcode::kSelect, on_true.type, {condition, on_true, on_false});
}

Reg Min(Reg a, Reg b) { return Select(a < b, a, b); }
Reg Max(Reg a, Reg b) { return Select(a > b, a, b); }

Reg Cast(Reg a, ElementType type) {
  if (a.type == type) return a;
  return type == ElementType::kBool ? a != 0 : a.builder->Emit(Opcode::kConvert, type, {a});
}

Reg Bitcast(Reg a, ElementType type) {
  return a.type == type ? a : a.builder->Emit(Opcode::kBitcast, type, {a});
}
Reg IsNan(Reg a) { return ~(a >= -HUGE_VAL); }
Reg IsInf(Reg a) { return Abs(a) == HUGE_VAL; }

Reg Quotient(Reg index, int64_t divisor) {
  if (const auto known = index.builder->ConstantOf(index))
    return index.builder->Bits(ElementType::kI64, *known / divisor);
  return divisor == 1 ? index
                      : Bitcast(Bitcast(index, ElementType::kU64) / divisor, ElementType::kI64);
}

Reg Modulo(Reg index, int64_t divisor) {
  if (const auto known = index.builder->ConstantOf(index))
    return index.builder->Bits(ElementType::kI64, *known % divisor);
  return divisor == 1 ? Like(index, 0)
                      : Bitcast(Bitcast(index, ElementType::kU64) % divisor, ElementType::kI64);
}

Reg Widen(Reg a) { return a.builder->target().widens_f32() ? Cast(a, ElementType::kF64) : a; }

}  // namespace assay::compiler
