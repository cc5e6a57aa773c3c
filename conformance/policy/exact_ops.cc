#include "assay/conformance/policy/exact_ops.h"

namespace assay::policy {

bool IsExact(ir::OpKind op, ElementType type) {
  using enum ir::OpKind;
  if (!IsInexact(type)) return true;
  switch (op) {
    case kAbs:
    case kMultiply:
    case kSign:
    case kSquare:
      return !IsComplex(type);
    case kAdd:
    case kCeil:
    case kClamp:
    case kCompare:
    case kComplex:
    case kConj:
    case kConvert:
    case kFloor:
    case kFma:
    case kImag:
    case kIsFinite:
    case kMaximum:
    case kMinimum:
    case kNegate:
    case kNextAfter:
    case kReal:
    case kReducePrecision:
    case kRemainder:
    case kRoundNearestAfz:
    case kRoundNearestEven:
    case kSelect:
    case kSubtract:
      return true;
    default:
      return false;
  }
}

}  // namespace assay::policy
