#include "assay/plugins/sdk/program.h"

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
    if (type.kind == ir::Type::Kind::kOpaque)
      Unimplemented("the type {} is not supported for an argument or a result", type.text);
    if (type.is_array()) arrays.push_back(type.array);
    AddArrays(type.elements, arrays);
  }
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
  return ir::IsBytecode(code_) ? ir::Print(Read()) : std::string(code_);
}

std::string Source::Bytecode() const {
  return ir::IsBytecode(code_) ? std::string(code_) : ir::WriteBytecode(Read());
}

std::unique_ptr<Kernels> DeviceWithoutKernels::Compile(
    std::span<const compiler::Kernel> /*kernels*/) {
  Fail(ErrorCode::kFailedPrecondition,
       "the device {} runs no kernels, so its backend must set Backend::compiler", kind());
}

}  // namespace assay::sdk
