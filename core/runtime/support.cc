#include "assay/core/runtime/support.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/reader.h"

namespace assay::internal {

void RequireDeclared(const Config& config, ElementType type) {
  if (config.supported_types && std::ranges::count(*config.supported_types, Name(type)) == 0)
    Unimplemented("the config does not declare the type {}", Name(type));
}

void RequireDeclared(const Config& config, const Program& program) {
  if (!config.supported_ops && !config.supported_types) return;
  ir::Module module;
  try {
    module = ir::Read(program.code());
  } catch (const Error&) {
    return;
  }
  for (const ir::Function& function : module.functions) {
    for (const ir::Type& type : function.types) {
      if (type.has_storage()) RequireDeclared(config, type.array.element);
    }
    ir::Walk(function.body, [&](const ir::Op& op) {
      const std::string_view name = op.name().substr(op.name().find('.') + 1);
      if (config.supported_ops && op.kind != ir::OpKind::kCall && op.kind != ir::OpKind::kUnknown &&
          std::ranges::count(*config.supported_ops, name) == 0)
        Unimplemented("the config does not declare the op {}", name);
    });
  }
}

ErrorCode CodeOf(const Config& config, const Error& error) {
  const auto matches = [&](const std::string& pattern) {
    return MatchesGlob("*" + pattern + "*", error.what());
  };
  return std::ranges::any_of(config.unsupported_messages, matches) ? ErrorCode::kUnimplemented
                                                                   : error.code();
}

}  // namespace assay::internal
