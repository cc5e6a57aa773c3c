#include "assay/plugins/compiler/passes/simplify.h"

#include <algorithm>
#include <map>
#include <utility>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/plugins/compiler/lower/kernels.h"
#include "assay/plugins/compiler/passes/expand_requests.h"
#include "assay/plugins/compiler/passes/expansions.h"

namespace assay::compiler {
namespace {

using ir::Op;
using ir::OpKind;
using ir::ValueId;

ir::Types LeavesWithTokens(std::span<const ir::Type> types) {
  ir::Types leaves;
  for (const ir::Type& type : types) {
    if (type.is_array() || type.kind == ir::Type::Kind::kToken) leaves.push_back(type);
    std::ranges::move(LeavesWithTokens(type.elements), std::back_inserter(leaves));
  }
  return leaves;
}

// The arrays in some types, in order. A token has none: steps already run in the program's order.
ir::Types Leaves(std::span<const ir::Type> types) {
  ir::Types leaves = LeavesWithTokens(types);
  std::erase_if(leaves, [](const ir::Type& type) { return !type.is_array(); });
  return leaves;
}

// The parts are laid side by side as reals, cast, and paired again.
Value BitcastComplex(Value z, const ArrayType& result) {
  if (z.type() == result) return z;
  const Value flat = Reshape(z, {z.type().size(), 1});
  Value parts = ir::Concatenate({Apply(OpKind::kReal, flat), Apply(OpKind::kImag, flat)}, 1);
  parts = Reshape(Bitcast(parts, PartType(result.element)), {result.size(), 2});
  return Reshape(Apply(OpKind::kComplex, {SliceAxis(parts, 1, 0, 1), SliceAxis(parts, 1, 1, 2)}),
                 result.dims);
}

// No one op gets more operands than `most`, so that each fits in a kernel.
Value ConcatenateInGroups(const Values& parts, int64_t axis, size_t most) {
  if (parts.size() <= most) return ir::Concatenate(parts, axis);
  Values groups;
  for (size_t first = 0; first < parts.size(); first += most) {
    const std::span group = std::span(parts).subspan(first, std::min(most, parts.size() - first));
    groups.push_back(ir::Concatenate({group.begin(), group.end()}, axis));
  }
  return ConcatenateInGroups(groups, axis, most);
}

// An error that already names its place.
struct PlacedError : Error {
  using Error::Error;
};

class Simplifier {
 public:
  Simplifier(const ir::Module& module, const ir::Function& function, const Target& target,
             const Surroundings& surroundings)
      : module_(module),
        function_(function),
        target_(target),
        surroundings_(surroundings),
        requests_(module, surroundings, builder_, out_.requests),
        values_(function.types.size()) {}

  Simplified Run() && {
    Values parameters;
    for (const ir::Type& type : function_.TypesOf(function_.body.parameters)) {
      if (type == ir::Type::Token()) {
        builder_.Parameter(TokenArrayType());
      } else if (type.is_array()) {
        parameters.push_back(builder_.Parameter(type));
      } else {
        Unimplemented("{}a parameter of type {} is not supported",
                      module_.Prefix(function_.location), type.ToString());
      }
    }
    const Values arrays = Replay(function_.body, parameters);
    auto array = arrays.begin();
    Values results;
    for (const ir::Type& type : LeavesWithTokens(function_.TypesOf(function_.body.results))) {
      out_.result_is_token.push_back(!type.is_array());
      results.push_back(type.is_array() ? *array++ : ir::Splat(builder_, TokenArrayType(), 0));
    }
    out_.function = std::move(builder_.Finish(results).functions[0]);
    ir::RemoveDeadOps(out_.function);
    out_.products = FoldIntoProducts(out_.function, target_);
    return std::move(out_);
  }

 private:
  Values Flatten(std::span<const ValueId> ids) const {
    Values flat;
    for (const ValueId id : ids) flat.insert(flat.end(), values_[id].begin(), values_[id].end());
    return flat;
  }

  void Bind(const std::vector<ValueId>& ids, const Values& flat) {
    auto next = flat.begin();
    for (const ValueId id : ids) {
      const auto count = std::ssize(Leaves({&function_.types[id], 1}));
      values_[id].assign(next, next + count);
      next += count;
    }
  }

