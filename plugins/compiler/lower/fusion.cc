#include "assay/plugins/compiler/lower/fusion.h"

#include <algorithm>
#include <limits>
#include <set>
#include <tuple>

#include "assay/plugins/compiler/passes/own_ops.h"

namespace assay::compiler {
namespace {

using ir::Op;
using ir::OpKind;
using ir::ValueId;

constexpr int kMaxDepth = 250;    // Of one expression, which the emitter follows by recursion.
constexpr size_t kMaxCopies = 4;  // Of an op that only works out an index.
constexpr size_t kMaxUploadedSplat = 4096;  // In bytes. A larger one is filled by a kernel.
constexpr int kNever = std::numeric_limits<int>::max();

bool OnlyIndexes(OpKind kind) {
  return kind == OpKind::kBroadcastInDim || kind == OpKind::kReshape ||
         kind == OpKind::kTranspose || kind == OpKind::kSlice || kind == OpKind::kReverse ||
         kind == OpKind::kIota || kind == kWindows;
}

bool IsSlicing(OpKind kind) {
  return kind == OpKind::kSlice || kind == OpKind::kDynamicSlice || kind == OpKind::kGather;
}

// One kernel's reading of a value.
struct Use {
  static constexpr int kIdentity = 0;  // The work item reads the element at its own place.
  static constexpr int kOnlyElement = -1;

  int kernel;
  int pattern;    // Uses with one kernel and one pattern read the same elements.
  bool repeated;  // Elements are read more than once, so computing them there would repeat work.
  int depth;
  bool partial = false;  // Most elements are not read at all.
};

// Visits one region's ops from last to first, so that all of a value's uses are known when it is
// reached.
class RegionFuser {
 public:
  RegionFuser(const ir::Function& function, const ir::Region& region, const Target& target,
              Fusion& fusion)
      : function_(function), region_(region), target_(target), fusion_(fusion) {}

  void Run() {
    const int end = static_cast<int>(region_.ops.size());
    for (const ValueId value : region_.results) NeedMemory(value, end);
    for (int position = end - 1; position >= 0; --position) {
      const Op& op = region_.ops[position];
      if (IsWorthAssembling(op)) fusion_.assembled.insert(&op);
      if (IsFusible(op) && !fusion_.assembled.contains(&op)) {
        PlaceFusible(op, position);
      } else {
        PlaceOwnKernel(op, position);
      }
    }
    // What is left belongs to an outer region, or is a parameter.
    for (const auto& [value, needs] : needs_) {
      if (needs.memory_by != kNever || !IsSplat(fusion_.definitions[value]))
        fusion_.stored[value] = true;
    }
    for (const KernelInfo& kernel : kernels_) {
      if (!kernel.roots.empty()) fusion_.groups[&region_.ops[kernel.position]] = kernel.roots;
    }
  }

 private:
  struct Needs {
    std::vector<Use> uses;
    int memory_by = kNever;  // The first position at which it must be in memory.
  };
  struct KernelInfo {
    int position;
    int merged_into;
    std::vector<ValueId> roots;
    // It must run before this position, where a root is read or an input is overwritten.
    int deadline = kNever;
    std::set<ValueId> inputs;  // What it would read from memory if no more were fused into it.
  };

  int NewKernel(int position) {
    kernels_.push_back({position, static_cast<int>(kernels_.size())});
    return kernels_.back().merged_into;
  }

  int Find(int kernel) {
    while (kernels_[kernel].merged_into != kernel) {
      const int parent = kernels_[kernel].merged_into;
      const int grandparent = kernels_[parent].merged_into;
      kernels_[kernel].merged_into = grandparent;
      kernel = grandparent;
    }
    return kernel;
  }

  void NeedMemory(ValueId value, int position) {
    needs_[value].memory_by = std::min(needs_[value].memory_by, position);
  }

  Needs TakeNeeds(ValueId value) {
    auto node = needs_.extract(value);
    Needs needs = node ? std::move(node.mapped()) : Needs();
    for (Use& use : needs.uses) use.kernel = Find(use.kernel);
    const auto key = [](const Use& use) { return std::pair(use.kernel, use.pattern); };
    std::ranges::sort(needs.uses, {}, [](const Use& use) {
      return std::tuple(use.kernel, use.pattern, -use.depth);
    });
    needs.uses.erase(std::ranges::unique(needs.uses, {}, key).begin(), needs.uses.end());
    return needs;
  }

