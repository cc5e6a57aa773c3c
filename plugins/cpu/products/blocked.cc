// A product in blocks that fit the caches. A block of the rhs is packed into panels, and the rows
// of the lhs go past it a few at a time. Where they can, those are read from where they lie.
#include <array>
#include <cstdlib>
#include <memory>
#include <utility>

#include "assay/plugins/cpu/products/job.h"
#include "assay/plugins/cpu/products/operand_types.h"
#include "assay/plugins/cpu/products/tiles.h"

namespace assay::cpu {
namespace {

using compiler::StridedProduct;

// A block of the rhs takes 256 KiB, which is half of a small second-level cache.
constexpr int64_t kBlockDepth = 256;
constexpr int64_t kBlockPanels = 16;
constexpr int64_t kBlockRows = 768;
constexpr int64_t kPackedRows =
    48;  // Of the lhs at a time: a whole number of tiles and of vectors.

// If each depth were in a cache line of its own, a row would push the rhs out of the cache.
bool ReadsLhsInPlace(const StridedProduct& product) {
  const compiler::Strides& depth = product.lhs.columns;
  return product.lhs.type == product.result.type &&
         (depth.empty() || std::abs(depth.back().step) <= 2);
}

// A thread's memory for packing and for unfinished sums. Only what is used of it is ever touched.
template <typename T>
struct Workspace {
  static constexpr int64_t kPanelWidth = kPanelBytes / sizeof(T);
  // One more than is needed, so that the panels do not all start in one set of the cache.
  static constexpr int64_t kPanelDepth = kBlockDepth + 1;
  static constexpr int64_t kSumsOfTileRow = kTileRows * kBlockPanels * kPanelWidth;

  static Workspace& OfThread() {
    thread_local const std::unique_ptr<Workspace> kOwn = [] {
      auto made = std::make_unique_for_overwrite<Workspace>();
      made->rhs.fill(0);  // The lanes past a block's last column are computed with too.
      return made;
    }();
    return *kOwn;
  }

  alignas(kPanelBytes) std::array<T, kBlockPanels * kPanelWidth * kPanelDepth> rhs;
  alignas(kPanelBytes) std::array<T, kPackedRows * kPanelDepth> lhs;
  alignas(kPanelBytes) std::array<T, (kBlockRows / kTileRows + 1) * kSumsOfTileRow> sums;
};

// What one thread does with the blocks that it is given.
template <typename T>
class BlockMultiplier {
 public:
  BlockMultiplier(const ProductJob& job, TileKernel kernel)
      : job_(job),
        product_(job.product),
        kernel_(kernel),
        in_place_(ReadsLhsInPlace(product_)),
        lhs_rows_(product_.lhs.rows),
        lhs_depths_(product_.lhs.columns),
        rhs_depths_(product_.rhs.rows),
        rhs_columns_(product_.rhs.columns),
        result_rows_(product_.result.rows),
        result_columns_(product_.result.columns),
        packed_depths_(packed_strides_) {}

  void Multiply(int64_t matrix, int64_t part, const Stretch& rows, const Stretch& columns) {
    TryToMultiply(matrix, part, rows, columns);
    if (!std::exchange(would_flush_, false)) return;
    kernel_ = TileKernel::kWide;  // It keeps subnormals, and otherwise gives the same bits.
    TryToMultiply(matrix, part, rows, columns);
  }

 private:
  static constexpr int64_t kPanelWidth = Workspace<T>::kPanelWidth;
  static constexpr int64_t kPanelDepth = Workspace<T>::kPanelDepth;

  void TryToMultiply(int64_t matrix, int64_t part, const Stretch& rows, const Stretch& columns) {
    const int64_t first = part * job_.part_depth;
    const int64_t depth = std::min(job_.part_depth, product_.depth() - first);
    T* const result =
        static_cast<T*>(job_.result) + StartOf(product_.result, matrix) + part * job_.part_step;
    const int64_t pitch = CeilDivide(columns.size, 2 * kPanelWidth) * 2 * kPanelWidth;
    TileRow<T> row{.rhs = {space_.rhs.data(), kPanelWidth, kPanelWidth * kPanelDepth},
                   .columns = columns.size,
                   .pitch = pitch};
    result_offsets_ = result_columns_.Of(columns.first, columns.size);
    FindRuns();

    const int64_t blocks = CeilDivide(depth, kBlockDepth);
    for (int64_t block = 0; block < blocks && !would_flush_; ++block) {
      Stretch depths(depth, kLanes<T>, blocks, block);
      depths.first += first;
      PackBlock(
          {job_.rhs, product_.rhs.type, StartOf(product_.rhs, matrix),
           rhs_columns_.Of(columns.first, columns.size), rhs_depths_.Of(depths.first, depths.size)},
          row.rhs);
      row.earlier = block > 0 ? space_.sums.data() : nullptr;
      MultiplyRows({job_.lhs, product_.lhs.type, StartOf(product_.lhs, matrix),
                    lhs_rows_.Of(rows.first, rows.size), lhs_depths_.Of(depths.first, depths.size)},
                   row, block + 1 == blocks ? result : nullptr,
                   result_rows_.Of(rows.first, rows.size));
    }
  }