  Values Replay(const ir::Region& region, const Values& arguments) {
    Bind(region.parameters, arguments);
    for (const Op& op : region.ops) {
      builder_.set_location(op.location);
      try {
        Bind(op.results, Rewrite(op, Flatten(op.operands)));
      } catch (const PlacedError&) {
        throw;
      } catch (const Error& error) {
        throw PlacedError(error.code(), module_.Prefix(op.location) + error.what());
      }
    }
    return Flatten(region.results);
  }

  // A region of scalars runs inside one work item, which can neither call a library nor launch
  // kernels.
  ir::RegionBody Body(const ir::Region& region, bool of_scalars = true) {
    return [this, &region, of_scalars](const Values& arguments) {
      const bool outer = std::exchange(in_scalars_, in_scalars_ || of_scalars);
      Values results = Replay(region, arguments);
      in_scalars_ = outer;
      return results;
    };
  }

  const Target& TargetOfProducts() const {
    static const Target kBare;
    return in_scalars_ ? kBare : target_;
  }

  Values Copy(const Op& op, const Values& operands, OpKind kind, ir::Attributes attributes) {
    std::vector<ir::Region> regions;
    regions.reserve(op.regions.size());
    const bool of_scalars = kind != OpKind::kWhile && kind != OpKind::kIf && kind != OpKind::kCase;
    for (const ir::Region& region : op.regions) {
      regions.push_back(builder_.MakeRegion(Leaves(function_.TypesOf(region.parameters)),
                                            Body(region, of_scalars)));
    }
    const Values results = builder_.Emit(kind, operands, std::move(attributes),
                                         Leaves(function_.TypesOf(op.results)), std::move(regions));
    if (kind == OpKind::kConstant && op.attributes.DenseArray("value").is_splat()) {
      splats_[results[0].id] = &op.attributes.DenseArray("value").data;
    }
    return results;
  }

  // A splat stays a constant through a broadcast or reshape, so that it never needs memory.
  Values Rearrange(const Op& op, Value operand, OpKind kind) {
    const auto splat = splats_.find(operand.id);
    if (splat == splats_.end()) return Copy(op, {operand}, kind, op.attributes);
    const Values results = builder_.Emit(
        OpKind::kConstant, {}, {{"value", ir::Attribute::Splat(ResultOf(op), *splat->second)}});
    splats_[results[0].id] = splat->second;
    return results;
  }

  const ArrayType& ResultOf(const Op& op, size_t index = 0) const {
    return function_.ArrayOf(op.results[index]);
  }

  // The operands from `first` on, one for each result, in the results' element types. A region may
  // work in wider types than its op's operands have.
  Values Promoted(const Op& op, const Values& operands, size_t first) const {
    Values promoted;
    for (size_t i = 0; i < op.results.size(); ++i)
      promoted.push_back(ir::Convert(operands[first + i], ResultOf(op, i).element));
    return promoted;
  }

  // The op of a region that may be applied in any order, if it changes nothing to take the initial
  // value in more than once.
  std::optional<OpKind> FreeOp(const ir::Region& region, Value initial) const {
    if (!IsCommutative(region)) return std::nullopt;
    const OpKind kind = region.ops[0].kind;
    if (kind != OpKind::kAdd && kind != OpKind::kXor && kind != OpKind::kMultiply) return kind;
    const auto splat = splats_.find(initial.id);
    const ElementType type = initial.element();
    if (splat == splats_.end() || IsComplex(type)) return std::nullopt;
    const uint64_t bits = PartBits(*splat->second, 0);
    const double value = IsFloat(type) ? DecodeFloat(type, bits) : static_cast<double>(bits);
    if (value != (kind == OpKind::kMultiply ? 1 : 0)) return std::nullopt;
    return kind;
  }

