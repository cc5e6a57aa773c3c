// The ops between processes. What depends on the grid is checked by IdGroups, once that is known.
#include "assay/core/ir/collectives.h"
#include "assay/core/ir/rules/type_rules.h"

namespace assay::ir::rules {
namespace {

void CheckNaming(const RuleInput& in) {
  Require(in.count() > 0, "it needs an operand");
  Require(in.attributes().Has("replica_groups"), "the attribute replica_groups is missing");
  Require(ChannelOf(in.op) > 0 || !in.attributes().Has("use_global_device_ids"),
          "use_global_device_ids needs a channel with a positive id");
}

// How many operands are arrays to be moved. With a dynamic root, the last names a root for each.
size_t PayloadCount(const RuleInput& in) {
  if (!in.attributes().Has("has_dynamic_root")) return in.count();
  const size_t count = in.count() - 1;
  Require(count > 0, "it needs an operand before the roots");
  RequireSame(in.Operand(count), {ElementType::kI32, {static_cast<int64_t>(count)}});
  return count;
}

Types Reduced(const RuleInput& in, size_t count) {
  Types results;
  for (size_t i = 0; i < count; ++i)
    results.emplace_back(ArrayType{CombinedElement(in, i), in.Operand(i).dims});
  return results;
}

void RequireTensorsThenToken(const Types& types, std::string_view what) {
  Require(!types.empty() && types.back() == Type::Token(), "the last {} must be a token", what);
  for (const Type& type : std::span(types).first(types.size() - 1))
    Require(type.is_tensor(), "each other {} must be a tensor, not {}", what, type.ToString());
}

void CheckChannel(const RuleInput& in) {
  if (in.op.kind == OpKind::kSend || in.op.kind == OpKind::kRecv)
    in.attributes().Fields("channel_handle").Integer("handle");
  IsHostTransfer(in.op);
}

}  // namespace

Types AllGather(const RuleInput& in) {
  CheckNaming(in);
  Types results;
  for (size_t i = 0; i < in.count(); ++i) {
    ArrayType result = in.Operand(i);
    const int64_t axis = in.Axis("all_gather_dim", result.rank());
    Require(in.Declared(i).rank() == result.rank(), "result {} must have its operand's rank", i);
    const int64_t length = in.Declared(i).dims[axis];
    Require(result.dims[axis] == 0 ? length == 0 : length > 0 && length % result.dims[axis] == 0,
            "result {} must be a whole number of its operand", i);
    result.dims[axis] = length;
    results.emplace_back(std::move(result));
  }
  return results;
}

Types AllReduce(const RuleInput& in) {
  CheckNaming(in);
  return Reduced(in, PayloadCount(in));
}

Types AllToAll(const RuleInput& in) {
  CheckNaming(in);
  const int64_t count = in.attributes().Integer("split_count");
  Require(count > 0 && count <= INT32_MAX, "split_count must be positive");
  Types results;
  for (size_t i = 0; i < in.count(); ++i) {
    ArrayType result = in.Operand(i);
    int64_t& split = result.dims[in.Axis("split_dimension", result.rank())];
    Require(split % count == 0, "split_count must divide the split dimension");
    split /= count;
    int64_t& joined = result.dims[in.Axis("concat_dimension", result.rank())];
    Require(joined <= INT64_MAX / count, "result {} is too large", i);
    joined *= count;
    results.emplace_back(std::move(result));
  }
  return results;
}

Types CollectiveBroadcast(const RuleInput& in) {
  CheckNaming(in);
  Types results;
  for (size_t i = 0; i < PayloadCount(in); ++i) results.emplace_back(in.Operand(i));
  return results;
}

Types CollectivePermute(const RuleInput& in) {
  in.attributes().DenseArray("source_target_pairs");
  ChannelOf(in.op);
  return {in.Operand(0)};
}

Types ReduceScatter(const RuleInput& in) {
  CheckNaming(in);
  ArrayType result = Reduced(in, 1)[0].array;
  const int64_t axis = in.Axis("scatter_dimension", result.rank());
  Require(in.Declared().rank() == result.rank(), "the result must have the operand's rank");
  const int64_t length = in.Declared().dims[axis];
  Require(length == 0 ? result.dims[axis] == 0 : result.dims[axis] % length == 0,
          "the operand must be a whole number of results");
  result.dims[axis] = length;
  return {result};
}

Types Outgoing(const RuleInput& in) {
  CheckChannel(in);
  RequireTensorsThenToken(in.OperandTypes(), "operand");
  return {Type::Token()};
}

Types Incoming(const RuleInput& in) {
  CheckChannel(in);
  RequireTensorsThenToken(in.OperandTypes(), "operand");
  RequireTensorsThenToken(in.declared, "result");
  return in.declared;
}

Types AsyncStart(const RuleInput& in) {
  const Region& body = in.op.regions[0];
  Require(in.function.TypesOf(body.parameters) == in.OperandTypes(),
          "the body must take the operands");
  return {Type::Future(in.function.TypesOf(body.results))};
}

Types AsyncDone(const RuleInput& in) {
  const Type& future = in.function.types[in.op.operands[0]];
  Require(future.kind == Type::Kind::kFuture, "the operand must be a future");
  return future.elements;
}

Types Manual(const RuleInput& in) {
  const Region& body = in.op.regions[0];
  Require(body.parameters.size() == in.count() && body.results.size() == in.declared.size(),
          "its body must have a value for each operand and each result");
  return in.declared;
}

}  // namespace assay::ir::rules