  // Cuts the result's columns into runs that lie side by side.
  void FindRuns() {
    run_ends_.clear();
    for (size_t i = 1; i <= result_offsets_.size(); ++i) {
      if (i == result_offsets_.size() || result_offsets_[i] != result_offsets_[i - 1] + 1)
        run_ends_.push_back(i);
    }
  }

  void StoreRows(const TileRow<T>& row, T* result, Offsets rows) const {
    const Offsets columns = result_offsets_;
    if (run_ends_.size() * 4 > columns.size()) {
      for (size_t at = 0; at < columns.size(); ++at) {
        for (size_t i = 0; i < rows.size(); ++i) result[rows[i] + columns[at]] = row.sums[i][at];
      }
      return;
    }
    for (size_t i = 0; i < rows.size(); ++i) {
      const T* const sums = row.sums[i];
      size_t first = 0;
      for (const size_t end : run_ends_) {
        std::copy(sums + first, sums + end, result + rows[i] + columns[first]);
        first = end;
      }
    }
  }

  void PackBlock(const SourceBlock& block, const Panels<T>& panels) {
    Pack(block, panels);
    if (!TakesPairs(kernel_)) return;
    if constexpr (std::is_same_v<T, uint32_t>) JoinPairs(block, panels);
    if constexpr (std::is_same_v<T, float>) would_flush_ |= !JoinPairs(block, panels);
  }

  // The last block of depths. Whole tiles go straight to the result, if its columns are in order.
  void Finish(TileRow<T> row, T* result, Offsets rows) const {
    const bool is_direct = run_ends_.size() == 1 && row.columns % TileWidth<T>(kernel_) == 0;
    for (size_t i = 0; is_direct && i < rows.size(); ++i)
      row.sums[i] = result + rows[i] + result_offsets_[0];
    MultiplyTiles(row, kernel_);
    if (!is_direct) StoreRows(row, result, rows);
  }

  // With no `result`, the sums are kept for the next block of depths.
  void MultiplyRows(const SourceBlock& lhs, TileRow<T> row, T* result, Offsets result_rows) {
    const Panels<T> packed{space_.lhs.data(), kLanes<T>, kLanes<T> * kPanelDepth};
    const int64_t depth = std::ssize(lhs.depths);
    row.depths = in_place_
                     ? lhs.depths
                     : packed_depths_.Of(0, TakesPairs(kernel_) ? CeilDivide(depth, 2) : depth);
    T* kept = space_.sums.data();
    // If the depth is one block, no sums outlive their tiles.
    const int64_t kept_step =
        row.earlier != nullptr || result == nullptr ? kTileRows * row.pitch : 0;
    for (int64_t first = 0; first < std::ssize(lhs.lanes); first += kPackedRows) {
      SourceBlock some = lhs;
      some.lanes = lhs.lanes.subspan(first, std::min(kPackedRows, std::ssize(lhs.lanes) - first));
      if (!in_place_) PackBlock(some, packed);
      if (would_flush_) return;
      for (int64_t done = 0; done < std::ssize(some.lanes); kept += kept_step) {
        const int64_t left = std::ssize(some.lanes) - done;
        const int64_t count = left == 7 || left == 8 ? 4 : std::min(left, kTileRows);
        std::array<const T*, kTileRows> starts = {};
        for (int64_t i = 0; i < count; ++i) {
          starts[i] = in_place_
                          ? static_cast<const T*>(lhs.buffer) + lhs.start + some.lanes[done + i]
                          : packed.Lane(done + i);
        }
        row.lhs = std::span(starts).first(count);
        if (row.earlier != nullptr) row.earlier = kept;
        for (int64_t i = 0; i < kTileRows; ++i) row.sums[i] = kept + i * row.pitch;
        result == nullptr ? MultiplyTiles(row, kernel_)
                          : Finish(row, result, result_rows.subspan(first + done, count));
        done += count;
      }
    }
  }