  Values RewriteReduction(const Op& op, const Values& operands) {
    Values inputs = Promoted(op, operands, 0);
    Values initial = Promoted(op, operands, op.results.size());
    const ir::Region& region = op.regions[0];
    ir::RegionBody body = Body(region);
    constexpr int64_t kWorthVectorising = 4096;
    for (const OpKind kind : {OpKind::kMaximum, OpKind::kMinimum}) {
      if (op.kind == OpKind::kReduce && IsOnly(kind, region) && IsFloat(inputs[0].element()) &&
          !IsNarrow(inputs[0].element()) && target_.has_few_threads() &&
          inputs[0].type().size() >= kWorthVectorising)
        return {
            ExpandFloatExtreme(kind, inputs[0], initial[0], op.attributes.Integers("dimensions"))};
    }
    if (IsOnly(OpKind::kAdd, region)) {
      for (Values* values : {&inputs, &initial})
        *values = {ir::Convert(values->at(0), AccumulatorType(values->at(0).element()))};
      body = ir::Combiner(OpKind::kAdd);
    }
    const std::optional<OpKind> free = FreeOp(region, operands.back());
    Values results;
    if (op.kind == OpKind::kReduce) {
      const Dims axes = op.attributes.Integers("dimensions");
      results = free ? Values{ExpandReduceFreely(inputs[0], initial[0], axes, *free)}
                     : ExpandReduce(inputs, initial, axes, body);
    } else {
      const ir::Window window = ir::Window::Of(op);
      const std::optional<Value> scan = free && !in_scalars_
                                            ? ExpandCumulative(inputs[0], initial[0], window, *free)
                                            : std::nullopt;
      results = scan ? Values{*scan}
                     : ExpandReduceWindow(inputs, initial, window, body, /*may_scan=*/!in_scalars_);
    }
    return Promoted(op, results, 0);
  }

  Values RewriteScatter(const Op& op, const Values& operands) {
    const size_t count = op.results.size();
    Values promoted = Promoted(op, operands, 0);
    promoted.push_back(operands[count]);
    std::ranges::copy(Promoted(op, operands, count + 1), std::back_inserter(promoted));
    return Copy(op, promoted, op.kind, op.attributes);
  }

  Values TupleElement(const Op& op, const Values& flat) const {
    const std::span elements = function_.types[op.operands[0]].elements;
    const int64_t index = op.attributes.Integer("index");
    return {flat.begin() + std::ssize(Leaves(elements.first(index))),
            flat.begin() + std::ssize(Leaves(elements.first(index + 1)))};
  }

  Values RewriteCustomCall(const Op& op, const Values& in) {
    const ir::Types results = function_.TypesOf(op.results);
    const std::string_view target = op.attributes.Text("call_target_name");
    if (!surroundings_.has_custom_call || !surroundings_.has_custom_call(target))
      return ExpandCustomCall(op, in, Leaves(results));
    return requests_.Call(
        op,
        {std::string(target), ConfigOf(op), LeavesWithTokens(function_.TypesOf(op.operands)),
         LeavesWithTokens(results)},
        in);
  }

