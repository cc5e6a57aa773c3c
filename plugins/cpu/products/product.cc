// Real and integer products, convolutions among them. docs/backends.md says why these are not a
// library's.
#include <algorithm>
#include <memory>

#include "assay/plugins/compiler/passes/products.h"
#include "assay/plugins/cpu/library_calls.h"
#include "assay/plugins/cpu/products/job.h"
#include "assay/plugins/cpu/products/operand_types.h"
#include "assay/plugins/cpu/products/tiles.h"

namespace assay::cpu {
namespace {

using compiler::StridedProduct;

// The transpose of a product is that of the transposes, in the other order.
ProductJob Swapped(ProductJob job) {
  const StridedProduct& given = job.product;
  job.product = {Transposed(given.rhs), Transposed(given.lhs), Transposed(given.result),
                 given.may_be_coarse};
  std::swap(job.lhs, job.rhs);
  return job;
}

ProductJob QuickerWayRound(const ProductJob& job) {
  ProductJob swapped = Swapped(job);
  if (IsThin(job.product)) return job;
  if (IsThin(swapped.product)) return swapped;
  if (CyclesInBlocks(swapped.product) < CyclesInBlocks(job.product)) return swapped;
  return job;
}

// A deep product with a small result is shared out by depth. The parts follow from the shape alone,
// so that the number of threads does not change how sums round.
int64_t PartDepth(const StridedProduct& product) {
  constexpr int64_t kMostParts = 32;
  constexpr int64_t kMostSums = 1 << 18;  // Of all the parts.
  const bool reads_whole_rows = IsThin(product) && RunLength(product.rhs.columns) >= 256;
  const int64_t least = reads_whole_rows ? 128 : 2048;
  const int64_t size = product.batch() * product.rows() * product.columns();
  int64_t parts = std::min({product.depth() / least, kMostSums / size, kMostParts});
  parts = std::max<int64_t>(parts / 2 * 2, 1);
  return CeilDivide(product.depth(), parts * 16) * 16;
}

void Multiply(const ProductJob& job, ThreadPool& pool) {
  if (IsThin(job.product)) return MultiplyThin(job, pool);
  const auto can_multiply = [&](TileKernel kernel) { return CanMultiply(kernel, job.product); };
  MultiplyInBlocks(job, *std::ranges::find_if(kTileKernels, can_multiply), pool);
}

// Each part has a result of its own, in the same order as the whole has.
template <typename T>
void MultiplyInParts(ProductJob job, ThreadPool& pool) {
  T* const result = static_cast<T*>(job.result);
  const int64_t size = job.product.batch() * job.product.rows() * job.product.columns();
  const auto sums =
      std::make_unique_for_overwrite<T[]>(size * job.parts());  // NOLINT(modernize-avoid-c-arrays)
  job.result = sums.get();
  job.part_step = size;
  Multiply(job, pool);
  std::copy_n(sums.get(), size, result);
  WithVectors([&, parts = job.parts()] {
    for (int64_t part = 1; part < parts; ++part) {
      for (int64_t i = 0; i < size; ++i) result[i] += sums[part * size + i];
    }
  });
}

}  // namespace

bool Suits(const StridedProduct& product) {
  bool has_types = false;
  VisitResultType(product.result.type, [&]<typename T>(T) {
    const auto nothing = [](auto /*value*/) {};
    has_types = VisitOperandType<T>(product.lhs.type, nothing) &&
                VisitOperandType<T>(product.rhs.type, nothing);
  });
  return has_types && IsWorthACall(product.rows(), product.depth(), product.columns());
}

void Run(const StridedProduct& product, Pointers buffers, ThreadPool& pool) {
  ProductJob job = QuickerWayRound({product, buffers[0], buffers[1], buffers[2], product.depth()});
  job.part_depth = PartDepth(job.product);
  if (job.parts() == 1) return Multiply(job, pool);
  VisitResultType(product.result.type, [&]<typename T>(T) { MultiplyInParts<T>(job, pool); });
}

}  // namespace assay::cpu
