#include "assay/conformance/engine/commands/ulp.h"

#include <algorithm>
#include <map>

#include "assay/conformance/engine/recipes.h"
#include "assay/conformance/programs/judge/functions.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

using ir::OpKind;

constexpr int64_t kDefaultSamples = int64_t{1} << 18;

OpKind ChooseOp(const std::string& name) {
  // As C spells them.
  std::map<std::string, OpKind> ops = {{"cos", OpKind::kCosine},
                                       {"exp", OpKind::kExponential},
                                       {"expm1", OpKind::kExponentialMinusOne},
                                       {"log1p", OpKind::kLogPlusOne},
                                       {"pow", OpKind::kPower},
                                       {"sin", OpKind::kSine}};
  for (const ir::OpInfo& op : ir::KnownOps()) {
    if (!programs::IsRealFunction(op.kind)) continue;
    if (op.name == name) return op.kind;
    ops.try_emplace(std::string(op.short_name()), op.kind);
  }
  if (!ops.contains(name) && std::ranges::count(ir::KnownOps(), name, &ir::OpInfo::short_name) > 0)
    Invalid(
        "{} is not a function of one or two floats, so it has no sweep; try: assay certify "
        "--filter 'numerics/{}*'",
        name, name);
  if (!ops.contains(name)) Invalid("{}", UnknownName("float op", name, Keys(ops)));
  return ops.at(name);
}

ElementType ChooseType(const std::string& name) {
  std::vector<std::string> known;
  for (const ElementInfo& info : kAllElementTypes) {
    if (!IsFloat(info.type)) continue;
    if (info.name == name) return info.type;
    known.emplace_back(info.name);
  }
  Invalid("--type: {}", UnknownName("float type", name, known));
}

suite::Sweep ChooseSweep(const UlpRequest& request) {
  suite::Sweep sweep{ChooseOp(request.op), ChooseType(request.type)};
  const bool unary = Info(sweep.op).operands == 1;
  if (request.exhaustive && request.samples) Invalid("--exhaustive cannot go with --samples");
  if (request.exhaustive && (!unary || sweep.type == ElementType::kF64)) {
    Invalid(
        "--exhaustive is for one operand of f16, bf16 or f32; without it, {} of {} gets hard "
        "cases and --samples random ones",
        request.op, request.type);
  }
  if (!request.exhaustive && (!unary || ByteWidth(sweep.type) > 2 || request.samples)) {
    sweep.kind = suite::Sweep::Kind::kSampled;
    sweep.samples = request.samples.value_or(kDefaultSamples);
  }

  return sweep;
}

}  // namespace

Batch PlanUlp(const UlpRequest& request) {
  const suite::Sweep sweep = ChooseSweep(request);
  Words words = {"ulp", request.op, "--type", request.type};
  if (sweep.kind == suite::Sweep::Kind::kSampled) {
    words.insert(words.end(), {"--samples", std::to_string(sweep.samples), "--seed",
                               std::to_string(request.seed)});
  } else {
    words.emplace_back("--exhaustive");
  }
  Batch batch{.plan = {.command = "ulp",
                       .unsupported_fails = true,
                       .profiles = policy::Profile::ShippedNames()},
              .cases = {UlpCase(sweep)},
              .repeat = [words](const auto& /*ids*/) { return words; }};
  batch.share = KeepShard(batch.cases, request.shard);
  return batch;
}

}  // namespace assay::engine
