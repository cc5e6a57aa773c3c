#include "assay/conformance/reference/collectives.h"

#include <algorithm>

#include "assay/conformance/reference/ops.h"
#include "assay/core/ir/rules/type_rules.h"

namespace assay::reference {
namespace {

using ir::OpKind;

void CopyBox(const Tensor& from, const Dims& source, Tensor& to, const Dims& place,
             const Dims& sizes) {
  ForEachIndex(sizes, [&](const Dims& index) {
    Dims in = index;
    Dims out = index;
    for (size_t axis = 0; axis < index.size(); ++axis) {
      in[axis] += source[axis];
      out[axis] += place[axis];
    }
    to.Copy(Offset(out, to.dims()), from, Offset(in, from.dims()));
  });
}

// The corner of the part of this number, among parts of these sizes that lie along an axis.
Dims CornerOfPart(const Dims& sizes, int64_t axis, int64_t number) {
  Dims corner(sizes.size());
  corner[axis] = number * sizes[axis];
  return corner;
}

// One operand of a collective, as each member of the group has it.
class Members {
 public:
  Members(const Invocation& call, const std::vector<ProcessGrid::Arrival>& arrivals, size_t operand)
      : call_(call) {
    for (const ProcessGrid::Arrival& arrival : arrivals)
      arrays_.push_back(arrival.arrays[operand].get());
  }

  int64_t size() const { return std::ssize(arrays_); }
  const Tensor& operator[](int64_t rank) const { return *arrays_[rank]; }

  // The specification fixes the members' order, and leaves their grouping open.
  Tensor Reduced(ElementType element) const {
    Tensor total(ArrayType{element, arrays_[0]->dims()});
    call_.Spend(total.size() * size());
    for (int64_t i = 0; i < total.size(); ++i) {
      const auto of = [&](int64_t rank) {
        return call_.Converted(arrays_[rank]->Get(i), arrays_[rank]->element(), element);
      };
      Element forwards = of(0);
      for (int64_t rank = 1; rank < size(); ++rank) forwards = Combine(forwards, of(rank));
      if (call_.is_tracked()) {
        Element backwards = of(size() - 1);
        for (int64_t rank = size() - 2; rank >= 0; --rank) backwards = Combine(backwards, of(rank));
        forwards = Reconciled(forwards, backwards, "a collective's result rests on its order");
        // A library may start from zeros of its own.
        forwards.doubt.sign_is_open |=
            IsInexact(element) &&
            (forwards.value.real() == 0 || (IsComplex(element) && forwards.value.imag() == 0));
      }
      total.Set(i, forwards);
    }
    return total;
  }

 private:
  Element Combine(const Element& a, const Element& b) const {
    Elements result;
    call_.regions[0](std::array{a, b}, result);
    return result[0];
  }

