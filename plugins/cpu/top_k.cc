// One pass over each row. Once k elements have been seen, few later ones beat the least of the best
// so far, and a vector comparison passes over the others.
#include <algorithm>
#include <mutex>
#include <vector>

#include "assay/plugins/cpu/library_calls.h"
#include "assay/plugins/cpu/vectors.h"

namespace assay::cpu {
namespace {

// Keeps the best `count` of the elements that it is shown. They are 32 bits, of floats or integers.
class Best {
 public:
  Best(const compiler::RowSelection& selection, const int32_t* row)
      : count_(selection.count), flipped_(IsFloat(selection.type) ? INT32_MAX : 0), row_(row) {}

  // Stretches must come in order.
  void Scan(int64_t begin, int64_t end) {
    constexpr int64_t kBlock = 128;
    WithVectors([&] {
      int64_t at = begin;
      for (; at + kBlock <= end; at += kBlock) {
        int32_t greatest = INT32_MIN;
        for (int64_t i = 0; i < kBlock; ++i) greatest = std::max(greatest, KeyAt(at + i));
        if (greatest > bar_) Consider(at, at + kBlock);
      }
      Consider(at, end);
    });
  }

  void Absorb(const Best& other) {
    ranks_.insert(ranks_.end(), other.ranks_.begin(), other.ranks_.end());
  }

  void Write(int32_t* values, int32_t* columns) {
    Trim();
    std::ranges::sort(ranks_, std::greater());
    for (size_t i = 0; i < count_; ++i) {
      columns[i] = ~static_cast<int32_t>(ranks_[i]);
      values[i] = row_[columns[i]];
    }
  }

 private:
  // It orders as totalOrder does.
  int32_t KeyAt(int64_t at) const { return row_[at] ^ (row_[at] >> 31 & flipped_); }

  [[gnu::noinline]] void Consider(int64_t begin, int64_t end) {
    for (int64_t at = begin; at < end; ++at) {
      if (KeyAt(at) > bar_) ranks_.push_back(int64_t{KeyAt(at)} << 32 | ~static_cast<uint32_t>(at));
    }
    if (ranks_.size() >= 2 * count_) Trim();
  }

  void Trim() {
    const auto last = ranks_.begin() + static_cast<ptrdiff_t>(count_) - 1;
    std::ranges::nth_element(ranks_, last, std::greater());
    bar_ = *last >> 32;
    ranks_.resize(count_);
  }

  size_t count_;
  int32_t flipped_;
  const int32_t* row_;
  int64_t bar_ = INT64_MIN;  // The key that an element must beat.
  std::vector<int64_t>
      ranks_;  // A key above the complement of a column, so that ties go by column.
};

}  // namespace

bool Suits(const compiler::RowSelection& selection) {
  return (selection.type == ElementType::kF32 || selection.type == ElementType::kI32) &&
         selection.count > 0 && selection.length <= INT32_MAX;
}

void Run(const compiler::RowSelection& selection, Pointers buffers, ThreadPool& pool) {
  const auto length = static_cast<double>(selection.length);
  const bool splits_rows = selection.rows < pool.threads();
  pool.ForStretches(selection.rows, splits_rows ? 0 : length * static_cast<double>(selection.rows),
                    [&](int64_t first, int64_t last) {
                      for (int64_t row = first; row < last; ++row) {
                        const int32_t* const data =
                            static_cast<const int32_t*>(buffers[0]) + row * selection.length;
                        Best best(selection, data);
                        std::mutex mutex;
                        pool.ForStretches(selection.length, splits_rows ? length / 4 : 0,
                                          [&](int64_t begin, int64_t end) {
                                            Best part(selection, data);
                                            part.Scan(begin, end);
                                            const std::lock_guard lock(mutex);
                                            best.Absorb(part);
                                          });
                        best.Write(static_cast<int32_t*>(buffers[1]) + row * selection.count,
                                   static_cast<int32_t*>(buffers[2]) + row * selection.count);
                      }
                    });
}

}  // namespace assay::cpu