  // A kernel that asks of each element which piece it lies in cannot use a processor's vectors.
  bool IsWorthAssembling(const Op& op) {
    constexpr size_t kMostPieces = 8;
    if (op.kind != OpKind::kPad && op.kind != OpKind::kConcatenate) return false;
    const auto trims = [&](const char* name) {
      return op.kind == OpKind::kPad &&
             std::ranges::any_of(op.attributes.Integers(name), [](int64_t by) { return by < 0; });
    };
    // A huge one is likely never to be stored.
    const int64_t size = function_.ArrayOf(op.results[0]).size();
    if (!target_.has_few_threads() || size < (1 << 12) || size > (1 << 26) ||
        op.operands.size() > kMostPieces || trims("edge_padding_low") || trims("edge_padding_high"))
      return false;
    const Needs& needs = needs_[op.results[0]];
    if (needs.memory_by != kNever || std::ranges::any_of(needs.uses, &Use::repeated)) return true;
    // It would not be stored otherwise, so it must be mostly data, and mostly read.
    const bool is_mostly_padding =
        op.kind == OpKind::kPad && size > 2 * function_.ArrayOf(op.operands[0]).size();
    return !is_mostly_padding && !std::ranges::all_of(needs.uses, &Use::partial);
  }

  // Whether `op` reads some elements of the operand more than once.
  bool Repeats(const Op& op, size_t operand) const {
    const int64_t read = function_.ArrayOf(op.operands[operand]).size();
    const int64_t made = function_.ArrayOf(op.results[0]).size();
    switch (op.kind) {
      case OpKind::kGather:
        return operand == 0 || made != read;
      case OpKind::kScatter:
        return function_.ArrayOf(op.operands.back()).size() != read;
      case OpKind::kFft:
        return true;
      case OpKind::kPad:
        return made > read && !fusion_.assembled.contains(&op);
      case OpKind::kConcatenate:
      case OpKind::kDynamicUpdateSlice:
        return false;
      default:
        return made > read;
    }
  }

  // Records that `op` is computed as `use` says.
  void UseOperand(const Op& op, size_t operand, Use use) {
    const ValueId value = op.operands[operand];
    const ArrayType& type = function_.ArrayOf(value);
    const bool same_place = (ir::IsElementwise(op.kind) || op.kind == OpKind::kMap ||
                             op.kind == OpKind::kBitcastConvert) &&
                            type.dims == function_.ArrayOf(op.results[0]).dims;
    if (!same_place) {
      use.pattern = type.size() == 1 ? Use::kOnlyElement : next_pattern_++;
      use.repeated = type.size() != 1 && (use.repeated || Repeats(op, operand));
      use.partial |=
          IsSlicing(op.kind) && type.size() > 2 * function_.ArrayOf(op.results[0]).size();
    }
    ++use.depth;
    needs_[value].uses.push_back(use);
    if (!IsSplat(fusion_.definitions[value])) kernels_[Find(use.kernel)].inputs.insert(value);
  }

  size_t Buffers(int kernel) const {
    return kernels_[kernel].inputs.size() + kernels_[kernel].roots.size();
  }

  // Whether a kernel of this many buffers can take the op in. Half of the target's limit is kept
  // for results, scratch arrays and what regions capture.
  bool HasRoom(size_t buffers, const Op& op) const {
    return buffers + op.operands.size() <= target_.most_buffers / 2;
  }

  void UseOperands(const Op& op, const Use& use) {
    kernels_[Find(use.kernel)].inputs.erase(op.results[0]);
    for (size_t i = 0; i < op.operands.size(); ++i) UseOperand(op, i, use);
    UseCaptures(op, kernels_[Find(use.kernel)].position);
  }

  // What an op's regions take from outside is read from memory, whatever the regions are for.
  void UseCaptures(const Op& op, int position) {
    if (op.regions.empty()) return;
    const std::vector<ValueId> used = ir::UsedValues(op);
    for (size_t i = op.operands.size(); i < used.size(); ++i) {
      if (fusion_.stored[used[i]] || !IsSplat(fusion_.definitions[used[i]]))
        NeedMemory(used[i], position);
    }
  }

