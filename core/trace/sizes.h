// What lies behind a Size, and how ops whose shapes may be symbolic are recorded.
#pragma once

#include <string_view>

#include "assay/core/trace/dimensions.h"
#include "assay/core/trace/recording.h"

namespace assay::internal {

struct SizeAccess {
  // The number, or else its code.
  static int64_t Dim(const Size& size);
  static bool IsFixed(const Size& size) { return !size.value_; }
  // An i64 scalar.
  static Tensor Value(const Size& size);
  // `dim` is a code, or the number that `value` is known to be.
  static Size Make(int64_t dim, const Tensor& value);
};

Sizes ToSizes(const Dims& dims);
Dims DimsOf(const Sizes& sizes);
Size ProductOf(const Sizes& sizes);
// Throws unless it could be an array's.
ArrayType TypeWith(ElementType element, const Sizes& sizes);

inline bool HasSymbolicShape(const Tensor& x) { return IsSymbolic(TypeOf(x).dims); }
inline std::string Spell(const Tensor& x) { return Spell(TypeOf(x)); }

// The list of integers that a dynamic op takes.
ir::Value ShapeOperand(const Sizes& sizes);

// An op with one result, whose type the caller has worked out. Its rule is applied later, when the
// program is made static.
Tensor EmitAs(const ArrayType& result, ir::OpKind kind, const ir::Values& operands,
              ir::Attributes attributes = {});

// Makes each call check that `a` `direction` `b`, where the direction is LE or EQ. In the message,
// {0} and {1} stand for the two.
void AssertSizes(const Size& a, std::string_view direction, const Size& b,
                 const std::string& message);
// The same, unless it can be decided now.
void RequireSizes(const Size& a, std::string_view direction, const Size& b,
                  const std::string& message);

Sizes CommonSizes(std::string_view op, const Sizes& a, const Sizes& b);
// New axes go in front.
ir::Value Stretch(ir::Value x, const Sizes& sizes);

}  // namespace assay::internal
