#include "assay/plugins/compiler/passes/expand_requests.h"

#include <algorithm>

#include "assay/core/ir/rules/type_rules.h"
#include "assay/plugins/compiler/passes/expansions.h"

namespace assay::compiler {
namespace {

using ir::Op;
using ir::OpKind;

// From this size, each member of a group reduces one part of the array and shares that. It is a
// second round, but no process then reads every member's whole array.
constexpr size_t kBytesWorthScattering = size_t{64} * 1024;

Values SplitEvenly(Value x, int64_t axis, int64_t count) {
  const int64_t length = x.dims()[axis] / count;
  Values parts;
  for (int64_t i = 0; i < count; ++i)
    parts.push_back(SliceAxis(x, axis, i * length, (i + 1) * length));
  return parts;
}

// The axes from major to minor, from an entry of operand_layouts or result_layouts.
Dims OrderOf(const Op& op, std::string_view name, size_t index, int64_t rank) {
  const ir::Attribute* const layouts = op.attributes.Find(name);
  if (layouts == nullptr || index >= layouts->items.size()) return ir::Range(rank);
  Dims order = ir::Attributes{{"layout", layouts->items[index]}}.Integers("layout");
  std::ranges::reverse(order);
  ir::RequireAxes(order, rank, name);
  ir::Require(std::ssize(order) == rank, "an entry of {} leaves out a dimension", name);
  return order;
}

std::map<size_t, size_t> AliasesOf(const Op& op, const CustomCall& call) {
  const ir::Attribute* const list = op.attributes.Find("output_operand_aliases");
  if (list == nullptr) return {};
  std::map<size_t, size_t> aliases;
  for (const ir::Attribute& alias : list->items) {
    const Dims path = alias.fields.Integers("output_tuple_indices", Dims());
    if (path.size() > 1 || call.operands.size() != op.operands.size())
      Unimplemented("an alias of a part of a tuple is not supported");
    const int64_t result = path.empty() ? 0 : path[0];
    const int64_t operand = alias.fields.Integer("operand_index");
    if (result < 0 || result >= std::ssize(call.results) || operand < 0 ||
        operand >= std::ssize(call.operands) || call.results[result] != call.operands[operand])
      Invalid("result {} cannot be an alias of operand {}", result, operand);
    const auto arrays_before = [](const ir::Types& types, int64_t place) {
      return std::count_if(types.begin(), types.begin() + place, std::mem_fn(&ir::Type::is_array));
    };
    if (call.results[result].is_array())
      aliases[arrays_before(call.results, result)] = arrays_before(call.operands, operand);
  }
  return aliases;
}

}  // namespace

size_t RequestOf(const Op& op) { return op.attributes.Integer("request"); }

RequestWriter::RequestWriter(const ir::Module& module, const Surroundings& surroundings,
                             ir::Builder& builder, std::vector<Request>& requests)
    : module_(module), grid_(surroundings.grid), builder_(builder), requests_(requests) {
  if (grid_.size() > 1) process_ = builder.Emit(OpKind::kReplicaId, {})[0];
}

Value RequestWriter::Id(OpKind kind) {
  if (grid_.size() == 1) return ir::Splat(builder_, {ElementType::kU32, {}}, 0);
  return Apply(kind == OpKind::kReplicaId ? OpKind::kDivide : OpKind::kRemainder,
               {process_, Like(process_, static_cast<double>(grid_.partitions))});
}

// This process's entry of a table that has one for each.
Value RequestWriter::Own(const Dims& table) {
  const Value all = ir::Constant(builder_, Array<int64_t>({std::ssize(table)}, table));
  return Reshape(grid_.size() == 1 ? all : ir::DynamicSlice(all, {process_}, {1}), {});
}

std::vector<Dims> RequestWriter::ProcessGroups(const Op& op) const {
  const ir::Grouping grouping = ir::GroupingOf(op);
  std::vector<Dims> rows = ir::IdGroups(op, module_, grid_);
  if (grouping == ir::Grouping::kFlattenedIds) return rows;
  // The ids run along one side of the grid, and each row is repeated along the other.
  const bool are_partitions = grouping == ir::Grouping::kCrossPartition;
  const int64_t id_stride = are_partitions ? 1 : grid_.partitions;
  const int64_t copy_stride = are_partitions ? grid_.partitions : 1;
  const int64_t copies = are_partitions ? grid_.replicas : grid_.partitions;
  std::vector<Dims> groups;
  for (const Dims& row : rows) {
    for (int64_t copy = 0; copy < copies; ++copy) {
      if (copy == 0 || grouping != ir::Grouping::kCrossReplicaAndPartition) groups.emplace_back();
      for (const int64_t id : row) groups.back().push_back(id * id_stride + copy * copy_stride);
    }
  }
  return groups;
}

RequestWriter::Groups RequestWriter::GroupsOf(const Op& op) const {
  Groups groups{.of_process = std::vector<Dims>(grid_.size()), .ranks = Dims(grid_.size(), -1)};
  for (const Dims& group : ProcessGroups(op)) {
    groups.largest = std::max(groups.largest, std::ssize(group));
    for (int64_t rank = 0; rank < std::ssize(group); ++rank) {
      groups.of_process[group[rank]] = group;
      groups.ranks[group[rank]] = rank;
    }
  }
  groups.are_even = std::ranges::all_of(
      groups.of_process, [&](const Dims& group) { return std::ssize(group) == groups.largest; });
  return groups;
}

Values RequestWriter::Ask(decltype(Request::work) work, const Values& operands,
                          const ir::Types& results) {
  Request request{std::move(work)};
  for (const Value operand : operands) request.operands.push_back(operand.type());
  for (const ir::Type& type : results) request.results.push_back(type.array);
  requests_.push_back(std::move(request));
  return builder_.Emit(OpKind::kCustomCall, operands,
                       {{"call_target_name", ir::Attribute::String("request")},
                        {"request", ir::Attribute::Integer(std::ssize(requests_) - 1)}},
                       results);
}

Values RequestWriter::Fetch(const Values& operands, int64_t count,
                            const std::function<Source(int64_t, int64_t)>& source) {
  Exchange exchange;
  exchange.posts.resize(grid_.size());
  exchange.senders.resize(grid_.size());
  for (int64_t process = 0; process < grid_.size(); ++process) {
    for (int64_t result = 0; result < count; ++result) {
      const auto [sender, operand] = source(process, result);
      exchange.senders[process].push_back(sender);
      if (sender != Exchange::kNobody) exchange.posts[sender].push_back({operand, process});
    }
  }
  return Ask(std::move(exchange), operands, ir::Types(count, operands[0].type()));
}

Values RequestWriter::FromMembers(const Groups& groups, const Values& operands) {
  if (groups.are_even && groups.largest == 1) return operands;
  return Fetch(operands, groups.largest, [&](int64_t process, int64_t rank) {
    const Dims& group = groups.of_process[process];
    if (rank >= std::ssize(group)) return Source{Exchange::kNobody, 0};
    return Source{group[rank],
                  operands.size() == 1 ? 0 : static_cast<size_t>(groups.ranks[process])};
  });
}

// Every process combines in the same order, so all get the same bits.
Value RequestWriter::Fold(const Groups& groups, const Values& parts,
                          const ir::RegionBody& combine) {
  Dims sizes;
  for (const Dims& group : groups.of_process) sizes.push_back(std::ssize(group));
  Value total = parts[0];
  for (int64_t rank = 1; rank < std::ssize(parts); ++rank) {
    const Value next =
        builder_.Emit(OpKind::kMap, {total, parts[rank]},
                      {{"dimensions", ir::Attribute::Integers(ir::Range(total.rank()))}}, {},
                      {ir::CombiningRegion({total}, combine)})[0];
    if (groups.are_even) {
      total = next;
    } else {
      const Value size = Own(sizes);
      total = Select(Compare(size, "GT", Like(size, static_cast<double>(rank))), next, total);
    }
  }
  return total;
}

Value RequestWriter::AllReduce(const Groups& groups, Value x, const ir::RegionBody& combine) {
  if (!groups.are_even || groups.largest <= 2 || x.type().bytes() < kBytesWorthScattering)
    return Fold(groups, FromMembers(groups, {x}), combine);
  const int64_t size = x.type().size();
  const int64_t padding = (groups.largest - size % groups.largest) % groups.largest;
  const Value padded =
      ir::Pad(Reshape(x, {size}), ir::Splat(builder_, {x.element(), {}}, 0), {0}, {padding}, {0});
  const Value own =
      Fold(groups, FromMembers(groups, SplitEvenly(padded, 0, groups.largest)), combine);
  return Reshape(SliceAxis(ir::Concatenate(FromMembers(groups, {own}), 0), 0, 0, size), x.dims());
}

Value RequestWriter::Broadcast(const Groups& groups, Value x, std::optional<Value> root) {
  if (!root) {
    return Fetch({x}, 1, [&](int64_t process, int64_t /*result*/) {
      const Dims& group = groups.of_process[process];
      return Source{group.empty() ? Exchange::kNobody : group[0], 0};
    })[0];
  }
  const Values parts = FromMembers(groups, {x});
  Value chosen = parts[0];
  for (int64_t rank = 1; rank < std::ssize(parts); ++rank)
    chosen =
        Select(Compare(*root, "EQ", Like(*root, static_cast<double>(rank))), parts[rank], chosen);
  return chosen;
}

Value RequestWriter::Permute(const Op& op, Value x) {
  Dims senders(grid_.size(), Exchange::kNobody);
  for (const Dims& pair : ProcessGroups(op)) senders[pair[1]] = pair[0];
  return Fetch({x}, 1,
               [&](int64_t process, int64_t /*result*/) { return Source{senders[process], 0}; })[0];
}

Value RequestWriter::OneOfCollective(const Op& op, const Groups& groups, Value x,
                                     const ArrayType& result, std::optional<Value> root,
                                     const ir::RegionBody& combine) {
  const ir::Attributes& attributes = op.attributes;
  x = ir::Convert(x, result.element);
  if (op.kind == OpKind::kAllReduce) return AllReduce(groups, x, combine);
  if (op.kind == OpKind::kCollectiveBroadcast) return Broadcast(groups, x, root);
  if (op.kind == OpKind::kCollectiveReduce) {
    const Value rank = Own(groups.ranks);
    const Value is_root =
        Compare(rank, "EQ", root ? Convert(*root, rank.element()) : Like(rank, 0));
    return Select(is_root, AllReduce(groups, x, combine), Like(x, 0));
  }
  ir::Require(groups.are_even, "the groups of {} must be of one size", op.name());
  if (op.kind == OpKind::kAllGather)
    return ir::Concatenate(FromMembers(groups, {x}), attributes.Integer("all_gather_dim"));
  if (op.kind == OpKind::kReduceScatter) {
    const Values parts = SplitEvenly(x, attributes.Integer("scatter_dimension"), groups.largest);
    return Fold(groups, FromMembers(groups, parts), combine);
  }
  ir::Require(attributes.Integer("split_count") == groups.largest,
              "split_count must be the size of a group, which is {}", groups.largest);
  const Values parts = SplitEvenly(x, attributes.Integer("split_dimension"), groups.largest);
  return ir::Concatenate(FromMembers(groups, parts), attributes.Integer("concat_dimension"));
}

Values RequestWriter::Collective(const Op& op, const Values& operands, const ir::Types& results,
                                 const ir::RegionBody& combine) {
  if (op.kind == OpKind::kCollectivePermute) return {Permute(op, operands[0])};
  const Groups groups = GroupsOf(op);
  Values made;
  for (int64_t i = 0; i < std::ssize(results); ++i) {
    std::optional<Value> root;
    if (operands.size() > results.size())
      root = Reshape(SliceAxis(operands.back(), 0, i, i + 1), {});
    made.push_back(OneOfCollective(op, groups, operands[i], results[i].array, root, combine));
    ir::Require(made.back().type() == results[i].array, "{} over groups of {} gives a {}, not a {}",
                op.name(), groups.largest, made.back().type().ToString(), results[i].ToString());
  }
  return made;
}

Values RequestWriter::Transfer(const Op& op, const Values& operands, const ir::Types& results) {
  if (ir::IsHostTransfer(op)) return Ask(HostTransfer{ir::ChannelOf(op)}, operands, results);
  Exchange exchange{.lane = std::max<int64_t>(ir::ChannelOf(op), 0)};
  exchange.posts.resize(grid_.size());
  exchange.senders.resize(grid_.size(), Dims(results.size(), Exchange::kNobody));
  for (const Dims& pair : ProcessGroups(op)) {
    for (size_t i = 0; i < operands.size(); ++i) exchange.posts[pair[0]].push_back({i, pair[1]});
    exchange.senders[pair[1]].assign(results.size(), pair[0]);
  }
  return Ask(std::move(exchange), operands, results);
}

Values RequestWriter::Call(const Op& op, CustomCall call, Values operands) {
  auto operand = operands.begin();
  for (size_t i = 0; i < call.operands.size(); ++i) {
    if (!call.operands[i].is_array()) continue;
    *operand = Transpose(*operand, OrderOf(op, "operand_layouts", i, operand->rank()));
    ++operand;
  }
  ir::Types stored;
  std::vector<Dims> orders;
  for (size_t i = 0; i < call.results.size(); ++i) {
    if (!call.results[i].is_array()) continue;
    const ArrayType& type = call.results[i].array;
    orders.push_back(OrderOf(op, "result_layouts", i, type.rank()));
    stored.emplace_back(ArrayType{type.element, ir::Pick(type.dims, orders.back())});
  }
  call.aliases = AliasesOf(op, call);
  Values results = Ask(std::move(call), operands, stored);
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = Transpose(results[i], ir::Inverse(orders[i]));
  return results;
}

}  // namespace assay::compiler
