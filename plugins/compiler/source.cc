#include "assay/plugins/compiler/source.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "assay/core/base/ceil_divide.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/plugins/compiler/live_code.h"

namespace assay::compiler {
namespace {

using enum ElementType;

// What differs between the languages. The prelude gives both the same names for types and helpers.
struct Words {
  std::string_view prelude;
  std::string_view f64_prelude;
  std::string_view entry;  // Takes the group's size.
  std::string_view global;
  std::string_view restricted;
  std::string_view shared;
  std::string_view group_id;
  std::string_view item_id;
  std::string_view barrier;
  std::string_view f32_suffix;  // Of math functions.
};

constexpr Words kOpenCl = {.prelude = R"(#pragma OPENCL FP_CONTRACT OFF
typedef char i8; typedef short i16; typedef int i32; typedef long i64;
typedef uchar u8; typedef ushort u16; typedef uint u32; typedef ulong u64;
typedef float f32;
#define f32_from_bits as_float
#define f32_to_bits as_uint
#define ones32 popcount
#define ones64 popcount
#define zeros32 clz
#define zeros64 clz
#define add_atomically atomic_add
)",
                           .f64_prelude = R"(#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
#define f64_from_bits as_double
#define f64_to_bits as_ulong
)",
                           .entry = "kernel __attribute__((reqd_work_group_size({}, 1, 1))) void",
                           .global = "global ",
                           .restricted = "restrict",
                           .shared = "local",
                           .group_id = "get_group_id(0)",
                           .item_id = "get_local_id(0)",
                           .barrier = "barrier(CLK_LOCAL_MEM_FENCE)"};

constexpr Words kCuda = {
    .prelude = R"(typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32;
typedef unsigned long long u64;
typedef float f32;
#define f32_from_bits __uint_as_float
#define f32_to_bits __float_as_uint
#define ones32 __popc
#define ones64 __popcll
#define zeros32(x) __clz((i32)(x))
#define zeros64(x) __clzll((i64)(x))
#define add_atomically atomicAdd
)",
    .f64_prelude = R"(typedef double f64;
#define f64_from_bits(x) __longlong_as_double((i64)(x))
#define f64_to_bits __double_as_longlong
)",
    .entry = "extern \"C\" __global__ void __launch_bounds__({})",
    .restricted = "__restrict__",
    .shared = "__shared__",
    .group_id = "blockIdx.x",
    .item_id = "threadIdx.x",
    .barrier = "__syncthreads()",
    .f32_suffix = "f"};

constexpr std::array kMathNames = {
#define ASSAY_NAME(name, operands) #name,
    ASSAY_MATH_FUNCTIONS(ASSAY_NAME)
#undef ASSAY_NAME
};

// A work-group covers this many columns of as many rows as fit, so that no work item divides.
int64_t TileWidth(const Kernel& kernel, int64_t group_size) {
  if (kernel.rows == 1) return group_size;
  return std::min(group_size, static_cast<int64_t>(std::bit_ceil<uint64_t>(kernel.columns)));
}

// How many neighbouring columns one work item takes. More than one makes the text longer, which
// only a large kernel repays.
int LanesOf(const Kernel& kernel, const SourceStyle& style) {
  const auto is_straight = [](const Instruction& each) { return each.opcode <= Opcode::kStore; };
  int widest = 0;
  for (const Instruction& each : kernel.code) {
    if (each.opcode == Opcode::kMath) widest = std::max<int>(widest, ByteWidth(each.type));
  }
  if (widest == 0 || kernel.columns < 1 << 16 || kernel.code.size() > 200) return 1;
  const int lanes = std::max(style.vector_bytes / widest, 1);
  const bool fits = kernel.rows == 1 && !kernel.grouped() && kernel.columns % lanes == 0 &&
                    std::ranges::all_of(kernel.code, is_straight);
  return fits ? lanes : 1;
}

class Printer {
 public:
  Printer(const Kernel& kernel, const Words& words, int lanes, std::string& out)
      : kernel_(kernel), words_(words), lanes_(lanes), out_(out) {}

