// Writes kernel IR with ordinary operators. Repeated expressions are shared, and index arithmetic
// on constants is folded.
#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "assay/plugins/compiler/kernel.h"
#include "assay/plugins/compiler/target.h"

namespace assay::compiler {

class KernelBuilder;

// A value in the kernel that is being built.
struct Reg {
  KernelBuilder* builder = nullptr;
  int id = Instruction::kNone;
  ElementType type = ElementType::kBool;
};

using Regs = std::vector<Reg>;

class KernelBuilder {
 public:
  KernelBuilder(int64_t rows, int64_t columns, const Target& target)
      : kernel_{.rows = rows, .columns = columns}, target_(target) {}
  KernelBuilder(const KernelBuilder&) = delete;
  KernelBuilder& operator=(const KernelBuilder&) = delete;

  const Target& target() const { return target_; }

  Reg Emit(Opcode opcode, ElementType type, std::initializer_list<Reg> operands = {},
           uint64_t immediate = 0);

  Reg Bits(ElementType type, uint64_t bits);
  Reg Index(int64_t value) { return Bits(ElementType::kI64, value); }
  Reg Row() { return kernel_.rows == 1 ? Index(0) : Emit(Opcode::kRow, ElementType::kI64); }
  Reg Column() {
    return kernel_.columns == 1 ? Index(0) : Emit(Opcode::kColumn, ElementType::kI64);
  }

  Reg Variable(Reg initial) { return Emit(Opcode::kVariable, initial.type, {initial}); }
  Reg Read(Reg variable) { return Emit(Opcode::kRead, variable.type, {variable}); }
  void Write(Reg variable, Reg value) { Emit(Opcode::kWrite, variable.type, {variable, value}); }

  // `trips` is a guess at how often the body runs, for the kernel's cost.
  void For(Reg count, int64_t trips, const std::function<void(Reg)>& body);
  void For(int64_t count, const std::function<void(Reg)>& body) { For(Index(count), count, body); }
  void Loop(int64_t trips, const std::function<void()>& body);
  void BreakIf(Reg condition) { Emit(Opcode::kBreakIf, ElementType::kBool, {condition}); }
  void If(Reg condition, const std::function<void()>& body);

  // Gives its buffer number, and makes the kernel a grouped one.
  int SharedArray(ElementType type, int64_t size);
  void Barrier() { Emit(Opcode::kBarrier, ElementType::kBool); }

  // Whether the block that defined `value` is still open.
  bool IsVisible(Reg value) const { return open_[blocks_of_code_[value.id]]; }

  // A number for the block that is being written, and whether such a block has yet to close.
  int block() const { return block_; }
  bool IsOpen(int block) const { return open_[block]; }

  // The bits of a constant.
  std::optional<uint64_t> ConstantOf(Reg value) const;
  const Kernel& so_far() const { return kernel_; }

  // It leaves out the code that nothing needs.
  Kernel Finish(int buffer_count) &&;

 private:
  int Fold(const Instruction& instruction);
  void Block(int64_t trips, const std::function<void()>& body);

  Kernel kernel_;
  const Target& target_;
  std::map<Instruction, int> pure_;
  std::vector<int> blocks_of_code_;
  std::vector<double> costs_of_code_;
  std::vector<bool> open_ = {true};
  int block_ = 0;
  double trips_ = 1;
};

// A constant of the type of `like`.
Reg Like(Reg like, double value);
Reg Like(Reg like, int64_t value);

template <typename T>
concept Number = std::integral<T> || std::floating_point<T>;

template <Number T>
Reg Like(Reg like, T value) {
  return Like(like, static_cast<std::conditional_t<std::integral<T>, int64_t, double>>(value));
}

// Each operator also takes a plain number on either side.
#define ASSAY_REG_OPERATOR(op)   \
  Reg operator op(Reg a, Reg b); \
  template <Number T>            \
  Reg operator op(Reg a, T b) {  \
    return a op Like(a, b);      \
  }                              \
  template <Number T>            \
  Reg operator op(T a, Reg b) {  \
    return Like(b, a) op b;      \
  }
ASSAY_REG_OPERATOR(+)
ASSAY_REG_OPERATOR(-)
ASSAY_REG_OPERATOR(*)
ASSAY_REG_OPERATOR(/)
ASSAY_REG_OPERATOR(%)
ASSAY_REG_OPERATOR(&)
ASSAY_REG_OPERATOR(|)
ASSAY_REG_OPERATOR(^)
ASSAY_REG_OPERATOR(<<)
ASSAY_REG_OPERATOR(>>)
ASSAY_REG_OPERATOR(==)
ASSAY_REG_OPERATOR(!=)
ASSAY_REG_OPERATOR(<)
ASSAY_REG_OPERATOR(<=)
ASSAY_REG_OPERATOR(>)
ASSAY_REG_OPERATOR(>=)
#undef ASSAY_REG_OPERATOR

Reg operator-(Reg a);
Reg operator~(Reg a);  // Logical for a bool.

Reg Select(Reg condition, Reg on_true, Reg on_false);
template <Number T>
Reg Select(Reg condition, T on_true, Reg on_false) {
  return Select(condition, Like(on_false, on_true), on_false);
}

// With a NaN, these give `b`.
Reg Min(Reg a, Reg b);
Reg Max(Reg a, Reg b);

Reg Cast(Reg a, ElementType type);
Reg Bitcast(Reg a, ElementType type);
Reg IsNan(Reg a);
Reg IsInf(Reg a);

// Division of an index that is known not to be negative, which is cheaper than the signed kind.
Reg Quotient(Reg index, int64_t divisor);
Reg Modulo(Reg index, int64_t divisor);

// An f32 as f64, where that is nearly as fast. A formula of several roundings is worked out in the
// wider type so that its result is still good to the last place.
Reg Widen(Reg a);

#define ASSAY_MATH_WRAPPER(name, operands)                                \
  template <std::same_as<Reg>... Rest>                                    \
    requires(sizeof...(Rest) + 1 == (operands))                           \
  Reg name(Reg a, Rest... rest) {                                         \
    return a.builder->Emit(Opcode::kMath, a.type, {a, rest...},           \
                           static_cast<uint64_t>(MathFunction::k##name)); \
  }
ASSAY_MATH_FUNCTIONS(ASSAY_MATH_WRAPPER)
#undef ASSAY_MATH_WRAPPER

}  // namespace assay::compiler