  void PlaceOwnKernel(const Op& op, int position) {
    for (const ValueId result : op.results) {
      fusion_.stored[result] = true;
      needs_.erase(result);
    }
    size_t in_memory = op.operands.size();  // How many operands, from the first, are not fused in.
    const auto small = op.kind == OpKind::kWhile && target_.has_few_threads()
                           ? SmallLoop::Of(op, function_, fusion_.definitions)
                           : std::nullopt;
    if (small) {
      fusion_.small_loops.emplace(&op, *small);
    } else if (op.kind == OpKind::kWhile || op.kind == OpKind::kCase || op.kind == OpKind::kIf) {
      for (const ir::Region& region : op.regions)
        RegionFuser(function_, region, target_, fusion_).Run();
    } else if (op.kind == OpKind::kScatter) {
      in_memory = op.results.size();
      for (size_t i = 0; i < in_memory; ++i) overwritten_at_[Unreshaped(op.operands[i])] = position;
    } else if (op.kind == OpKind::kDynamicUpdateSlice) {
      in_memory = 2;  // The update too: it may read the operand, which is about to change in place.
      overwritten_at_[Unreshaped(op.operands[0])] = position;
    } else if (op.kind == OpKind::kFft) {
      in_memory = target_.Offers(DescribeTransform(function_.ArrayOf(op.results[0]))) ? 1 : 0;
    } else if (op.kind == OpKind::kReduce || op.kind == OpKind::kSort || op.kind == kScan ||
               fusion_.assembled.contains(&op)) {
      in_memory = 0;
    }
    const Use use{NewKernel(position), next_pattern_++, false, 0};
    for (size_t i = 0; i < op.operands.size(); ++i) {
      if (i < in_memory) {
        NeedMemory(op.operands[i], position);
      } else {
        UseOperand(op, i, use);
      }
    }
    UseCaptures(op, position);
  }

  void PlaceFusible(const Op& op, int position) {
    const ValueId value = op.results[0];
    const Needs needs = TakeNeeds(value);
    if (op.kind == OpKind::kConstant) {
      fusion_.stored[value] = needs.memory_by != kNever || !IsSplat(&op);
      if (fusion_.stored[value] && IsSplat(&op) &&
          function_.ArrayOf(value).bytes() > kMaxUploadedSplat) {
        kernels_[NewKernel(position)].roots = {value};
      }
      return;
    }
    const bool fits = std::ranges::all_of(needs.uses, [&](const Use& use) {
      return use.depth < kMaxDepth && HasRoom(Buffers(use.kernel), op);
    });
    const bool cheap_enough = OnlyIndexes(op.kind)
                                  ? needs.uses.size() <= kMaxCopies
                                  : needs.uses.size() == 1 && !needs.uses[0].repeated;
    const int overwritten = WhenSourceIsOverwritten(op);
    const bool in_time = std::ranges::all_of(
        needs.uses, [&](const Use& use) { return kernels_[use.kernel].position < overwritten; });
    if (needs.memory_by == kNever && fits && cheap_enough && in_time) {
      for (const Use& use : needs.uses) {
        RunBefore(use.kernel, overwritten);
        UseOperands(op, use);
      }
    } else if (op.kind == OpKind::kReshape) {
      fusion_.stored[value] = true;  // It shares its operand's memory.
      NeedMemory(op.operands[0], position);
    } else if (!fits || overwritten != kNever || !JoinReaders(op, needs)) {
      const int kernel = NewKernel(position);
      AddRoot(kernel, value, std::min(overwritten, FirstReader(needs, /*count_identity=*/true)));
      UseOperands(op, {kernel, Use::kIdentity, false, 0});
    }
  }

  // For an op that takes a part of an array: the position at which the array is updated in place.
  // To read the part any later would force a copy of the whole, such as a cache of keys.
  int WhenSourceIsOverwritten(const Op& op) const {
    if (!IsSlicing(op.kind)) return kNever;
    const auto found = overwritten_at_.find(Unreshaped(op.operands[0]));
    const bool is_part =
        function_.ArrayOf(op.results[0]).size() < function_.ArrayOf(op.operands[0]).size();
    return found != overwritten_at_.end() && is_part ? found->second : kNever;
  }

