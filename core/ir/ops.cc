#include "assay/core/ir/ops.h"

#include <algorithm>
#include <array>

namespace assay::ir {
namespace {

constexpr int kAny = OpInfo::kAny;

constexpr std::array kOps = {
#define ASSAY_OP(kind, name, operands, regions, types, rule, keywords) \
  OpInfo{OpKind::k##kind, name, operands, regions, types, keywords},
#include "assay/core/ir/ops.def"
#undef ASSAY_OP
    OpInfo{OpKind::kUnknown, "", kAny, kAny, "", ""},
};

constexpr auto kByName = [] {
  auto sorted = kOps;
  std::ranges::sort(sorted, {}, &OpInfo::name);
  return sorted;
}();

}  // namespace

std::span<const OpInfo> KnownOps() { return std::span(kOps).first(kOps.size() - 1); }

const OpInfo& Info(OpKind kind) { return kOps[static_cast<size_t>(kind)]; }

bool Dequantizes(OpKind kind) {
  using enum OpKind;
  constexpr std::array kOthers = {kBatchNormGrad,   kBatchNormInference, kBatchNormTraining,
                                  kCholesky,        kConvolution,        kDotGeneral,
                                  kDynamicConv,     kDynamicIota,        kIota,
                                  kTriangularSolve, kUniformDequantize,  kUniformQuantize};
  return IsElementwise(kind) || std::ranges::count(kOthers, kind) > 0;
}

int VersionOf(OpKind kind) {
  using enum OpKind;
  for (const auto& [op, minor] : {std::pair(kTan, 4),
                                  {kAsyncDone, 15},
                                  {kAsyncStart, 15},
                                  {kCollectiveReduce, 19},
                                  {kExp2, 23},
                                  {kLog2, 23},
                                  {kFma, 24}}) {
    if (op == kind) return minor;
  }
  return 0;
}

OpKind FindOp(std::string_view name) {
  const auto* const found = std::ranges::lower_bound(kByName, name, {}, &OpInfo::name);
  return found != kByName.end() && found->name == name ? found->kind : OpKind::kUnknown;
}

}  // namespace assay::ir
