// The kernel IR: what every backend runs.
//
// A kernel is a grid of rows by columns of work items. Each runs the same scalar code, in any
// order or all at once, and may touch what another writes only through kCompareExchange. Code is a
// flat list in which blocks are bracketed, so it maps line for line onto OpenCL C, CUDA C++ or
// LLVM IR. Work-groups fit in as further sources of ids and a barrier statement.
//
// Its types are bool, the integers, f32 and f64. Indices are i64. Complex numbers, f16 and bf16
// have been lowered to those.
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
  kStore,            // buffer[a] = b
  kCompareExchange,  // Atomically: if (buffer[a] == b) buffer[a] = c. Gives the old value. u32 or
                     // u64.

  // Variables.
  kVariable,  // Starts as a.
  kRead,      // The variable a.
  kWrite,     // The variable a = b

  // Blocks, each closed by kEnd. A value is visible until its block closes.
  kFor,  // Counts from 0 while below a.
  kIf,
  kLoop,     // Repeats until a kBreakIf.
  kBreakIf,  // Leaves the innermost kLoop if a.
  kEnd,
};

// X(name in the IR, name in C, operands). Special values are as in C.
#define ASSAY_MATH_FUNCTIONS(X)                                                                    \
  X(Abs, fabs, 1)                                                                                  \
  X(Acos, acos, 1) X(Acosh, acosh, 1) X(Asin, asin, 1) X(Asinh, asinh, 1) X(Atan, atan, 1)         \
      X(Atan2, atan2, 2) X(Atanh, atanh, 1) X(Cbrt, cbrt, 1) X(Ceil, ceil, 1)                      \
          X(CopySign, copysign, 2) X(Cos, cos, 1) X(Cosh, cosh, 1) X(Erf, erf, 1) X(Erfc, erfc, 1) \
              X(Exp, exp, 1) X(Expm1, expm1, 1) X(Floor, floor, 1) X(Fma, fma, 3) X(Fmod, fmod, 2) \
                  X(Hypot, hypot, 2) X(Lgamma, lgamma, 1) X(Log, log, 1) X(Log1p, log1p, 1)        \
                      X(Pow, pow, 2) X(Rint, rint, 1) X(Round, round, 1) X(Sin, sin, 1)            \
                          X(Sinh, sinh, 1) X(Sqrt, sqrt, 1) X(Tan, tan, 1) X(Tanh, tanh, 1)

enum class MathFunction : uint8_t {
#define ASSAY_ENUMERATOR(name, c_name, operands) k##name,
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
  int64_t rows = 1;
  int64_t columns = 1;   // Neighbouring columns touch neighbouring memory, where they can.
  int buffer_count = 0;  // One that is written overlaps no other.
  std::vector<Instruction> code;

  // Roughly how many simple instructions one work item runs.
  double item_cost = 0;
  // Whether a plan may launch it many times in one run.
  bool in_loop = false;

  double cost() const {
    return item_cost * static_cast<double>(rows) * static_cast<double>(columns);
  }
};

}  // namespace assay::compiler
