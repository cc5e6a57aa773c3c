#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "assay/plugins/cpu/codegen.h"

namespace assay::cpu {

// Kernels compiled for this machine by LLVM's ORC JIT. Any number of threads may compile at once.
class CompiledCode {
 public:
  explicit CompiledCode(std::span<const compiler::Kernel> kernels);
  CompiledCode(const CompiledCode&) = delete;
  CompiledCode& operator=(const CompiledCode&) = delete;
  ~CompiledCode();

  // Good for as long as this object lives.
  KernelFunction function(int index) const { return functions_[index]; }

 private:
  struct Library;
  std::unique_ptr<Library> library_;
  std::vector<KernelFunction> functions_;
};

// "LLVM 19.1.7 for znver3"
std::string CompilerDescription();

// The optimised LLVM IR of one kernel, for seeing what the vectoriser made of it.
std::string OptimizedIr(const compiler::Kernel& kernel);

}  // namespace assay::cpu
