// A sparse operand in either format, checked and seen row by row.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "assay/core/base/fail.h"
#include "assay/plugins/cpu/library_calls.h"
#include "assay/plugins/cpu/vectors.h"

namespace assay::cpu {

inline void RequireBelow(std::span<const int32_t> indices, int64_t limit, std::string_view what) {
  uint32_t greatest = 0;
  WithVectors([&] {
    uint32_t so_far = 0;
    for (const int32_t index : indices) so_far = std::max(so_far, static_cast<uint32_t>(index));
    greatest = so_far;
  });
  if (indices.empty() || greatest < limit) return;
  const auto bad =
      std::ranges::find_if(indices, [&](int32_t index) { return index < 0 || index >= limit; });
  Invalid("entry {} of a sparse matrix has the {} {}, and there are {}", bad - indices.begin(),
          what, *bad, limit);
}

// How many of the numbers are less than the one before them, or with a `gap` of 1, no greater.
inline int64_t CountFalls(std::span<const int32_t> numbers, int32_t gap) {
  int32_t falls = 0;
  WithVectors([&] {
    int32_t so_far = 0;
    for (size_t i = 1; i < numbers.size(); ++i)
      so_far += static_cast<int>(numbers[i] < numbers[i - 1] + gap);
    falls = so_far;
  });
  return falls;
}

template <typename T>
class SparseRows {
 public:
  // `parts` starts with the values, the indices and the offsets. Throws if any is out of range.
  SparseRows(bool compressed, int64_t row_count, int64_t column_count, int64_t capacity,
             Pointers parts)
      : offsets(static_cast<const int32_t*>(parts[2])),
        columns(static_cast<const int32_t*>(parts[1]) + (compressed ? 0 : capacity)),
        values(static_cast<const T*>(parts[0])),
        rows_(row_count) {
    const int64_t count = offsets[compressed ? rows_ : 0];
    if (count < 0 || count > capacity)
      Invalid("a sparse matrix says that {} entries are in use, and it has {}", count, capacity);
    RequireBelow(std::span(columns, count), column_count, "column");
    if (!compressed) {
      GroupByRow(std::span(columns - capacity, count));
    } else if (offsets[0] != 0 || CountFalls(std::span(offsets, rows_ + 1), 0) > 0) {
      Invalid("the offsets of a CSR matrix must start at 0, and never fall");
    }
  }
  SparseRows(const SparseRows&) = delete;
  SparseRows& operator=(const SparseRows&) = delete;

  int64_t size() const { return offsets[rows_]; }

  // Where an entry stood in the operand. It does not hold after Canonicalise.
  int64_t OriginOf(int64_t entry) const { return origins_.empty() ? entry : origins_[entry]; }

  // Sorts each row, and adds up its repeats.
  void Canonicalise() {
    int64_t falls = CountFalls(std::span(columns, size()), 1);
    for (int64_t row = 1; row < rows_; ++row) {
      const int32_t start = offsets[row];
      if (start > 0 && start < offsets[row + 1] && columns[start] <= columns[start - 1]) --falls;
    }
    if (falls == 0) return;
    Storage merged{.offsets = {0}};
    std::vector<int32_t> order;
    for (int64_t row = 0; row < rows_; ++row) {
      order.resize(offsets[row + 1] - offsets[row]);
      std::iota(order.begin(), order.end(), offsets[row]);
      std::ranges::sort(order, {}, [&](int32_t entry) { return std::pair(columns[entry], entry); });
      for (size_t i = 0; i < order.size(); ++i) {
        if (i == 0 || columns[order[i]] != merged.columns.back()) {
          merged.columns.push_back(columns[order[i]]);
          merged.values.push_back(0);
        }
        merged.values.back() += values[order[i]];
      }
      merged.offsets.push_back(static_cast<int32_t>(merged.columns.size()));
    }
    Adopt(std::move(merged));
  }

  const int32_t* offsets;
  const int32_t* columns;
  const T* values;

 private:
  struct Storage {
    std::vector<int32_t> offsets;
    std::vector<int32_t> columns;
    std::vector<T> values;
  };

  void Adopt(Storage storage) {
    own_ = std::move(storage);
    offsets = own_.offsets.data();
    columns = own_.columns.data();
    values = own_.values.data();
  }

  void GroupByRow(std::span<const int32_t> rows) {
    const bool sorted = CountFalls(rows, 0) == 0;
    if (!sorted || (!rows.empty() && (rows.front() < 0 || rows.back() >= rows_)))
      RequireBelow(rows, rows_, "row");
    std::vector<int32_t> starts(rows_ + 1);
    if (sorted) {
      constexpr int64_t kStride = 16;
      for (int64_t row = 0, end = 0; row < rows_; starts[++row] = static_cast<int32_t>(end)) {
        while (end + kStride < std::ssize(rows) && rows[end + kStride] == row) end += kStride;
        while (end < std::ssize(rows) && rows[end] == row) ++end;
      }
      own_.offsets = std::move(starts);
      offsets = own_.offsets.data();
      return;
    }
    for (const int32_t row : rows) ++starts[row + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    Storage grouped{starts, std::vector<int32_t>(rows.size()), std::vector<T>(rows.size())};
    origins_.resize(rows.size());
    for (int32_t entry = 0; entry < std::ssize(rows); ++entry) {
      const int32_t place = starts[rows[entry]]++;
      grouped.columns[place] = columns[entry];
      grouped.values[place] = values[entry];
      origins_[place] = entry;
    }
    Adopt(std::move(grouped));
  }

  int64_t rows_;
  Storage own_;
  std::vector<int32_t> origins_;
};

}  // namespace assay::cpu
