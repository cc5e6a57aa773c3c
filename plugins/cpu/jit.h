// The host JIT, which runs kernels on this machine's processor.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "assay/plugins/compiler/kernel.h"

namespace assay::cpu {

// The work items that one call runs. Neither range is empty.
struct Tile {
  int64_t row_begin;
  int64_t row_end;
  int64_t column_begin;
  int64_t column_end;
};

using KernelFunction = void (*)(void* const* buffers, const Tile* tile, int64_t parameter);

// Kernels compiled for this machine by LLVM's ORC JIT. Any number of threads may compile at once.
class CompiledCode {
 public:
  // Nothing is compiled if `saved` is that of the same kernels, on the same kind of processor.
  explicit CompiledCode(std::span<const compiler::Kernel> kernels, std::string_view saved = {});
  CompiledCode(const CompiledCode&) = delete;
  CompiledCode& operator=(const CompiledCode&) = delete;
  ~CompiledCode();

  // Good for as long as this object lives.
  KernelFunction function(int index) const { return functions_[index]; }

  // The machine code, with what it was made from and for.
  const std::string& saved() const { return saved_; }

 private:
  struct Library;
  std::unique_ptr<Library> library_;
  std::vector<KernelFunction> functions_;
  std::string saved_;
};

// "LLVM 19.1.7 for znver3"
std::string CompilerDescription();

// The optimised LLVM IR of one kernel, for seeing what the vectoriser made of it.
std::string OptimizedIr(const compiler::Kernel& kernel);

}  // namespace assay::cpu
