#include "assay/conformance/engine/user_program.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/npy.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/symbolic/jax_export.h"
#include "assay/core/ir/symbolic/pattern.h"
#include "assay/core/ir/symbolic/specialize.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/ir/unusable.h"
#include "assay/core/runtime/program.h"

namespace assay::engine {
namespace {

bool TakesSymbolicShapes(const ir::Function& entry) {
  return std::ranges::any_of(entry.body.parameters,
                             [&](ir::ValueId value) { return ir::IsSymbolic(entry.types[value]); });
}

// JAX's shard_map and pmap, which no one device can run.
void RequireOneDevice(const UserProgram& user, const ir::Module& module) {
  const ir::Attribute* const count = module.attributes.Find("mhlo.num_partitions");
  if (count == nullptr || count->integer <= 1) return;
  for (const ir::Function& function : module.functions) {
    ir::Walk(function.body, [&](const ir::Op& op) {
      if (op.name() == "sdy.manual_computation")
        Invalid("{} is for {} devices, and this command uses one", user.path, count->integer);
    });
  }
}

void CheckInputs(const UserProgram& user, const ir::Module& module,
                 const std::vector<ArrayType>& given) {
  const ir::Function& entry = module.Entry();
  const ir::Types wanted = entry.TypesOf(entry.body.parameters);
  if (given.size() != wanted.size()) {
    Invalid("{} takes {} {}, but --input gives {}{}", user.path,
            Count(std::ssize(wanted), "argument"), ToString(wanted), given.size(),
            ir::ExplainArgumentCount(module, given.size()));
  }
  for (size_t i = 0; i < given.size(); ++i) {
    if (ir::Pattern::Of(wanted[i]) && !ir::Admits(wanted[i], given[i])) {
      Invalid("{} holds a {}, but argument {} of {} is a {}", user.inputs[i], given[i].ToString(),
              i, user.path, wanted[i].ToString());
    }
  }
}

}  // namespace

Reading ReadProgram(const UserProgram& user, bool needs_inputs) {
  RequireRereadable(user.path);
  const Program program = Program::FromFile(user.path);
  ir::RefuseUnusable(program.code(), user.path);
  std::ranges::for_each(user.inputs, RequireRereadable);
  std::vector<ArrayType> given;
  given.reserve(user.inputs.size());
  for (const std::string& input : user.inputs) given.push_back(ReadNpy(input).type());

  ir::Module module;
  try {
    module = ir::Read(program.code(), user.path);
    module.Entry();
  } catch (const Error& error) {
    return {error.code() == ErrorCode::kUnimplemented ? std::nullopt : std::optional(error)};
  }
  RequireOneDevice(user, module);
  const ir::Function& entry = module.Entry();
  const bool is_open = TakesSymbolicShapes(entry);
  if (!needs_inputs && given.empty()) {
    if (is_open) {
      Invalid("{} takes {}, so it needs --input to fix their shapes", user.path,
              ToString(entry.TypesOf(entry.body.parameters)));
    }
    if (!ir::IsSymbolic(module)) return {};
  }
  CheckInputs(user, module, given);
  if (ir::TakesPlatformIndex(module)) {
    ir::FixPlatformIndex(module, ReadNpy(user.inputs[0]));
  } else if (!ir::IsSymbolic(module)) {
    return {};
  }
  try {
    ir::Specialize(module, given);
  } catch (const Error& error) {
    // A shape that depends on data may be no trouble to the plugin.
    if (is_open || error.code() != ErrorCode::kUnimplemented) throw;
    return {error};
  }
  return {.specialize = true};
}

}  // namespace assay::engine