  const Invocation& call_;
  std::vector<const Tensor*> arrays_;
};

std::vector<ProcessGrid::Arrival> MeetOver(const Invocation& call, const Dims& group) {
  ProcessGrid::Arrival own{&call.op};
  for (const Tensor* operand : call.operands)
    own.arrays.push_back(std::make_shared<const Tensor>(*operand));
  std::vector<ProcessGrid::Arrival> all =
      call.process->grid->Meet(call.process->number, group, own);
  const auto type_of = [](const std::shared_ptr<const Tensor>& array) { return array->type(); };
  for (const ProcessGrid::Arrival& other : all) {
    call.OpenIf(other.op != own.op, "the members of a group are at different ops");
    ir::Require(other.op->kind == own.op->kind &&
                    std::ranges::equal(other.arrays, own.arrays, {}, type_of, type_of),
                "the members of a group are at different collectives");
  }
  return all;
}

// A library may make all the processes wait, whichever of them exchange anything.
void Permute(Invocation& call) {
  const ProcessGrid& grid = *call.process->grid;
  const std::vector<ProcessGrid::Arrival> all = MeetOver(call, ir::Range(grid.grid().size()));
  for (const Dims& pair : grid.GroupsOf(call.op)) {
    if (pair[1] == call.process->number) call.results[0] = *all[pair[0]].arrays[0];
  }
}

int64_t RootOf(const Invocation& call, size_t result, int64_t members) {
  if (call.operands.size() == call.results.size()) return 0;
  const auto root =
      static_cast<int64_t>(Read(*call.operands.back(), static_cast<int64_t>(result)).real());
  ir::Require(root >= 0 && root < members, "the root {} is not in its group", root);
  return root;
}

void Collect(const Invocation& call, const Members& members, int64_t rank, int64_t root,
             Tensor& result) {
  const ir::Attributes& attributes = call.op.attributes;
  const Dims& dims = members[0].dims();
  const Dims origin(dims.size());
  const auto require_parts = [&](int64_t whole, int64_t part) {
    ir::Require(whole == part * members.size(), "the types of {} do not suit a group of {}",
                call.op.name(), members.size());
  };
  switch (call.op.kind) {
    case OpKind::kAllGather: {
      const int64_t axis = attributes.Integer("all_gather_dim");
      require_parts(result.dims()[axis], dims[axis]);
      for (int64_t sender = 0; sender < members.size(); ++sender)
        CopyBox(members[sender], origin, result, CornerOfPart(dims, axis, sender), dims);
      break;
    }
    case OpKind::kAllToAll: {
      const int64_t split = attributes.Integer("split_dimension");
      const int64_t joined = attributes.Integer("concat_dimension");
      require_parts(attributes.Integer("split_count"), 1);
      Dims part = dims;
      part[split] /= members.size();
      for (int64_t sender = 0; sender < members.size(); ++sender) {
        CopyBox(members[sender], CornerOfPart(part, split, rank), result,
                CornerOfPart(part, joined, sender), part);
      }
      break;
    }
    case OpKind::kCollectiveBroadcast:
      result = members[root];
      break;
    case OpKind::kCollectiveReduce:
      // The specification says two things of the other members, so a case must not look at them.
      if (rank == root) result = members.Reduced(result.element());
      break;
    case OpKind::kReduceScatter: {
      const int64_t axis = attributes.Integer("scatter_dimension");
      require_parts(dims[axis], result.dims()[axis]);
      CopyBox(members.Reduced(result.element()), CornerOfPart(result.dims(), axis, rank), result,
              origin, result.dims());
      break;
    }
    default:
      result = members.Reduced(result.element());
  }
}

}  // namespace

bool EvaluateCollective(Invocation& call) {
  const bool is_id = call.op.kind == OpKind::kPartitionId || call.op.kind == OpKind::kReplicaId;
  if (!is_id && !ir::IsCollective(call.op.kind)) return false;
  if (call.process == nullptr) return is_id;  // There is one process, and its number is zero.
  const Process& process = *call.process;
  call.OpenIf(process.grid->grid().partitions > 1 && !process.is_manual,
              "outside a manual computation, a compiler divides the work as it likes");
  if (is_id) {
    Write(call.results[0], 0,
          static_cast<Wide>(call.op.kind == OpKind::kReplicaId ? process.replica()
                                                               : process.partition()));
    return true;
  }
  if (call.op.kind == OpKind::kCollectivePermute) {
    Permute(call);
    return true;
  }
  for (const Dims& group : process.grid->GroupsOf(call.op)) {
    const int64_t rank = std::ranges::find(group, process.number) - group.begin();
    if (rank == std::ssize(group)) continue;
    const std::vector<ProcessGrid::Arrival> all = MeetOver(call, group);
    for (size_t i = 0; i < call.results.size(); ++i)
      Collect(call, {call, all, i}, rank, RootOf(call, i, std::ssize(group)), call.results[i]);
  }
  return true;
}

SharedTensors Transfer(const ir::Op& op, const Process& process, SharedTensors operands,
                       const std::vector<ArrayType>& results) {
  const bool sends = op.kind == OpKind::kSend || op.kind == OpKind::kOutfeed;
  std::optional<Dims> key;
  if (ir::IsHostTransfer(op)) {
    key = {ir::ChannelOf(op)};
  } else {
    for (const Dims& pair : process.grid->GroupsOf(op)) {
      if (pair[sends ? 0 : 1] == process.number) key = ir::Concat({ir::ChannelOf(op)}, pair);
    }
  }
  for (std::shared_ptr<const Tensor>& operand : operands) {
    if (key) process.grid->Put(*key, {std::move(operand)});
  }
  SharedTensors received;
  for (const ArrayType& type : results) {
    received.push_back(key ? process.grid->Take(*key)[0] : std::make_shared<const Tensor>(type));
    ir::RequireSame(received.back()->type(), type);
  }
  return received;
}

Tensor OwnTile(const Tensor& whole, const ir::Sharding& sharding, const Process& process) {
  if (!sharding.terms.is_whole()) Unimplemented("the reference has no unreduced axes");
  Tensor tile(sharding.TileOf(whole.type()));
  CopyBox(whole, sharding.StartOf(whole.type(), process.partition()), tile,
          Dims(tile.dims().size()), tile.dims());
  return tile;
}

Tensor JoinedTiles(const ir::Op& op, const std::shared_ptr<const Tensor>& tile,
                   const ir::Sharding& sharding, const ArrayType& whole, const Process& process) {
  if (!sharding.terms.is_whole()) Unimplemented("the reference has no unreduced axes");
  Dims group = ir::Range(process.grid->grid().partitions);
  for (int64_t& member : group) member += process.number - process.partition();
  const std::vector<ProcessGrid::Arrival> all =
      process.grid->Meet(process.number, group, {&op, {tile}});
  Tensor joined(whole);
  for (int64_t partition = std::ssize(all) - 1; partition >= 0; --partition) {
    ir::Require(all[partition].op == &op, "the partitions are in different manual computations");
    CopyBox(*all[partition].arrays[0], Dims(whole.rank()), joined,
            sharding.StartOf(whole, partition), tile->dims());
  }
  return joined;
}

}  // namespace assay::reference
