#include "assay/plugins/compiler/lower/small_loop.h"

#include <algorithm>
#include <map>
#include <set>

#include "assay/core/ir/passes/trip_count.h"
#include "assay/plugins/compiler/lower/kernels.h"

namespace assay::compiler {
namespace {

using ir::OpKind;
using ir::ValueId;
using Part = SmallLoop::Part;

constexpr int64_t kMostElements = 256;
constexpr size_t kMostOps = 200;
constexpr size_t kMostArraysWritten = 8;  // Each computes for itself what it shares with others.
// With fewer steps, the larger kernel would take longer to compile than it saved.
constexpr int64_t kLeastTrips = 16;
// Between launches, the process can exit.
constexpr int64_t kTripsInLaunch = 1 << 16;

// No array of the body is stored. So an op must not make a work item compute one element of
// another many times over.
bool SuitsBody(const ir::Op& op, const ir::Function& function, const std::set<ValueId>& computed) {
  const int64_t size = function.ArrayOf(op.results[0]).size();
  if (op.kind == OpKind::kReduce) {
    return size == 1 && op.results.size() == 1 && op.regions[0].ops.size() == 1 &&
           ir::IsElementwise(op.regions[0].ops[0].kind) &&
           function.ArrayOf(op.operands[0]).size() <= kMostElements;
  }
  if (!IsFusible(op) || !op.regions.empty()) return false;
  if (op.kind == OpKind::kConstant) return IsSplat(&op);
  const bool reads_in_order = ir::IsElementwise(op.kind) || op.kind == OpKind::kReshape;
  return size <= kMostElements &&
         (reads_in_order || std::ranges::none_of(op.operands, [&](ValueId value) {
            return computed.contains(value) && function.ArrayOf(value).size() > 1;
          }));
}

}  // namespace

std::optional<SmallLoop> SmallLoop::Of(const ir::Op& op, const ir::Function& function,
                                       std::span<const ir::Op* const> definitions) {
  const ir::Region& body = op.regions[1];
  SmallLoop loop{ir::TripCount(function, definitions, op).value_or(0)};
  if (loop.trips < kLeastTrips || body.ops.size() > kMostOps) return std::nullopt;
  std::map<ValueId, int> uses;
  for (const ValueId value : body.results) ++uses[value];
  for (const ir::Op& inner : body.ops) {
    for (const ValueId value : ir::UsedValues(inner)) ++uses[value];
  }

  std::set<const ir::Op*> updates;
  size_t written = 0;
  for (size_t i = 0; i < body.results.size(); ++i) {
    const ValueId before = body.parameters[i];
    const ValueId after = body.results[i];
    const ir::Op* const maker = definitions[after];
    const int64_t size = function.ArrayOf(before).size();
    if (after == before) {
      loop.parts.push_back(Part::kKept);
    } else if (size > 1 && maker != nullptr && maker->kind == OpKind::kDynamicUpdateSlice &&
               maker->operands[0] == before && uses[before] == 1 && uses[after] == 1 &&
               function.ArrayOf(maker->operands[1]).size() <= kMostElements) {
      loop.parts.push_back(Part::kUpdated);
      updates.insert(maker);
      written += function.ArrayOf(maker->operands[1]).size() > 1 ? 1 : 0;
    } else if (size <= kMostElements) {
      loop.parts.push_back(size == 1 ? Part::kScalar : Part::kReplaced);
      written += size == 1 ? 0 : 1;
    } else {
      return std::nullopt;
    }
  }
  std::set<ValueId> computed;
  for (const ir::Op& inner : body.ops) {
    if (inner.results.empty() ||
        (!updates.contains(&inner) && !SuitsBody(inner, function, computed)))
      return std::nullopt;
    computed.insert(inner.results[0]);
  }
  return written <= kMostArraysWritten ? std::optional(loop) : std::nullopt;
}

// The state lives in the slots of the body's parameters, and its scalars in variables meanwhile.
void KernelWriter::WriteSmallLoop(const ir::Op& op) {
  const SmallLoop& loop = fusion_.small_loops.at(&op);
  const ir::Region& body = op.regions[1];
  const Slots& state = body.parameters;
  steps_->push_back({Share{state, op.operands}});
  std::map<size_t, Slot> next_arrays;
  for (size_t i = 0; i < state.size(); ++i) {
    const ArrayType& type = function_.ArrayOf(state[i]);
    if (loop.parts[i] != Part::kKept) steps_->push_back({MakeWritable{state[i], type.bytes()}});
    if (loop.parts[i] == Part::kReplaced) next_arrays[i] = AllocateScratch(type);
  }

  const auto step = [&](Emitter& emitter, const std::map<size_t, ElementVariable>& variables) {
    KernelBuilder& builder = emitter.builder();
    std::map<ValueId, Element> scalars;
    for (const auto& [i, variable] : variables) scalars.emplace(state[i], variable.Read());
    emitter.Within(body, scalars, [&] {
      for (const auto& [i, variable] : variables)
        variable.Write(emitter.Get(body.results[i], Index::Scalar()));
      for (size_t i = 0; i < state.size(); ++i) {
        if (loop.parts[i] != Part::kUpdated) continue;
        const ir::Op& update = *fusion_.definitions[body.results[i]];
        const Dims& dims = function_.ArrayOf(update.operands[1]).dims;
        builder.For(Product(dims),
                    [&](Reg at) { StoreUpdate(emitter, update, state[i], {dims, at}); });
      }
      for (const auto& entry : next_arrays) {
        const Dims& dims = function_.ArrayOf(state[entry.first]).dims;
        builder.For(Product(dims), [&](Reg at) {
          const Element element = emitter.Get(body.results[entry.first], {dims, at});
          Store(emitter.Buffer(entry.second), at, element);
        });
      }
    });
    for (const auto& entry : next_arrays) {
      const ArrayType& type = function_.ArrayOf(state[entry.first]);
      builder.For(type.size(), [&](Reg at) {
        const Element element = Load(emitter.Buffer(entry.second), type.element, at);
        Store(emitter.Buffer(state[entry.first]), at, element);
      });
    }
  };
  Launch launch = MakeKernel({}, [&](Emitter& emitter, const Index& /*index*/) {
    KernelBuilder& builder = emitter.builder();
    std::map<size_t, ElementVariable> variables;
    for (size_t i = 0; i < state.size(); ++i) {
      if (loop.parts[i] == Part::kScalar)
        variables.emplace(i, emitter.Get(state[i], Index::Scalar()));
    }
    builder.For(builder.Emit(Opcode::kParameter, ElementType::kI64),
                std::min(loop.trips, kTripsInLaunch),
                [&](Reg /*trip*/) { step(emitter, variables); });
    for (const auto& [i, variable] : variables)
      Store(emitter.Buffer(state[i]), builder.Index(0), variable.Read());
  });

  launch.parameter = kTripsInLaunch;
  steps_->push_back({Repeat{loop.trips / kTripsInLaunch, {{launch}}}});
  launch.parameter = loop.trips % kTripsInLaunch;
  steps_->push_back({launch});
  steps_->push_back({Share{op.results, state}});
}

}  // namespace assay::compiler
