// What the two ways of multiplying have in common.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "assay/core/base/ceil_divide.h"
#include "assay/plugins/compiler/library_call.h"
#include "assay/plugins/cpu/thread_pool.h"

namespace assay::cpu {

// A product with its buffers. Its depth is cut into parts, whose sums go to separate results.
struct ProductJob {
  compiler::StridedProduct product;
  const void* lhs;
  const void* rhs;
  void* result;
  int64_t part_depth;
  int64_t part_step = 0;  // From one part's result to the next, in elements.

  int64_t parts() const { return CeilDivide(product.depth(), part_depth); }
  // In simple instructions, as the pool counts them.
  double cost() const {
    return static_cast<double>(product.batch() * product.columns()) *
           static_cast<double>(product.depth()) *
           std::max(static_cast<double>(product.rows()) / 8, 1.0);
  }
};

enum class TileKernel : uint8_t;

// For any product. In blocked.cc.
void MultiplyInBlocks(const ProductJob& job, TileKernel kernel, ThreadPool& pool);
// Roughly how many cycles that takes for one matrix of the batch.
double CyclesInBlocks(const compiler::StridedProduct& product);

// For a product with so few rows that it takes as long as reading the rhs does. In thin.cc.
bool IsThin(const compiler::StridedProduct& product);
void MultiplyThin(const ProductJob& job, ThreadPool& pool);

// How many elements lie side by side along the index's fastest axis.
inline int64_t RunLength(const compiler::Strides& strides) {
  return !strides.empty() && strides.back().step == 1 ? strides.back().size : 1;
}

inline int64_t OffsetOf(const compiler::Strides& strides, int64_t index) {
  int64_t offset = 0;
  for (auto stride = strides.rbegin(); stride != strides.rend() && index > 0; ++stride) {
    offset += index % stride->size * stride->step;
    index /= stride->size;
  }
  return offset;
}

// Where one matrix of the batch starts.
inline int64_t StartOf(const compiler::MatrixView& view, int64_t matrix) {
  return view.offset + OffsetOf(view.batch, matrix);
}

using Offsets = std::span<const int64_t>;

// The offsets of a stretch of an index's values. The last that was asked for is kept.
class OffsetTable {
 public:
  explicit OffsetTable(const compiler::Strides& strides) : strides_(strides) {}

  Offsets Of(int64_t first, int64_t count) {
    if (first == first_ && count == std::ssize(offsets_)) return offsets_;
    first_ = first;
    offsets_.resize(count);
    const compiler::Stride fastest = strides_.empty() ? compiler::Stride{1, 0} : strides_.back();
    for (int64_t done = 0; done < count;) {
      const int64_t start = OffsetOf(strides_, first + done);
      const int64_t run = std::min(count - done, fastest.size - (first + done) % fastest.size);
      for (int64_t i = 0; i < run; ++i) offsets_[done + i] = start + i * fastest.step;
      done += run;
    }
    return offsets_;
  }

 private:
  const compiler::Strides& strides_;
  int64_t first_ = -1;
  std::vector<int64_t> offsets_;
};

// One of `count` nearly equal stretches of the numbers below `extent`. It starts at a multiple of
// `unit`, of which there must be at least `count`.
struct Stretch {
  Stretch(int64_t extent, int64_t unit, int64_t count, int64_t which) {
    const int64_t units = CeilDivide(extent, unit);
    first = units * which / count * unit;
    size = std::min(units * (which + 1) / count * unit, extent) - first;
  }

  int64_t first;
  int64_t size;
};

}  // namespace assay::cpu