  void Print(const std::string& name, int64_t group_size) {
    Line("{} {}({}i64 columns, i64 parameter) {{",
         fmt::format(fmt::runtime(words_.entry), group_size), name, Parameters());
    ++depth_;
    for (int i = 0; i < std::ssize(kernel_.shared); ++i) {
      Line("{} {} {}[{}];", words_.shared, Name(kernel_.shared[i].type),
           Buffer(Kernel::kFirstShared + i), kernel_.shared[i].size);
    }
    PrintPlace(group_size);
    const std::vector<bool> live = LiveCode(kernel_);  // Compilers warn of the rest.
    for (int i = 0; i < std::ssize(kernel_.code); ++i) {
      if (!live[i]) continue;
      if (lanes_ > 1 && kernel_.code[i].opcode == Opcode::kMath) {
        PrintVectorMath(i);
      } else {
        for (lane_ = 0; lane_ < lanes_; ++lane_) PrintStatement(i);
      }
    }
    out_ += "}\n";
  }

 private:
  template <typename... Args>
  void Line(fmt::format_string<const Args&...> format, const Args&... args) {
    out_.append(2 * depth_, ' ').append(fmt::format(format, args...)) += '\n';
  }

  static std::string Buffer(uint64_t number) {
    return number >= Kernel::kFirstShared ? fmt::format("shared{}", number - Kernel::kFirstShared)
                                          : fmt::format("buffer{}", number);
  }

  // A kernel uses each buffer as one type.
  std::string Parameters() const {
    std::vector<ElementType> types(kernel_.buffer_count, kU8);
    std::vector<bool> written(kernel_.buffer_count);
    for (const Instruction& instruction : kernel_.code) {
      if (instruction.opcode < Opcode::kLoad || instruction.opcode > Opcode::kAtomicAdd ||
          instruction.immediate >= Kernel::kFirstShared)
        continue;
      types[instruction.immediate] = instruction.type;
      if (instruction.opcode != Opcode::kLoad) written[instruction.immediate] = true;
    }
    std::string text;
    for (int i = 0; i < kernel_.buffer_count; ++i) {
      text += fmt::format("{}{}{}* {} {}, ", words_.global, written[i] ? "" : "const ",
                          Name(types[i]), words_.restricted, Buffer(i));
    }
    return text;
  }

  void PrintPlace(int64_t group_size) {
    if (kernel_.grouped()) return;
    const int64_t width = TileWidth(kernel_, group_size);
    if (kernel_.rows == 1) {
      Line("i64 column = (i64){} * {} + (i64){};", words_.group_id, width, words_.item_id);
      if (lanes_ > 1) Line("column *= {};", lanes_);
      Line("if (column >= columns) return;");
      return;
    }
    const int64_t across = CeilDivide(kernel_.columns, width);
    Line("i64 row = (i64)((u32){} / {}u) * {} + (u32){} / {}u;", words_.group_id, across,
         group_size / width, words_.item_id, width);
    Line("i64 column = (i64)((u32){} % {}u) * {} + (u32){} % {}u;", words_.group_id, across, width,
         words_.item_id, width);
    Line("if (row >= {} || column >= columns) return;", kernel_.rows);
  }

  std::string Value(int id) const {
    return lanes_ > 1 ? fmt::format("v{}_{}", id, lane_) : fmt::format("v{}", id);
  }

  std::string Operand(const Instruction& instruction, int i) const {
    return Value(instruction.operands[i]);
  }

  void PrintVectorMath(int id) {
    const Instruction& instruction = kernel_.code[id];
    const std::string vector =
        fmt::format("{}{}", instruction.type == kF32 ? "float" : "double", lanes_);
    const auto gather = [&](int i) {
      std::vector<std::string> lanes;
      for (lane_ = 0; lane_ < lanes_; ++lane_) lanes.push_back(Operand(instruction, i));
      return fmt::format("({})({})", vector, Join(lanes, ", "));
    };
    Line("{} v{} = {};", vector, id, Math(instruction, gather));
    for (lane_ = 0; lane_ < lanes_; ++lane_)
      Line("{} {} = v{}.s{};", Name(instruction.type), Value(id), id, lane_);
  }

