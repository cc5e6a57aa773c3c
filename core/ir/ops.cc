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

OpKind FindOp(std::string_view name) {
  const auto* const found = std::ranges::lower_bound(kByName, name, {}, &OpInfo::name);
  return found != kByName.end() && found->name == name ? found->kind : OpKind::kUnknown;
}

}  // namespace assay::ir
