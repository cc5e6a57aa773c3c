#include "assay/core/runtime/program.h"

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/ir/symbolic/jax_export.h"

namespace assay {

Program Program::FromFile(const std::string& path) {
  Program program(ReadTextFile(path));  // Bytecode starts with "ML", so it is left as it is.
  try {
    if (const auto inner = ir::ProgramInJaxExport(program.code_))
      program.code_ = std::string(*inner);
  } catch (const Error& error) {
    Fail(error.code(), "cannot load {}: {}", path, error.what());
  }
  program.path_ = path;
  return program;
}

}  // namespace assay
