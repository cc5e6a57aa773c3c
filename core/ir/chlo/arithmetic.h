// What the formulas are written in: arithmetic on values and numbers, and fitted polynomials.
#pragma once

#include <functional>

#include "assay/core/ir/build_ops.h"

namespace assay::ir {

inline Value operator+(Value a, double b) { return a + Like(a, b); }
inline Value operator+(double a, Value b) { return Like(b, a) + b; }
inline Value operator-(Value a, double b) { return a - Like(a, b); }
inline Value operator-(double a, Value b) { return Like(b, a) - b; }
inline Value operator*(double a, Value b) { return Like(b, a) * b; }
inline Value operator/(double a, Value b) { return Like(b, a) / b; }
inline Value operator&(Value a, Value b) { return Apply(OpKind::kAnd, {a, b}); }
inline Value operator|(Value a, Value b) { return Apply(OpKind::kOr, {a, b}); }

inline Value Is(Value a, std::string_view direction, double b) {
  return Compare(a, direction, Like(a, b));
}
inline Value Select(Value condition, double on_true, Value on_false) {
  return Select(condition, Like(on_false, on_true), on_false);
}

inline Value Abs(Value x) { return Apply(OpKind::kAbs, x); }
inline Value Atan2(Value y, Value x) { return Apply(OpKind::kAtan2, {y, x}); }
inline Value Exp(Value x) { return Apply(OpKind::kExponential, x); }
inline Value Log(Value x) { return Apply(OpKind::kLog, x); }
inline Value Log1p(Value x) { return Apply(OpKind::kLogPlusOne, x); }
inline Value Sqrt(Value x) { return Apply(OpKind::kSqrt, x); }

// An odd function of `x`, from its value at |x|. A zero keeps its sign.
Value Odd(Value x, Value at_size);

// Every element has these bits.
Value BitsLike(Value shape_and_type, uint64_t bits);

using Exact = std::function<long double(long double)>;

// A polynomial in `x` that is `f` between `low` and `high`, to the precision of x's type. For a
// small relative error, `f` should be smooth and vary little.
Value Fit(Value x, const Exact& f, double low, double high);

// The same in (x - middle) / (x + middle), which suits a function that has its singularities on the
// negative axis. `high` may be infinite.
Value FitAround(Value x, double middle, const Exact& f, double low, double high);

}  // namespace assay::ir