  const ProductJob& job_;
  const StridedProduct& product_;
  TileKernel kernel_;
  bool in_place_;
  bool would_flush_ = false;  // The kernel for pairs of bf16 has met a number too small for it.
  Workspace<T>& space_ = Workspace<T>::OfThread();
  const compiler::Strides packed_strides_ = {{kBlockDepth, kLanes<T>}};
  OffsetTable lhs_rows_;
  OffsetTable lhs_depths_;
  OffsetTable rhs_depths_;
  OffsetTable rhs_columns_;
  OffsetTable result_rows_;
  OffsetTable result_columns_;
  OffsetTable packed_depths_;
  Offsets result_offsets_;  // Of the columns at hand.
  std::vector<size_t> run_ends_;
};

template <typename T>
void MultiplyBlocksOf(const ProductJob& job, TileKernel kernel, ThreadPool& pool) {
  const StridedProduct& product = job.product;
  const int64_t tile_width = TileWidth<T>(kernel);
  const int64_t matrices = product.batch() * job.parts();
  int64_t down = CeilDivide(product.rows(), kBlockRows);
  int64_t across = CeilDivide(product.columns(), kBlockPanels * Workspace<T>::kPanelWidth);
  // Each further cut packs something again, so there are no more than keep the threads evenly busy.
  const int64_t threads = std::min<int64_t>(pool.TasksFor(job.cost()), pool.threads());
  const auto is_even = [&](int64_t tasks) { return tasks % threads == 0 || tasks >= 12 * threads; };
  while (!is_even(matrices * down * across)) {
    const int64_t height = product.rows() / (down + 1);
    const int64_t width = product.columns() / (across + 1);
    const bool cuts_columns =
        width >= tile_width && width * (ReadsLhsInPlace(product) ? 4 : 1) >= height;
    if (!cuts_columns && height < 2 * kTileRows) break;
    ++(cuts_columns ? across : down);
  }

  pool.ForStretches(matrices * down * across, job.cost(), [&](int64_t begin, int64_t end) {
    BlockMultiplier<T> multiplier(job, kernel);
    for (int64_t task = begin; task < end; ++task) {
      const int64_t which = task / (down * across);
      multiplier.Multiply(which / job.parts(), which % job.parts(),
                          {product.rows(), kTileRows, down, task / across % down},
                          {product.columns(), tile_width, across, task % across});
    }
  });
}

// The share of an index's vectors that lie side by side.
double ShareOfWhole(const compiler::Strides& strides) {
  const int64_t run = RunLength(strides);
  if (run % 8 == 0) return 1;
  return static_cast<double>(std::max<int64_t>(run - 7, 0)) / static_cast<double>(run);
}

double CyclesToPack(const compiler::Strides& lanes, const compiler::Strides& depths) {
  const double otherwise = RunLength(depths) >= 8 ? 0.5 : 1;
  return otherwise + (0.25 - otherwise) * ShareOfWhole(lanes);
}

}  // namespace

double CyclesInBlocks(const StridedProduct& product) {
  const auto rows = static_cast<double>(product.rows());
  const auto depth = static_cast<double>(product.depth());
  const auto columns = static_cast<double>(product.columns());
  const int64_t width = kPanelBytes / static_cast<int64_t>(ByteWidth(product.result.type));
  const auto count = [](int64_t amount, int64_t unit) {
    return static_cast<double>(CeilDivide(amount, unit));
  };
  double cycles =
      2 * std::max(count(product.rows(), 2), 2.0) * count(product.columns(), width) * depth;
  cycles += count(product.rows(), kBlockRows) * depth * columns *
            CyclesToPack(product.rhs.columns, product.rhs.rows);
  if (!ReadsLhsInPlace(product)) {
    cycles += count(product.columns(), kBlockPanels * width) * rows * depth *
              CyclesToPack(product.lhs.rows, product.lhs.columns);
  }
  return cycles + rows * columns *
                      std::min(2.0, 8.0 / static_cast<double>(RunLength(product.result.columns)));
}

void MultiplyInBlocks(const ProductJob& job, TileKernel kernel, ThreadPool& pool) {
  VisitResultType(job.product.result.type,
                  [&]<typename T>(T) { MultiplyBlocksOf<T>(job, kernel, pool); });
}

}  // namespace assay::cpu
