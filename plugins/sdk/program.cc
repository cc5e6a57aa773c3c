#include "assay/plugins/sdk/program.h"

#include <numeric>

#include "assay/core/base/fail.h"
#include "assay/core/ir/bytecode/writer.h"
#include "assay/core/ir/passes/cost.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"

namespace assay::sdk {
namespace {

void AddArrays(const ir::Types& types, std::vector<ArrayType>& arrays) {
  for (const ir::Type& type : types) {
    if (type.FindUnsized() == &type)
      Unimplemented("the type {} is not supported for an argument or a result", type.ToString());
    if (type.has_storage()) arrays.push_back(type.array);
    AddArrays(type.elements, arrays);
  }
}

// Returns false if an op needs the meshes. `values` says what stands for each value.
bool DropShardings(ir::Region& region, std::vector<ir::ValueId>& values) {
  bool is_free = true;
  const auto is_hint = [](const ir::Op& op) {
    return op.kind == ir::OpKind::kShardingConstraint || op.kind == ir::OpKind::kReshard;
  };
  for (ir::Op& op : region.ops) {
    op.attributes.Take("sdy.sharding");
    for (ir::ValueId& operand : op.operands) operand = values[operand];
    if (is_hint(op)) values[op.results[0]] = op.operands[0];
    is_free &= is_hint(op) || !op.name().starts_with("sdy.");
    for (ir::Region& inner : op.regions) is_free &= DropShardings(inner, values);
  }
  std::erase_if(region.ops, is_hint);
  for (ir::ValueId& result : region.results) result = values[result];
  return is_free;
}

// JAX gives even a program for one device a mesh, which few compilers can parse.
ir::Module WithoutShardings(ir::Module module) {
  bool is_free = true;
  for (ir::Function& function : module.functions) {
    for (ir::Attributes& marks : function.parameter_attributes) marks.Take("sdy.sharding");
    for (ir::Attributes& marks : function.result_attributes) marks.Take("sdy.sharding");
    std::vector<ir::ValueId> values(function.types.size());
    std::iota(values.begin(), values.end(), 0);
    is_free &= DropShardings(function.body, values);
  }
  if (is_free) module.meshes.clear();
  return module;
}

}  // namespace

Program::Program(Signature signature, Cost cost) : signature_(std::move(signature)), cost_(cost) {
  signature_.donated.resize(signature_.parameters.size());
}

const ir::Module& Source::Read() const {
  if (!module_) module_ = std::make_shared<const ir::Module>(ir::Read(code_));
  return *module_;
}

Signature Source::ReadSignature() const {
  const ir::Module module = ir::ReadHeadings(code_);
  const ir::Function& entry = module.Entry();
  Signature signature{.name = module.name.empty() ? entry.name : module.name};
  AddArrays(entry.TypesOf(entry.body.parameters), signature.parameters);
  AddArrays(entry.TypesOf(entry.body.results), signature.results);
  return signature;
}

Cost Source::EstimateCost() const try {
  const ir::Cost cost = ir::EstimateCost(ir::Inline(Read(), Read().Entry()));
  return {cost.flops, cost.transcendentals, cost.bytes, cost.unknowns};
} catch (const Error&) {
  return {};
}

std::string Source::Text() const {
  return ir::IsBytecode(code_) ? ir::Print(WithoutShardings(Read())) : std::string(code_);
}

std::string Source::Bytecode() const {
  const std::optional<ir::BytecodeVersion> given = ir::VersionOfBytecode(code_);
  if (given && *given <= ir::kPlainBytecodeVersion) return std::string(code_);
  try {
    return ir::WriteOldestBytecode(Read());
  } catch (const Error&) {
    if (!given) throw;
    return std::string(code_);
  }
}

std::unique_ptr<Kernels> DeviceWithoutKernels::Compile(
    std::span<const compiler::Kernel> /*kernels*/) {
  Fail(ErrorCode::kFailedPrecondition,
       "the device {} runs no kernels, so its backend must set Backend::compiler", kind());
}

}  // namespace assay::sdk