  std::string Place(const Instruction& instruction) const {
    return fmt::format("{}[{}]", Buffer(instruction.immediate), Operand(instruction, 0));
  }

  void PrintStatement(int id) {
    const Instruction& instruction = kernel_.code[id];
    const std::string a = Operand(instruction, 0);
    const std::string b = Operand(instruction, 1);
    switch (instruction.opcode) {
      case Opcode::kStore:
        return Line("{} = {};", Place(instruction), b);
      case Opcode::kAtomicAdd:
        return Line("add_atomically(&{}, {});", Place(instruction), b);
      case Opcode::kBarrier:
        return Line("{};", words_.barrier);
      case Opcode::kWrite:
        return Line("{} = {};", a, b);
      case Opcode::kBreakIf:
        return Line("if ({}) break;", a);
      case Opcode::kEnd:
        --depth_;
        return Line("}}");
      case Opcode::kFor:
        Line("for (i64 v{0} = 0; v{0} < {1}; ++v{0}) {{", id, a);
        break;
      case Opcode::kIf:
        Line("if ({}) {{", a);
        break;
      case Opcode::kLoop:
        Line("for (;;) {{");
        break;
      default:
        // Not const: compilers warn about constants in arms of a select that are never chosen.
        return Line("{} {} = {};", Name(instruction.type), Value(id), Expression(instruction));
    }
    ++depth_;
  }

  static std::string FromBits(ElementType type, const std::string& bits) {
    return IsFloat(type) ? fmt::format("{}_from_bits({})", Name(type), bits)
                         : fmt::format("({}){}", Name(type), bits);
  }

  // PoCL 3.1 stores nothing for ceil, floor, round, rint or exp of a NaN that it can see, nor for
  // rint of infinity. So the largest floats are hidden behind `columns`, which is never negative.
  std::string ConstantText(ElementType type, uint64_t bits) const {
    const bool is_wide = ByteWidth(type) == 8;
    const std::string text = fmt::format("{:#x}{}", bits, is_wide ? "ul" : "u");
    const bool is_hidden =
        &words_ == &kOpenCl && IsFloat(type) && !(std::abs(DecodeFloat(type, bits)) < 0x1p31);
    return FromBits(
        type,
        is_hidden ? fmt::format("{} | ({})(columns >> 63)", text, is_wide ? "u64" : "u32") : text);
  }

  // Signed overflow is undefined in C, and narrow types are promoted to int, so integers wrap in an
  // unsigned type of at least that width.
  std::string Wrapping(const Instruction& instruction, std::string_view op) const {
    if (IsFloat(instruction.type)) return Plain(instruction, op);
    const std::string_view wide = ByteWidth(instruction.type) == 8 ? "u64" : "u32";
    return fmt::format("({0})(({1}){2} {3} ({1}){4})", Name(instruction.type), wide,
                       Operand(instruction, 0), op, Operand(instruction, 1));
  }

  std::string Plain(const Instruction& instruction, std::string_view op) const {
    return fmt::format("({})({} {} {})", Name(instruction.type), Operand(instruction, 0), op,
                       Operand(instruction, 1));
  }

  std::string BitCount(const Instruction& instruction) const {
    const int width = BitWidth(instruction.type);
    const int wide = std::max(width, 32);
    const bool ones = instruction.opcode == Opcode::kCountOnes;
    return fmt::format("({})({}{}((u{})(u{}){}) - {})", Name(instruction.type),
                       ones ? "ones" : "zeros", wide, wide, width, Operand(instruction, 0),
                       ones ? 0 : wide - width);
  }

  std::string Math(const Instruction& instruction,
                   const std::function<std::string(int)>& argument) const {
    const auto function = static_cast<MathFunction>(instruction.immediate);
    std::vector<std::string> arguments;
    for (int i = 0; i < 3 && instruction.operands[i] != Instruction::kNone; ++i)
      arguments.push_back(argument(i));
    return fmt::format(
        "{}{}({})",
        function == MathFunction::kAbs ? "fabs" : Lowercase(kMathNames[instruction.immediate]),
        instruction.type == kF32 ? words_.f32_suffix : "", Join(arguments, ", "));
  }

