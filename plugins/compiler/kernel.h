// The kernel IR: what every backend runs.
//
// A kernel is a grid of rows by columns of work items. Each runs the same scalar code, in any
// order or all at once, and may touch what another writes only through the atomic opcodes. In a
// grouped kernel each row is also a work-group, whose items have arrays in common and meet at
// barriers. Code is a flat list in which blocks are bracketed, so it maps line for line onto OpenCL
// C, CUDA C++ or LLVM IR.
//
// Its types are bool, the integers, f32 and f64. Indices are i64. Complex numbers, f16, bf16 and
// the narrow types have been lowered to those.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "assay/core/base/element_type.h"

namespace assay::compiler {

enum class Opcode : uint8_t {
  // Values with no effect. `a`, `b` and `c` are the operands.
  kConstant,  // Its bits are `immediate`.
  kRow,
  kColumn,
  kParameter,  // The i64 that the launch passes.
  kAdd,        // Integers wrap. Floats round each operation, and are never fused.
  kSubtract,
  kMultiply,
  kDivide,      // For integers, undefined if b is 0 or the quotient overflows.
  kRemainder,   // Integers only, likewise.
  kAccumulate,  // A float addition that a backend may reorder with others of its kind.
  kAnd,
  kOr,
  kXor,
  kShiftLeft,   // Undefined unless 0 <= b < the width.
  kShiftRight,  // Likewise. Arithmetic if the type is signed.
  kCountOnes,
  kCountLeadingZeros,
  kEqual,  // Comparisons are false if either side is NaN.
  kLess,
  kLessEqual,
  kSelect,   // a ? b : c. The operand that is not chosen may be undefined.
  kConvert,  // As static_cast, but never to bool. Undefined if a float is out of range.
  kBitcast,
  kMath,  // The MathFunction `immediate` of a, b and c.

  // Memory. `immediate` is the buffer, and `a` an index in units of `type`, which is never bool.
  kLoad,
  kStore,  // buffer[a] = b
  // Atomically: if (buffer[a] == b) buffer[a] = c. Gives the old value. u32 or u64, and only for a
  // target with no work-groups. The compiler has no use for it at present.
  kCompareExchange,
  kAtomicAdd,  // Atomically: buffer[a] += b. Only of the types that the target lists.
  kBarrier,    // Every item of the work-group must reach it. It orders their shared arrays.

  // Variables.
  kVariable,  // Starts as a.
  kRead,      // The variable a.
  kWrite,     // The variable a = b

  // Blocks, each closed by kEnd. A value is visible until its block closes.
  kFor,  // Counts from 0 while below a.
  kIf,
  kLoop,     // Repeats until a kBreakIf.
  kBreakIf,  // Leaves the innermost kLoop if a. No kFor may lie between.
  kEnd,
};

// X(name, operands). Each is the C function of that name, special values included.
// clang-format off
#define ASSAY_MATH_FUNCTIONS(X) \
  X(Abs, 1) X(Acos, 1) X(Acosh, 1) X(Asin, 1) X(Asinh, 1) X(Atan, 1) \
  X(Atan2, 2) X(Atanh, 1) X(Cbrt, 1) X(Ceil, 1) X(CopySign, 2) X(Cos, 1) \
  X(Cosh, 1) X(Erf, 1) X(Erfc, 1) X(Exp, 1) X(Expm1, 1) X(Floor, 1) \
  X(Fma, 3) X(Fmod, 2) X(Hypot, 2) X(Lgamma, 1) X(Log, 1) X(Log1p, 1) \
  X(Pow, 2) X(Rint, 1) X(Round, 1) X(Sin, 1) X(Sinh, 1) X(Sqrt, 1) \
  X(Tan, 1) X(Tanh, 1)
// clang-format on

enum class MathFunction : uint8_t {
#define ASSAY_ENUMERATOR(name, operands) k##name,
  ASSAY_MATH_FUNCTIONS(ASSAY_ENUMERATOR)
#undef ASSAY_ENUMERATOR
};

struct Instruction {
  static constexpr int kNone = -1;

  Opcode opcode;
  ElementType type = ElementType::kBool;
  std::array<int, 3> operands = {kNone, kNone, kNone};  // Positions in Kernel::code.
  uint64_t immediate = 0;

  auto operator<=>(const Instruction&) const = default;
};

struct Kernel {
  // An array that a work-group has in common. Its buffer number is kFirstShared plus its place.
  struct Shared {
    ElementType type;
    int64_t size;
  };
  static constexpr int kFirstShared = 1 << 30;

  int64_t rows = 1;
  int64_t columns = 1;   // Neighbouring columns touch neighbouring memory, where they can.
  int buffer_count = 0;  // One that is written overlaps no other.
  std::vector<Instruction> code;
  std::vector<Shared> shared;

  // Roughly how many simple instructions one work item runs.
  double item_cost = 0;
  // Whether a plan may launch it many times in one run.
  bool in_loop = false;

  bool grouped() const { return !shared.empty(); }

  double cost() const {
    return item_cost * static_cast<double>(rows) * static_cast<double>(columns);
  }
};

}  // namespace assay::compiler