  ValueId Unreshaped(ValueId value) const { return OwnerOfMemory(value, fusion_.definitions); }

  void RunBefore(int kernel, int position) {
    kernels_[kernel].deadline = std::min(kernels_[kernel].deadline, position);
  }

  int FirstReader(const Needs& needs, bool count_identity) const {
    int first = needs.memory_by;
    for (const Use& use : needs.uses) {
      if (count_identity || use.pattern != Use::kIdentity)
        first = std::min(first, kernels_[use.kernel].position);
    }
    return first;
  }

  void AddRoot(int kernel, ValueId value, int deadline) {
    fusion_.stored[value] = true;
    kernels_[kernel].roots.push_back(value);
    RunBefore(kernel, deadline);
  }

  // Merges the kernels that read the op's result at their own place, and computes it there. The
  // merged kernel runs when the last of them would have, so nothing may need any of them sooner.
  bool JoinReaders(const Op& op, const Needs& needs) {
    const int other_reader = FirstReader(needs, /*count_identity=*/false);
    int deadline = other_reader;
    Use joined{-1, Use::kIdentity, false, 0};
    size_t buffers = 0;
    for (const Use& use : needs.uses) {
      if (use.pattern != Use::kIdentity) continue;
      buffers += Buffers(use.kernel);
      deadline = std::min(deadline, kernels_[use.kernel].deadline);
      joined.depth = std::max(joined.depth, use.depth);
      if (joined.kernel < 0 || kernels_[use.kernel].position > kernels_[joined.kernel].position)
        joined.kernel = use.kernel;
    }
    if (joined.kernel < 0 || kernels_[joined.kernel].position >= deadline || !HasRoom(buffers, op))
      return false;

    for (const Use& use : needs.uses) {
      if (use.pattern != Use::kIdentity || use.kernel == joined.kernel) continue;
      KernelInfo& absorbed = kernels_[use.kernel];
      absorbed.merged_into = joined.kernel;
      kernels_[joined.kernel].inputs.merge(absorbed.inputs);
      for (const ValueId root : std::exchange(absorbed.roots, {}))
        AddRoot(joined.kernel, root, absorbed.deadline);
    }
    if (other_reader != kNever) AddRoot(joined.kernel, op.results[0], other_reader);
    UseOperands(op, joined);
    return true;
  }

  const ir::Function& function_;
  const ir::Region& region_;
  const Target& target_;
  Fusion& fusion_;
  std::map<ValueId, Needs> needs_;
  std::map<ValueId, int> overwritten_at_;
  std::vector<KernelInfo> kernels_;
  int next_pattern_ = 1;
};

}  // namespace

bool IsSplat(const Op* op) {
  return op != nullptr && op->kind == OpKind::kConstant &&
         op->attributes.DenseArray("value").is_splat();
}

ValueId OwnerOfMemory(ValueId value, std::span<const Op* const> definitions) {
  while (definitions[value] != nullptr && definitions[value]->kind == OpKind::kReshape)
    value = definitions[value]->operands[0];
  return value;
}

bool IsFusible(const Op& op) {
  switch (op.kind) {
    case OpKind::kBitcastConvert:
    case OpKind::kConcatenate:
    case OpKind::kConstant:
    case OpKind::kDynamicPad:
    case OpKind::kDynamicSlice:
    case OpKind::kGather:
    case OpKind::kMap:
    case OpKind::kPad:
      return true;
    default:
      return ir::IsElementwise(op.kind) || OnlyIndexes(op.kind);
  }
}

Fusion Fuse(const ir::Function& function, const Target& target) {
  Fusion fusion{std::vector<const Op*>(function.types.size()),
                std::vector<bool>(function.types.size())};
  ir::Walk(function.body, [&](const Op& op) {
    for (const ValueId result : op.results) fusion.definitions[result] = &op;
  });
  RegionFuser(function, function.body, target, fusion).Run();
  return fusion;
}

}  // namespace assay::compiler
