#include "assay/plugins/cpu/math_library.h"

#include <dlfcn.h>
#include <sleef.h>

#include <array>
#include <cmath>
#include <map>

#include "assay/core/base/fail.h"
#include "assay/plugins/cpu/vectors.h"

namespace assay::cpu {
namespace {

using compiler::MathFunction;
using Routines = std::map<std::pair<MathFunction, ElementType>, MathRoutine>;

// The C library's lgamma writes a global, which would be a race.
double LogGamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

struct VectorUnit {
  int bytes;
  const char* suffix;  // Empty for the entry point that picks its own instruction set.
};

std::vector<VectorUnit> VectorUnits() {
  std::vector<VectorUnit> units;
#ifdef __x86_64__
  if (HasFastFma()) units = {{16, "avx2128"}, {32, "avx2"}};
  if (__builtin_cpu_supports("avx512f")) units.push_back({64, "avx512f"});
#endif
  if (units.empty()) units.push_back({16, ""});
  return units;
}

// SLEEF's header declares a vector function only when the compiler targets its instruction set, and
// the choice here is made at run time. So they are found by name.
MathRoutine FromSleef(std::string_view name, ElementType type) {
  static void* const kLibrary = [] {
    Dl_info info{};
    dladdr(reinterpret_cast<void*>(&Sleef_exp_u10), &info);
    return dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  }();
  MathRoutine routine{type};
  const auto add = [&](const std::string& symbol, int lanes) {
    if (void* const address = dlsym(kLibrary, symbol.c_str()))
      routine.variants.push_back({symbol, lanes, address});
  };
  const char letter = type == ElementType::kF32 ? 'f' : 'd';
  const std::vector<VectorUnit> units = VectorUnits();
  // The scalar version must round as the vector ones do, or a result would depend on its place in
  // the array.
  if (units.size() > 1) add(fmt::format("Sleef_{}{}1_u10purecfma", name, letter), 1);
  if (routine.variants.empty())
    add(fmt::format("Sleef_{}{}_u10", name, letter == 'f' ? "f" : ""), 1);
  if (routine.variants.empty()) Fail(ErrorCode::kInternal, "SLEEF has no {}", name);
  for (const VectorUnit& unit : units) {
    const int lanes = unit.bytes / Info(type).bytes;
    add(fmt::format("Sleef_{}{}{}_u10{}", name, letter, lanes, unit.suffix), lanes);
  }
  return routine;
}

Routines MakeRoutines() {
  using enum MathFunction;
  using enum ElementType;
  Routines routines;
  for (const auto& [function, name] :
       std::initializer_list<std::pair<MathFunction, const char*>>{{kAcos, "acos"},
                                                                   {kAsin, "asin"},
                                                                   {kAtan, "atan"},
                                                                   {kAtan2, "atan2"},
                                                                   {kCbrt, "cbrt"},
                                                                   {kCos, "cos"},
                                                                   {kExp, "exp"},
                                                                   {kExpm1, "expm1"},
                                                                   {kLog, "log"},
                                                                   {kSin, "sin"},
                                                                   {kTan, "tan"},
                                                                   {kTanh, "tanh"}}) {
    for (const ElementType type : {kF32, kF64}) routines[{function, type}] = FromSleef(name, type);
  }
  // SLEEF's f32 versions of these fail near the ends of f32's range, which its f64 ones are far
  // from.
  for (const auto& [function, name] :
       std::initializer_list<std::pair<MathFunction, const char*>>{{kAcosh, "acosh"},
                                                                   {kAsinh, "asinh"},
                                                                   {kAtanh, "atanh"},
                                                                   {kCosh, "cosh"},
                                                                   {kErf, "erf"},
                                                                   {kLog1p, "log1p"},
                                                                   {kPow, "pow"},
                                                                   {kSinh, "sinh"}}) {
    routines[{function, kF32}] = FromSleef(name, kF64);
  }
  const auto from_c = [&]<typename... Args>(MathFunction function, const char* name,
                                            double (*address)(Args...)) {
    const MathRoutine routine{
        kF64, {{fmt::format("assay_{}", name), 1, reinterpret_cast<void*>(address)}}};
    for (const ElementType type : {kF32, kF64}) routines.try_emplace({function, type}, routine);
  };
  from_c(kAcosh, "acosh", +[](double x) { return std::acosh(x); });
  from_c(kAsinh, "asinh", +[](double x) { return std::asinh(x); });
  from_c(kAtanh, "atanh", +[](double x) { return std::atanh(x); });
  from_c(kCosh, "cosh", +[](double x) { return std::cosh(x); });
  // The one for double is out by 1.1 ULP near 0.05.
  from_c(
      kErf, "erf",
      +[](double x) { return static_cast<double>(std::erf(static_cast<long double>(x))); });
  from_c(kErfc, "erfc", +[](double x) { return std::erfc(x); });
  from_c(kFmod, "fmod", +[](double x, double y) { return std::fmod(x, y); });
  from_c(kHypot, "hypot", +[](double x, double y) { return std::hypot(x, y); });
  from_c(kLgamma, "lgamma", LogGamma);
  from_c(kLog1p, "log1p", +[](double x) { return std::log1p(x); });
  from_c(kPow, "pow", +[](double x, double y) { return std::pow(x, y); });
  from_c(kSinh, "sinh", +[](double x) { return std::sinh(x); });
  return routines;
}

}  // namespace

const MathRoutine* FindMathRoutine(MathFunction function, ElementType type) {
  static const auto* const kRoutines = new Routines(MakeRoutines());
  const auto found = kRoutines->find({function, type});
  return found == kRoutines->end() ? nullptr : &found->second;
}

std::set<const MathRoutine*> RoutinesOf(std::span<const compiler::Kernel> kernels) {
  std::set<const MathRoutine*> routines;
  for (const compiler::Kernel& kernel : kernels) {
    for (const compiler::Instruction& instruction : kernel.code) {
      if (instruction.opcode == compiler::Opcode::kMath)
        routines.insert(
            FindMathRoutine(static_cast<MathFunction>(instruction.immediate), instruction.type));
    }
  }
  routines.erase(nullptr);
  return routines;
}

}  // namespace assay::cpu
