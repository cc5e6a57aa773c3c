// The work that the CPU does with code of its own or a library's, and not with kernels. For each
// kind, Suits says whether it is taken, and Run is given the operands and then the results.
#pragma once

#include <span>

#include "assay/plugins/compiler/library_call.h"
#include "assay/plugins/compiler/target.h"
#include "assay/plugins/cpu/thread_pool.h"

namespace assay::cpu {

using Pointers = std::span<void* const>;

// With one row and one column, or no depth, nothing is reused, and a fused loop saves a pass over
// memory.
inline bool IsWorthACall(int64_t rows, int64_t depth, int64_t columns) {
  constexpr double kLeastProducts = 256;
  const int64_t area = rows * columns;
  return area > 1 && depth > 1 &&
         static_cast<double>(area) * static_cast<double>(depth) >= kLeastProducts;
}

// products/product.cc
bool Suits(const compiler::StridedProduct& product);
void Run(const compiler::StridedProduct& product, Pointers buffers, ThreadPool& pool);

// blas.cc
bool Suits(const compiler::MatrixProduct& product);
void Run(const compiler::MatrixProduct& product, Pointers buffers, ThreadPool& pool);

// fft.cc
bool Suits(const compiler::RowTransform& transform);
void Run(const compiler::RowTransform& transform, Pointers buffers, ThreadPool& pool);

// top_k.cc
bool Suits(const compiler::RowSelection& selection);
void Run(const compiler::RowSelection& selection, Pointers buffers, ThreadPool& pool);

// sparse.cc
bool Suits(const ir::SparseOp& op);
void Run(const ir::SparseOp& op, Pointers buffers, ThreadPool& pool);

inline compiler::Target HostTarget(bool has_fast_fma) {
  const auto offers = [](const compiler::LibraryCall& call) {
    return std::visit([](const auto& each) { return Suits(each); }, call);
  };
  return {.has_library_call = offers, .inlines_math = has_fast_fma};
}

}  // namespace assay::cpu
