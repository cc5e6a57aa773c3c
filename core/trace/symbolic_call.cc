#include "assay/core/trace/symbolic_call.h"

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/passes/linker.h"
#include "assay/core/ir/symbolic/pattern.h"
#include "assay/core/trace/sizes.h"

namespace assay::internal {
namespace {

// An open dimension becomes the one that `open` gives for its axis.
ArrayType Filled(const ir::Type& declared, const std::function<int64_t(size_t)>& open) {
  const std::optional<ir::Pattern> pattern = ir::Pattern::Of(declared);
  if (!pattern || !pattern->dims || declared.is_quantized())
    Unimplemented("a function that takes or gives a {} cannot be traced", declared.ToString());
  ArrayType type{pattern->element, *pattern->dims};
  for (size_t axis = 0; axis < type.dims.size(); ++axis) {
    if (type.dims[axis] == ir::Pattern::kAny) type.dims[axis] = open(axis);
  }
  return type;
}

}  // namespace

std::vector<Tensor> CallSymbolic(const ir::Module& module, const std::vector<Tensor>& arguments,
                                 const std::string& name) {
  const ir::Module linked = ir::ForLinking(module);
  const ir::Function& entry = linked.functions.back();
  const ir::Types parameters = entry.TypesOf(entry.body.parameters);
  if (parameters.size() != arguments.size()) {
    Invalid("{}: it takes {}, and was given {}", name, Count(std::ssize(parameters), "argument"),
            arguments.size());
  }
  ir::Values operands;
  std::string call = entry.name;
  for (const Tensor& argument : arguments) {
    const ir::Type& declared = parameters[operands.size()];
    const ArrayType wanted = Filled(declared, [](size_t /*axis*/) { return NamedDim("?"); });
    if (!ir::Admits(declared, TypeOf(argument))) {
      Invalid("{}: argument {} must be a {}, not a {}", name, operands.size(), declared.ToString(),
              Spell(argument));
    }
    // A call's types must be the function's as they are written, so a fixed size is forgotten.
    operands.push_back(Unwrap(wanted.ToString() == TypeOf(argument).ToString()
                                  ? argument
                                  : EmitAs(wanted, ir::OpKind::kDynamicReshape,
                                           {Unwrap(argument), ShapeOperand(argument.sizes())})));
    call += Spell(argument);
  }
  ir::Types results;
  for (const ir::Type& declared : entry.TypesOf(entry.body.results)) {
    results.emplace_back(Filled(declared, [&](size_t axis) {
      return NamedDim(fmt::format("size {} of result {} of call {:016x}", axis, results.size(),
                                  StableHash(call)));
    }));
  }
  ir::Builder& builder = CurrentBuilder();
  builder.Link(linked);
  return Wrap(builder.Emit(ir::OpKind::kCall, operands,
                           {{"callee", ir::Attribute::Symbol(entry.name)}}, results));
}

}  // namespace assay::internal
