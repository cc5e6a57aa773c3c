#include "assay/core/ir/origin_table.h"

#include <algorithm>
#include <unordered_map>

#include "assay/core/ir/origin.h"

namespace assay::ir {
namespace {

using NodeKind = LocationNode::Kind;

// A frame takes a call site, a name and a file. This also limits the depth of recursion.
constexpr int kMostSteps = 8 * kMaxFrames;
constexpr int kMostAliasesInARow = 8;
constexpr int64_t kFreeOriginBytes = int64_t{64} << 20;
constexpr int64_t kOriginBytesForEachByte = 16;

// MLIR's tools, and our writer of bytecode, give an op its place in the program's own text.
bool IsProgramText(std::string_view file) {
  return file.empty() || file == "-" || file.ends_with(".mlir") || file.ends_with(".mlirbc");
}

void AddFrame(const LocationNode& file, std::string_view function,
              std::vector<SourceLine>& frames) {
  if (frames.size() == kMaxFrames || IsProgramText(file.text)) return;
  frames.push_back({std::string(KeptText(file.text)), file.line, std::string(KeptText(function))});
}

// Older releases of JAX wrote names as attributes.
void AddStatedNames(Function& function) {
  std::vector<std::string>& names = function.parameter_names;
  names.resize(function.body.parameters.size());
  for (size_t i = 0; i < std::min(names.size(), function.parameter_attributes.size()); ++i) {
    const Attribute* const stated = function.parameter_attributes[i].Find("jax.arg_info");
    if (names[i].empty() && stated != nullptr && stated->kind == Attribute::Kind::kString)
      names[i] = KeptText(stated->text);
  }
}

// With symbolic shapes, jax.export's @main only passes its arguments on to the function that has
// their names. The module has not been verified.
void AddNamesOfWrapped(Function& wrapper, const Function& wrapped) {
  const auto call = std::ranges::find_if(wrapper.body.ops, [&](const Op& op) {
    const Attribute* const callee = op.attributes.Find("callee");
    return callee != nullptr && callee->text == wrapped.name;
  });
  if (call == wrapper.body.ops.end() || call->operands.size() != wrapped.parameter_names.size())
    return;
  std::unordered_map<ValueId, size_t> places;
  for (size_t i = 0; i < call->operands.size(); ++i) places.emplace(call->operands[i], i);
  for (size_t i = 0; i < wrapper.parameter_names.size(); ++i) {
    const auto place = places.find(wrapper.body.parameters[i]);
    if (place != places.end() && wrapper.parameter_names[i].empty())
      wrapper.parameter_names[i] = wrapped.parameter_names[place->second];
  }
}

}  // namespace

OriginTable::OriginTable(std::vector<LocationNode> nodes, size_t input_size)
    : nodes_(std::move(nodes)),
      origins_(nodes_.size()),
      bytes_left_(kFreeOriginBytes + kOriginBytesForEachByte * static_cast<int64_t>(input_size)) {}

std::shared_ptr<const Origin> OriginTable::At(size_t node) {
  std::optional<std::shared_ptr<const Origin>>& known = origins_[Follow(node)];
  if (known || bytes_left_ <= 0) return known.value_or(nullptr);
  Origin origin;
  steps_left_ = kMostSteps;
  origin.name = Unfold(node, /*is_outermost=*/true, origin.frames);
  bytes_left_ -= static_cast<int64_t>(BytesOf(origin));
  if (origin.name.empty() && origin.frames.empty()) return known.emplace(nullptr);
  return known.emplace(std::make_shared<const Origin>(std::move(origin)));
}

// Gives an alias only if there are too many in a row.
size_t OriginTable::Follow(size_t node) const {
  for (int i = 0; i < kMostAliasesInARow && nodes_[node].kind == NodeKind::kAlias; ++i)
    node = nodes_[node].parts[0];
  return node;
}

// Adds the node's frames, and returns its part of the op's name.
std::string OriginTable::Unfold(size_t node, bool is_outermost, std::vector<SourceLine>& frames) {
  if (steps_left_ == 0) return "";
  --steps_left_;
  const LocationNode& location = nodes_[Follow(node)];
  std::string name;
  switch (location.kind) {
    case NodeKind::kFile:
      AddFrame(location, "", frames);
      break;
    case NodeKind::kName:
      name = UnfoldName(location, is_outermost, frames);
      break;
    case NodeKind::kCallSite: {
      const std::string callee = Unfold(location.parts[0], false, frames);
      name = JoinNames(Unfold(location.parts[1], false, frames), callee);
      break;
    }
    case NodeKind::kFused:
      name = UnfoldFused(location, is_outermost, frames);
      break;
    case NodeKind::kAlias:
    case NodeKind::kUnknown:
      break;
  }
  bytes_left_ -= 1 + std::ssize(name);
  return name;
}

// JAX writes "primitive:"("name/stack"(callsite("function"("file":1:2) at ...))).
std::string OriginTable::UnfoldName(const LocationNode& name, bool is_outermost,
                                    std::vector<SourceLine>& frames) {
  if (name.parts.empty()) return std::string(KeptText(name.text));
  const LocationNode& inner = nodes_[Follow(name.parts[0])];
  if (inner.kind == NodeKind::kName && name.text.ends_with(':'))
    return Unfold(name.parts[0], is_outermost, frames);
  if (inner.kind == NodeKind::kFile && !is_outermost) {
    AddFrame(inner, name.text, frames);
    return "";
  }
  return JoinNames(name.text, Unfold(name.parts[0], false, frames));
}

// The parts are those of ops that were merged, so their frames do not make one stack. The first
// name and the first stack stand for all.
std::string OriginTable::UnfoldFused(const LocationNode& fused, bool is_outermost,
                                     std::vector<SourceLine>& frames) {
  const size_t frames_before = frames.size();
  std::string name;
  for (const size_t part : fused.parts) {
    const size_t kept = frames.size();
    const bool has_stack = kept > frames_before;
    if (steps_left_ == 0 || (has_stack && !name.empty())) break;
    std::string part_name = Unfold(part, is_outermost, frames);
    if (name.empty()) name = std::move(part_name);
    if (has_stack) frames.resize(kept);
  }
  return name;
}

void CompleteParameterNames(Module& module) {
  std::ranges::for_each(module.functions, AddStatedNames);
  const Function* const wrapped = module.Find("_wrapped_jax_export_main");
  for (Function& function : module.functions) {
    if (wrapped != nullptr) AddNamesOfWrapped(function, *wrapped);
  }
  for (Function& function : module.functions) {
    std::vector<std::string>& names = function.parameter_names;
    if (std::ranges::all_of(names, &std::string::empty)) names.clear();
  }
}

}  // namespace assay::ir