  std::string Expression(const Instruction& instruction) const {
    const ElementType type = instruction.type;
    std::string a = Operand(instruction, 0);
    switch (instruction.opcode) {
      case Opcode::kConstant:
        return ConstantText(type, instruction.immediate);
      case Opcode::kRow:
        return kernel_.grouped() ? fmt::format("(i64){}", words_.group_id) : "row";
      case Opcode::kColumn:
        if (lane_ > 0) return fmt::format("column + {}", lane_);
        return kernel_.grouped() ? fmt::format("(i64){}", words_.item_id) : "column";
      case Opcode::kParameter:
        return "parameter";
      case Opcode::kAccumulate:
      case Opcode::kAdd:
        return Wrapping(instruction, "+");
      case Opcode::kSubtract:
        return Wrapping(instruction, "-");
      case Opcode::kMultiply:
        return Wrapping(instruction, "*");
      case Opcode::kShiftLeft:
        return Wrapping(instruction, "<<");
      case Opcode::kShiftRight:
        return Plain(instruction, ">>");
      case Opcode::kDivide:
        return Plain(instruction, "/");
      case Opcode::kRemainder:
        return Plain(instruction, "%");
      case Opcode::kAnd:
        return Plain(instruction, "&");
      case Opcode::kOr:
        return Plain(instruction, "|");
      case Opcode::kXor:
        return Plain(instruction, "^");
      case Opcode::kEqual:
        return Plain(instruction, "==");
      case Opcode::kLess:
        return Plain(instruction, "<");
      case Opcode::kLessEqual:
        return Plain(instruction, "<=");
      case Opcode::kCountOnes:
      case Opcode::kCountLeadingZeros:
        return BitCount(instruction);
      case Opcode::kSelect:
        return fmt::format("{} ? {} : {}", a, Operand(instruction, 1), Operand(instruction, 2));
      case Opcode::kConvert:
        return fmt::format("({}){}", Name(type), a);
      case Opcode::kBitcast: {
        const ElementType from = kernel_.code[instruction.operands[0]].type;
        return FromBits(type, IsFloat(from) ? fmt::format("{}_to_bits({})", Name(from), a) : a);
      }
      case Opcode::kMath:
        return Math(instruction, [&](int i) { return Operand(instruction, i); });
      case Opcode::kLoad:
        return Place(instruction);
      case Opcode::kVariable:
      case Opcode::kRead:
        return a;
      default:
        Fail(ErrorCode::kInternal, "the opcode {} has no source",
             static_cast<int>(instruction.opcode));
    }
  }

  const Kernel& kernel_;
  const Words& words_;
  int lanes_;
  std::string& out_;
  int lane_ = 0;
  size_t depth_ = 0;
};

}  // namespace

std::string PrintSource(std::span<const Kernel> kernels, const SourceStyle& style) {
  const Words& words = style.dialect == Dialect::kCuda ? kCuda : kOpenCl;
  std::string source(words.prelude);
  const auto uses_f64 = [](const Kernel& kernel) {
    return std::ranges::count(kernel.code, kF64, &Instruction::type) > 0;
  };
  if (std::ranges::any_of(kernels, uses_f64)) source += words.f64_prelude;
  for (int i = 0; i < std::ssize(kernels); ++i)
    Printer(kernels[i], words, LanesOf(kernels[i], style), source)
        .Print(KernelName(i), GridOf(kernels[i], style).group_size);
  return source;
}

Grid GridOf(const Kernel& kernel, const SourceStyle& style) {
  // The kernels of a target with no work-groups run in groups of any size.
  const int64_t group_size = style.group_size > 0 ? style.group_size : 64;
  if (kernel.grouped()) return {kernel.rows, kernel.columns};
  const int64_t width = TileWidth(kernel, group_size);
  return {CeilDivide(kernel.rows, group_size / width) *
              CeilDivide(kernel.columns, width * LanesOf(kernel, style)),
          group_size};
}

std::string KernelName(int index) { return fmt::format("kernel{}", index); }

}  // namespace assay::compiler
