// What can be checked of an op before its open dimensions are filled in.
#include <algorithm>
#include <array>

#include "assay/core/ir/rules/type_rules.h"

namespace assay::ir {
namespace {

bool MayBeEqual(const Dims& a, const Dims& b) {
  return std::ranges::equal(
      a, b, [](int64_t x, int64_t y) { return x == y || x == kOpenDim || y == kOpenDim; });
}

// The op's rule reads no size in an attribute, so it holds if every dimension is 1.
bool HoldsAtSizeOne(OpKind kind) {
  using enum OpKind;
  constexpr std::array kOthers = {kBatchNormGrad,
                                  kBatchNormInference,
                                  kBatchNormTraining,
                                  kBroadcastInDim,
                                  kCholesky,
                                  kDotGeneral,
                                  kGetDimensionSize,
                                  kMap,
                                  kReduce,
                                  kReshape,
                                  kReverse,
                                  kSort,
                                  kTranspose,
                                  kTriangularSolve};
  return IsElementwise(kind) || std::ranges::count(kOthers, kind) > 0;
}

bool KeepsElementType(OpKind kind) {
  using enum OpKind;
  constexpr std::array kOps = {
      kConcatenate,  kDynamicBroadcastInDim, kDynamicGather, kDynamicPad, kDynamicReshape,
      kDynamicSlice, kDynamicUpdateSlice,    kGather,        kPad,        kSlice};
  return std::ranges::count(kOps, kind) > 0;
}

void RequireShapesMayAgree(const Types& types) {
  for (const Type& a : types) {
    for (const Type& b : types) {
      if (a.array.rank() == b.array.rank() && !MayBeEqual(a.array.dims, b.array.dims))
        Invalid("{} and {} must have the same shape", a.ToString(), b.ToString());
    }
  }
}

// The sizes that the rule copies from the operands, if it takes all their open ones as equal.
void CheckCopiedSizes(const Op& op, const Function& function, const Types& declared) {
  Types inferred;
  try {
    inferred = InferResultTypesAs(op, function, declared,
                                  [](const Type& type) { return Type(type.Expressed()); });
  } catch (const Error&) {
    return;  // It has met an open size where it wants a known one, and they may be equal.
  }
  for (size_t i = 0; i < inferred.size(); ++i) {
    if (!MayBeEqual(inferred[i].array.dims, declared[i].array.dims))
      Invalid("result {} must be a {}, not a {}", i, inferred[i].ToString(),
              declared[i].ToString());
  }
}

}  // namespace

bool OnlyCopiesDims(OpKind kind) {
  using enum OpKind;
  constexpr std::array kOthers = {
      kBitcastConvert, kCall,    kDotGeneral,       kDynamicBroadcastInDim,
      kDynamicIota,    kFft,     kGetDimensionSize, kIf,
      kReduce,         kReverse, kScatter,          kSort,
      kTranspose,      kWhile};
  return IsElementwise(kind) || std::ranges::find(kOthers, kind) != kOthers.end();
}

void VerifySymbolic(const Op& op, const Function& function) {
  const Types declared = function.TypesOf(op.results);
  Types all = function.TypesOf(op.operands);
  all.insert(all.end(), declared.begin(), declared.end());
  const auto has_rank = [](const Type& type) { return type.is_tensor() && type.is_ranked; };
  if (all.empty() || !std::ranges::all_of(all, has_rank)) return;
  if (KeepsElementType(op.kind) && all.front().array.element != all.back().array.element)
    Invalid("the result must have the element type of {}", all.front().ToString());
  if (!HoldsAtSizeOne(op.kind)) return;

  const auto at_size_one = [](const Type& type) {
    return Type(ArrayType{type.Expressed().element, Dims(type.array.rank(), 1)});
  };
  Types wanted;
  std::ranges::transform(declared, std::back_inserter(wanted), at_size_one);
  try {
    if (const Types inferred = InferResultTypesAs(op, function, declared, at_size_one);
        inferred != wanted)
      Invalid("the results must be {}, not {}", ToString(inferred), ToString(wanted));
  } catch (const Error& error) {
    Fail(error.code(), "with every size taken as 1, {}", error.what());
  }
  if (IsElementwise(op.kind)) return RequireShapesMayAgree(all);
  if (OnlyCopiesDims(op.kind)) CheckCopiedSizes(op, function, declared);
}

}  // namespace assay::ir
