#include "assay/core/runtime/program.h"

#include "assay/core/base/file.h"

namespace assay {

Program Program::FromFile(const std::string& path) {
  Program program(ReadTextFile(path));  // Bytecode starts with "ML", so it is left as it is.
  program.path_ = path;
  return program;
}

}  // namespace assay