  Values Rewrite(const Op& op, const Values& in) {
    const ir::Attributes& attributes = op.attributes;
    if (ir::IsCollective(op.kind)) {
      return requests_.Collective(op, in, function_.TypesOf(op.results),
                                  op.regions.empty() ? nullptr : Body(op.regions[0]));
    }
    if (ir::IsTransfer(op.kind))
      return requests_.Transfer(op, in, Leaves(function_.TypesOf(op.results)));
    switch (op.kind) {
      case OpKind::kAsyncStart:
        return Replay(op.regions[0], in);
      case OpKind::kAfterAll:
      case OpKind::kAsyncDone:
      case OpKind::kCreateToken:
      case OpKind::kOptimizationBarrier:
      case OpKind::kReshard:
      case OpKind::kShardingConstraint:
      case OpKind::kTuple:
        return in;
      case OpKind::kGetTupleElement:
        return TupleElement(op, in);
      case OpKind::kCustomCall:
        return RewriteCustomCall(op, in);
      case OpKind::kPartitionId:
      case OpKind::kReplicaId:
        return {requests_.Id(op.kind)};
      case OpKind::kGetDimensionSize:
        return {ir::Splat(builder_, ResultOf(op),
                          static_cast<double>(in[0].dims()[attributes.Integer("dimension")]))};
      case OpKind::kBroadcastInDim:
      case OpKind::kDynamicBroadcastInDim:
        return Rearrange(op, in[0], OpKind::kBroadcastInDim);
      case OpKind::kDynamicReshape:
      case OpKind::kReshape:
        return Rearrange(op, in[0], OpKind::kReshape);
      case OpKind::kBitcastConvert:
        return {IsComplex(in[0].element()) ? BitcastComplex(in[0], ResultOf(op))
                                           : ir::Bitcast(in[0], ResultOf(op).element)};
      case OpKind::kConcatenate:
        return {ConcatenateInGroups(in, attributes.Integer("dimension"), target_.most_buffers / 4)};
      case OpKind::kDynamicIota:
        return Copy(op, {}, OpKind::kIota, attributes);
      case OpKind::kDynamicGather:
        return {ir::Gather(in[0], in[1], ir::IndexingAxes::Of(op),
                           ir::GatherSliceSizes(op, in[0].type(), ResultOf(op)))};
      case OpKind::kReduce:
      case OpKind::kReduceWindow:
        return RewriteReduction(op, in);
      case OpKind::kScatter:
        return RewriteScatter(op, in);
      case OpKind::kSelectAndScatter:
        return {ExpandSelectAndScatter(in[0], Promoted(op, in, 1)[0], Promoted(op, in, 2)[0],
                                       ir::Window::Of(op), Body(op.regions[0]),
                                       Body(op.regions[1]))};
      case OpKind::kSort:
        return ExpandSort(in, (attributes.Integer("dimension", -1) + in[0].rank()) % in[0].rank(),
                          Body(op.regions[0]));
      case OpKind::kTopK:
        if (target_.Offers(DescribeSelection(in[0].type(), attributes.Integer("k"))))
          return Copy(op, in, op.kind, attributes);
        return ExpandTopK(in[0], attributes.Integer("k"));
      case OpKind::kBatchNormGrad:
      case OpKind::kBatchNormInference:
      case OpKind::kBatchNormTraining:
        return ExpandBatchNorm(op, in);
      case OpKind::kDotGeneral: {
        const Values factors = PreparedFactors(op, in);
        return {ExpandDot(factors[0], factors[1], ir::DotAxes::Of(op), ResultOf(op).element,
                          MayBeCoarse(op), TargetOfProducts())};
      }
      case OpKind::kConvolution:
      case OpKind::kDynamicConv:
        return {ExpandConvolution(op, in, ResultOf(op), TargetOfProducts())};
      case OpKind::kTriangularSolve:
        return {ExpandTriangularSolve(op, in[0], in[1])};
      case OpKind::kCholesky:
        return {ExpandCholesky(in[0], attributes.Bool("lower", false))};
      case OpKind::kFft:
        return {ExpandFft(in[0], attributes.Text("fft_type"), attributes.Integers("fft_length"),
                          ResultOf(op), target_)};
      case OpKind::kRngBitGenerator:
        return ExpandRngBitGenerator(in[0], attributes.Text("rng_algorithm"), ResultOf(op, 1));
      case OpKind::kRng:
        return {ExpandRng(in[0], in[1], attributes.Text("rng_distribution") == "NORMAL",
                          ResultOf(op), op.results[0])};
      default:
        if (ir::IsElementwise(op.kind) && in.size() == 1 && attributes.Has("result_accuracy"))
          return {ExpandAccurately(op, in[0], target_)};
        return Copy(op, in, op.kind, attributes);
    }
  }

  const ir::Module& module_;
  const ir::Function& function_;
  const Target& target_;
  const Surroundings& surroundings_;
  bool in_scalars_ = false;
  Simplified out_;
  ir::Builder builder_;
  RequestWriter requests_;
  std::vector<Values> values_;  // What each of the function's values has become.
  std::map<ValueId, const HostArray*> splats_;
};

}  // namespace

bool IsOnly(OpKind kind, const ir::Region& body) {
  return body.ops.size() == 1 && body.ops[0].kind == kind &&
         body.ops[0].operands == body.parameters && body.results == body.ops[0].results;
}

bool IsCommutative(const ir::Region& body) {
  constexpr std::array kOps = {OpKind::kAdd,      OpKind::kAnd, OpKind::kMaximum, OpKind::kMinimum,
                               OpKind::kMultiply, OpKind::kOr,  OpKind::kXor};
  return std::ranges::any_of(kOps, [&](OpKind kind) { return IsOnly(kind, body); });
}

Simplified Simplify(const ir::Module& module, const ir::Function& function, const Target& target,
                    const Surroundings& surroundings) {
  return Simplifier(module, function, target, surroundings).Run();
}

}  // namespace assay::compiler
