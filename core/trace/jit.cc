#include "assay/core/trace/jit.h"

#include <map>

#include "assay/core/ir/passes/inliner.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/trace/dispatcher.h"
#include "assay/core/trace/sizes.h"

namespace assay::internal {
namespace {

TracedPtr TraceBody(const std::function<Tensors(Tensors)>& body, const Flat<ArrayType>& types) {
  ir::Builder builder;
  const Scope scope(builder);
  Tensors parameters{.words = types.words};
  for (const ArrayType& type : types.leaves) parameters.Add(Wrap(builder.Parameter(type)));
  Tensors results = body(std::move(parameters));
  ir::Module module = builder.Finish(Unwrap(results.leaves));
  ir::RemoveDeadOps(module.functions[0]);
  Program program(ir::Print(module));
  return std::make_shared<const Traced>(std::move(module), std::move(program),
                                        std::move(results.words));
}

ArrayType WithCodes(const SymbolicType& type) {
  ArrayType least{type.element, {}};
  Dims dims;
  for (const auto& [size, name] : type.dims) {
    const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (name && (name->empty() || name->find_first_of("0123456789") == 0 ||
                 !std::ranges::all_of(*name, in_name)))
      Invalid("'{}' cannot name a dimension: use letters, digits and '_', and no digit first",
              *name);
    least.dims.push_back(name ? 1 : size);
    dims.push_back(name ? NamedDim(*name) : size);
  }
  least.Validate();
  return {type.element, dims};
}

// The trace took dimensions with one name to be equal, and none of them to be empty.
void RequireNamesHold(const std::vector<SymbolicType>& types,
                      const std::vector<Tensor>& arguments) {
  std::map<std::string, std::pair<Size, std::string>> first_uses;
  for (size_t i = 0; i < types.size(); ++i) {
    for (int64_t axis = 0; axis < arguments[i].rank(); ++axis) {
      const std::optional<std::string>& name = types[i].dims[axis].name;
      if (!name) continue;
      const std::string place = fmt::format("dimension {} of argument {}", axis, i);
      const Size size = arguments[i].size(axis);
      const auto [first, is_new] = first_uses.try_emplace(*name, size, place);
      if (is_new) {
        AssertSizes(1, "LE", size,
                    fmt::format("'{}' must be at least 1, and {} is {{1}}", *name, place));
      } else {
        AssertSizes(first->second.first, "EQ", size,
                    fmt::format("'{}' is {{0}} in {}, but {{1}} in {}", *name, first->second.second,
                                place));
      }
    }
  }
}

std::string NameOf(const JitOptions& options, const std::source_location& place) {
  if (!options.name.empty()) return options.name;
  const std::string_view file = place.file_name();
  return fmt::format("the Jit at {}:{}", file.substr(file.rfind('/') + 1), place.line());
}

// That of the arguments which are cut, or of any if all are whole.
const Sharding& CommonSharding(const std::vector<const ShardedArray*>& arguments) {
  const Sharding* common = &arguments[0]->sharding();
  for (const ShardedArray* const argument : arguments) {
    const Sharding& own = argument->sharding();
    if (own.parts().empty()) continue;
    if (!common->parts().empty() && *common != own)
      Invalid(
          "Map's arguments are cut in different ways, so say how the results are cut, with MapTo");
    common = &own;
  }
  return *common;
}

const Buffer& ShardOn(const ShardedArray& array, size_t place, const Sharding& sharding,
                      size_t device) {
  const std::vector<Device>& own = array.sharding().devices();
  const Device& wanted = sharding.devices()[device];
  const auto found = device < own.size() && own[device] == wanted
                         ? own.begin() + static_cast<ptrdiff_t>(device)
                         : std::ranges::find(own, wanted);
  if (found == own.end() || own.size() != sharding.devices().size())
    Invalid("array {} is not on the same devices as the results will be", place);
  return array.shards()[found - own.begin()];
}

}  // namespace

FlatJit::FlatJit(std::function<Tensors(Tensors)> body, const JitOptions& options,
                 const std::source_location& place)
    : dispatcher_(std::make_shared<Dispatcher>(std::bind_front(TraceBody, std::move(body)),
                                               NameOf(options, place))) {}

Flat<Buffer> FlatJit::Run(const Flat<const Buffer*>& arguments) const {
  return dispatcher_->Run(arguments);
}

Flat<ShardedArray> FlatJit::Map(const Flat<const ShardedArray*>& arguments,
                                const Sharding* results) const {
  if (arguments.leaves.empty()) Invalid("Map needs at least one array");
  const Sharding& sharding = results != nullptr ? *results : CommonSharding(arguments.leaves);
  const size_t devices = sharding.devices().size();
  std::vector<Flat<const Buffer*>> local(devices, {.words = arguments.words});
  for (size_t device = 0; device < devices; ++device) {
    for (size_t i = 0; i < arguments.leaves.size(); ++i)
      local[device].Add(ShardOn(*arguments.leaves[i], i, sharding, device));
  }
  std::vector<std::vector<Buffer>> shards;  // Of each result.
  Flat<ShardedArray> mapped;
  for (Flat<Buffer>& outputs : dispatcher_->Map(sharding.devices(), local)) {
    mapped.words = std::move(outputs.words);
    shards.resize(outputs.leaves.size());
    for (size_t i = 0; i < shards.size(); ++i) {
      shards[i].reserve(devices);
      shards[i].push_back(std::move(outputs.leaves[i]));
    }
  }
  for (std::vector<Buffer>& each : shards) mapped.leaves.emplace_back(sharding, std::move(each));
  return mapped;
}

Tensors FlatJit::Call(const Tensors& arguments) const { return dispatcher_->Call(arguments); }

Executable FlatJit::Compile(const Device& device, const Flat<ArrayType>& types) const {
  return dispatcher_->Compile(device, types);
}

Exported FlatJit::Export(const Flat<ArrayType>& types) const {
  return MakeExported(dispatcher_->Trace(types), "the exported function");
}

Exported FlatJit::ExportSymbolic(const Flat<SymbolicType>& types) const {
  Flat<ArrayType> coded{.words = types.words};
  for (const SymbolicType& type : types.leaves) coded.Add(WithCodes(type));
  const auto checked = [&](const Tensors& arguments) {
    RequireNamesHold(types.leaves, arguments.leaves);
    return Call(arguments);
  };
  const Program program = TraceBody(checked, coded)->program();
  return MakeExported(ir::Read(program.code()), program, "the exported function");
}

JitCounters FlatJit::counters() const { return dispatcher_->counters(); }

void FlatJit::Clear() const { dispatcher_->Clear(); }

}  // namespace assay::internal
